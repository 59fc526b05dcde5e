package record

import (
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Observation is what one status adds to the part of the stored state that lives in the status: the audit trail, the
// evidence for promotion, the outbox, and since when the release is unhealthy. So each is stored by the same write as its cause.
type Observation struct {
	// Stored is the Installation, with its last status.
	Stored *api.Installation
	Record *Record
	// HasCommit is false while there is no commit. Cluster is nil then, and also if the cluster file cannot be read.
	HasCommit bool
	Cluster   *catalog.Cluster
	// Entry is nil if the commit has no usable entry for the installation.
	Entry *api.Entry
	// Namespace holds the state. It is empty if it is the default.
	Namespace string
	// Author is the author of the commit, or "" for files that are not committed.
	Author   string
	Contents Contents
	// Installed is Ready or Degraded for a release that keeps running while the next hop waits to begin. Otherwise it
	// is empty.
	Installed api.Phase
	// Restarting is set if a container of the installed release keeps restarting.
	Restarting bool
	// Transient is set if the status tells of a server's error that is expected to pass.
	Transient bool
	// TransientFor is for how long every pass has met such an error.
	TransientFor time.Duration
	// Hide takes secrets out of a text.
	Hide func(string) string
	Now  time.Time
}

// Continue carries that state from the last status into the next status, which is otherwise complete.
func (o Observation) Continue(next *api.InstallationStatus) {
	o.audit(next)
	o.noteDegraded(next)
	if o.Cluster == nil || o.Cluster.Reports != nil {
		o.noteContents(next)
		o.noteUpgrade(next)
		o.noteSetbacks(next)
		o.soak(next)
	}
	o.fillOutbox(next)
}

// HopsDone counts the upgrades since an installation was last at rest, given its last status.
func (r *Record) HopsDone(last api.InstallationStatus) int {
	done := last.HopsDone
	for _, entry := range newEntries(last.History, r.History) {
		if entry.Kind == string(plan.Upgrade) && entry.Result == ResultDone {
			done++
		}
	}
	return done
}
