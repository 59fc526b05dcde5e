package record

import (
	"cmp"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// maxPast bounds the journal. The catalog still speaks for the versions that are dropped.
const maxPast = 200

// PastVersion is what has happened to the product's data at a version, for a later downgrade to know.
type PastVersion struct {
	Version version.Version `json:"version"`
	// Action names a job, patch, delete or storageVersion action that has run.
	Action string `json:"action,omitempty"`
	// Hooks names the Jobs and Pods that have run as hooks.
	Hooks       []string `json:"hooks,omitempty"`
	DowngradeTo string   `json:"downgradeTo,omitempty"`
	// Unknown is set if the version ran under an earlier format of the record, which says only that it ran.
	Unknown bool `json:"unknown,omitempty"`
}

// Since returns what has happened above a version, oldest first.
func (r *Record) Since(v version.Version) []PastVersion {
	return slices.DeleteFunc(slices.Clone(r.Journal.Past), func(p PastVersion) bool { return p.Version.Compare(v) <= 0 })
}

// notePast is called when a hop to a release has ended.
func (r *Record) notePast(hop *HopProgress, release *render.Release) {
	past := slices.DeleteFunc(slices.Clone(r.Journal.Past), func(p PastVersion) bool { return p.Version.Compare(hop.To) > 0 })
	r.Journal.Past = past
	if hop.Kind != plan.Upgrade && hop.Kind != plan.Change {
		return
	}
	next := PastVersion{Version: hop.To}
	if n := len(past); n > 0 && past[n-1].Version.Equal(hop.To) {
		next = past[n-1]
		past = past[:n-1]
	}
	next.Action = cmp.Or(next.Action, hop.Barrier())
	next.DowngradeTo = release.DowngradeTo
	next.Hooks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(next.Hooks, hop.hooksRun()))))
	if next.Action != "" || len(next.Hooks) > 0 || next.DowngradeTo == catalog.NoDowngrade || next.Unknown {
		past = append(past, next)
	}
	r.Journal.Past = past[max(len(past)-maxPast, 0):]
}

// hooksRun names the Jobs and Pods that the hop has created as hooks.
func (h *HopProgress) hooksRun() (names []string) {
	for key, s := range h.Steps {
		if key.Kind == plan.HooksStep && len(s.Targets) > 0 && s.Targets[0].Runs() && s.Targets[0].UID != "" {
			names = append(names, key.Object) // Unlike the name of the Job, this is the same for each run.
		}
	}
	return names
}
