// Package record is what Hopwise remembers about one installation. Its fields are for everyone to read, and only
// this package changes them, so that every change of state has a name. It neither reads nor writes a cluster.
package record

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// These bounds keep an Installation far below etcd's limit.
const (
	maxHistory = 50
	maxCreated = 100
)

// Record is all that is stored about one installation, except for its current status.
type Record struct {
	// Installed is the release of the recorded version, or nil.
	Installed *render.Release
	// Target is the release of the hop under way. An uninstall has the release that it removes.
	Target    *render.Release
	Inventory *Inventory
	Journal   Journal
	// History has the outcomes of the latest hops, oldest first.
	History []api.HistoryEntry

	// stored is what the last Decode or MarkStored saw.
	stored struct {
		installed, target *render.Release
		encoded           Encoded
	}
}

// New returns the record of an installation that has never been written to.
func New() *Record { return &Record{Inventory: newInventory()} }

// Version returns the recorded version, which is zero if there is none.
func (r *Record) Version() version.Version {
	if r.Installed == nil {
		return version.Version{}
	}
	return r.Installed.Scope.Version
}

// Release returns the release whose rules apply now, or nil if nothing is installed or being installed.
func (r *Record) Release() *render.Release { return cmp.Or(r.Target, r.Installed) }

// UnderWay returns the hop under way, as a plan has it. A hop must be under way.
func (r *Record) UnderWay() plan.Hop { return r.Journal.Hop.planned(r.Target, r.Installed) }

// Cluster returns the name of the cluster file that the record follows, or "" if it has nothing installed.
func (r *Record) Cluster() string {
	if r.Release() == nil {
		return ""
	}
	return cmp.Or(r.Journal.Cluster, r.Release().Scope.Cluster.Name)
}

// Position is what other installations may know of a record.
type Position struct {
	Installed, Target *render.Release
	// Kind is the kind of the hop under way, or "".
	Kind    plan.Kind
	Cluster string
	// Unknown is set if the record cannot be read or trusted. Product is then all that is known.
	Unknown bool
	Product string
}

// Position returns where the installation is.
func (r *Record) Position() Position {
	p := Position{Installed: r.Installed, Target: r.Target, Cluster: r.Cluster()}
	if hop := r.Journal.Hop; hop != nil {
		p.Kind = hop.Kind
	}
	return p
}

// End returns the release at the end of the hop under way, or else the installed release.
func (p Position) End() *render.Release {
	switch p.Kind {
	case "":
		return p.Installed
	case plan.Uninstall:
		return nil
	}
	return p.Target
}

// The results in the history.
const (
	ResultDone     = "Done"
	ResultFailed   = "Failed"
	ResultReplaced = "Replaced"
)

func (r *Record) addHistory(hop *HopProgress, result, message string, now time.Time) {
	r.History = append(slices.Clone(r.History[max(len(r.History)+1-maxHistory, 0):]), api.HistoryEntry{
		Time: Stamp(now), Started: Stamp(hop.Started), Kind: string(hop.Kind), From: hop.From.String(), To: hop.To.String(),
		Result: result, Commit: hop.Commit, Message: message, Created: slices.Clone(hop.Created[:min(len(hop.Created), maxCreated)]),
	})
}

// Stamp truncates a time to the precision that the server keeps, so that a stored status equals the status that was
// sent.
func Stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

// Uninstalled returns the history's entry for the uninstall, if that was the last thing to happen.
func (r *Record) Uninstalled() (api.HistoryEntry, bool) {
	if n := len(r.History); n > 0 && r.History[n-1].Kind == string(plan.Uninstall) && r.History[n-1].Result == ResultDone {
		return r.History[n-1], true
	}
	return api.HistoryEntry{}, false
}

// Remember takes the installed release again, with newer memos of what it is made from. It takes nil for none.
func (r *Record) Remember(installed *render.Release) {
	if installed != nil && installed.Inputs == r.Installed.Inputs {
		r.Installed = installed
	}
}
