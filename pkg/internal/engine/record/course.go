package record

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Origin says by which commit, and when, a change of course is made.
type Origin struct {
	Commit string
	Now    time.Time
}

// Begin records a hop, with the whole of its release, as the hop under way.
func (r *Record) Begin(hop plan.Hop, at Origin) {
	r.Journal.RolledBack = nil
	r.Journal.Repeats = ""
	if !r.justEnded(at.Commit) {
		r.Journal.Unchecked = nil
	}
	r.begin(hop, at)
}

// justEnded reports whether the last hop was an upgrade by this commit, so that the next hop is on the same path.
func (r *Record) justEnded(commit string) bool {
	n := len(r.History)
	return n > 0 && r.History[n-1].Commit == commit && r.History[n-1].Kind == string(plan.Upgrade)
}

func (r *Record) begin(hop plan.Hop, at Origin) {
	next := &HopProgress{Kind: hop.Kind, From: hop.From, To: hop.To, Reason: hop.Reason, Undoes: hop.Undoes, Commit: at.Commit, Started: at.Now}
	if old := r.Journal.Hop; old != nil {
		r.addHistory(old, ResultReplaced, "by "+hop.String(), at.Now)
		r.Journal.Epoch++
		next.Leftovers = slices.Clone(old.Leftovers)
		next.Approved = slices.Clone(old.Approved)
	}
	next.ID = r.hopID(hop, at.Now)
	r.Target = hop.Release
	r.Journal.Hop = next
}

// hopID is the same when a hop is taken again from the same objects after a lost record, so that its Jobs are found.
// After a reinstall or a return to an earlier version, the ID differs.
func (r *Record) hopID(hop plan.Hop, now time.Time) string {
	seed := fmt.Appendf(nil, "%s %s %s %s %d", r.Inventory.ID, hop.Kind, hop.From, hop.To, r.Journal.Epoch)
	for _, entry := range r.Inventory.Sorted() {
		if entry.State != Kept && entry.Object.ID.GroupKind() != object.Job {
			seed = append(seed, entry.UID...)
		}
	}
	if r.Inventory.Len() == 0 {
		seed = now.AppendFormat(seed, time.RFC3339Nano)
	}
	return object.Digest(seed)[:12]
}

// Retarget gives the hop under way its release as a newer commit renders it.
func (r *Record) Retarget(hop plan.Hop, at Origin) {
	h := r.Journal.Hop
	if h.Kind == plan.Change && !reflect.DeepEqual(hop.Release.Scope.Values, r.Target.Scope.Values) {
		// If the change had finished, these values would have been a second change, with its own run of each action.
		for _, key := range h.AsReplaced().Finished {
			maps.DeleteFunc(h.Steps, func(inner plan.Key, _ *Step) bool { return inner.Step() == key })
		}
		h.ID = object.DigestOf([]string{h.ID, hop.Release.Inputs})[:12]
		if h.Backup != nil && h.Backup.Used {
			h.Backup = nil
		}
	}
	r.Target = hop.Release
	h.Kind = hop.Kind
	h.Commit = at.Commit
	h.Recover()
	if h.Pruning() {
		h.applyAgain()
	}
}

// Replace puts a hop to another version in the place of the hop under way. What the old hop has finished is in the new
// hop's Through, which decides the actions that run. restart has the patches and deletes that were part of the way
// through their targets, and that the new release runs again.
func (r *Record) Replace(hop plan.Hop, restart []plan.Key, at Origin) {
	old := r.Journal.Hop
	old.forgetUnstarted()
	r.addHistory(old, ResultReplaced, "by "+hop.To.String(), at.Now)
	if old.Pruning() {
		old.applyAgain()
	}
	next := &HopProgress{
		ID: object.DigestOf([]string{old.ID, hop.To.String()})[:12], Kind: hop.Kind, From: hop.From, To: hop.To, Reason: hop.Reason,
		Commit: at.Commit, Started: old.Started, Steps: Steps{}, Through: hop.Through,
		Irreversible: old.Irreversible, Leftovers: old.Leftovers, Approved: old.Approved, Created: old.Created, Completed: old.Completed,
		Restarts: old.Restarts, Operands: old.Operands, Accepted: old.Accepted,
	}
	for key, s := range old.Steps {
		finished := key.Kind == plan.ActionStep && old.Done(key.Step())
		if !finished && key.Kind != plan.HooksStep { // The new chart runs its own hooks.
			next.Steps[key] = s
		} else if s.TTL != nil && s.Targets[0].UID != "" {
			next.Leave(s.Targets[0])
		}
	}
	for _, key := range restart {
		next.restartTargets(key)
	}
	r.Target = hop.Release
	r.Journal.Hop = next
	r.Journal.RolledBack = nil
}

// restartTargets makes a patch or delete choose its targets again, and keeps only the units in flight.
func (h *HopProgress) restartTargets(key plan.Key) {
	s := h.Steps[key]
	h.Reopen(key)
	inFlight := slices.DeleteFunc(s.Targets, func(t Target) bool { return h.Steps[key.For(t.ID)] == nil })
	h.Restart(key, s.Started).Choose("", inFlight)
}

// RollBack puts a hop to the recorded release in the place of the hop under way. failure is nil unless onFailure has
// asked for the rollback.
func (r *Record) RollBack(hop plan.Hop, failure *Failure, repeats string, at Origin) {
	r.Journal.RolledBack = cmp.Or(failure, r.Journal.RolledBack)
	r.Journal.Repeats = repeats
	r.begin(hop, at)
}

// Interrupt sets the hop under way aside for an uninstall.
func (r *Record) Interrupt(uninstall plan.Hop, at Origin) {
	r.Journal.Hop.forgetUnstarted()
	r.Journal.Interrupted = &Interrupted{Hop: r.Journal.Hop, Release: r.Target}
	r.begin(uninstall, at)
}

// Resume cancels an uninstall, and goes on with the hop that it had interrupted.
func (r *Record) Resume(at Origin) {
	uninstall := r.Journal.Hop
	hop := r.Journal.Interrupted.Hop
	r.addHistory(uninstall, ResultReplaced, "by "+hop.String(), at.Now)
	hop.Leftovers = uninstall.Leftovers
	hop.Approved = uninstall.Approved
	// What approved this uninstall does not approve the next uninstall.
	ofUninstall := func(id string) bool { return !strings.HasPrefix(id, hop.To.String()+"/") }
	for _, id := range hop.Approved {
		if ofUninstall(id) {
			r.Journal.Spent = append(r.Journal.Spent, id)
		}
	}
	hop.Approved = slices.DeleteFunc(hop.Approved, ofUninstall)
	removing := func(key plan.Key) bool { return key.Kind == plan.RemovalStep || key == plan.Prune }
	if slices.ContainsFunc(uninstall.Steps.keys(), removing) {
		hop.applyAgain()
		r.Inventory.restore(r.Installed, hop.Irreversible == "")
	}
	r.Target = r.Journal.Interrupted.Release
	r.Journal.Hop = hop
	r.Journal.Interrupted = nil
}

// Fail notes a step's failure. It reports whether the failure is new.
func (r *Record) Fail(step plan.Key, message string, now time.Time) bool {
	hop := r.Journal.Hop
	isNewFailure := !hop.Failed
	hop.Failed = true
	hop.FailedAt = step
	hop.NoteDelay()
	if isNewFailure {
		r.addHistory(hop, ResultFailed, message, now)
	}
	return isNewFailure
}

// Finish records the version of the hop under way.
func (r *Record) Finish(now time.Time) {
	hop := r.Journal.Hop
	message := r.Journal.Hop.Reason
	r.notePast(hop, r.Target)
	r.noteLeftBehind(hop, r.Target)
	r.Installed = r.Target
	r.Target = nil
	r.Journal.Hop = nil
	r.Journal.Interrupted = nil
	r.Journal.Spent = append(r.Journal.Spent, hop.Approved...)
	if hop.Kind != plan.Upgrade && hop.Kind != plan.Install {
		r.Journal.Epoch++
	}
	if hop.Kind == plan.Uninstall {
		message = cmp.Or(r.Inventory.DescribeKept(), message)
		r.Installed = nil
		r.Journal.Helm = ""
		r.ForgetOldOwners()
		r.Journal.Cluster = ""
		r.Journal.Repeats = ""
		r.Journal.Silences = nil
		r.Inventory.clear()
	}
	r.forgetCaughtUp()
	r.Inventory.endHop()
	r.addHistory(hop, ResultDone, message, now)
}

// Adoption is a product that was found installed.
type Adoption struct {
	Release *render.Release
	Entries []*Entry
	// Helm is NAMESPACE/NAME of the Helm release that the objects name, if any.
	Helm      string
	OldOwners OldOwners
}

// WithOldOwners returns the adoption with its old owners.
func (a Adoption) WithOldOwners(old OldOwners) Adoption {
	a.OldOwners = old
	return a
}

// Adopt records a product as it was found.
func (r *Record) Adopt(found Adoption, at Origin) {
	r.Installed = found.Release
	r.Journal.Helm = found.Helm
	r.Journal.OldOwners = found.OldOwners
	for _, entry := range found.Entries {
		r.Inventory.put(entry)
	}
	r.addHistory(&HopProgress{Kind: plan.Adopt, To: found.Release.Scope.Version, Commit: at.Commit, Started: at.Now}, ResultDone, "", at.Now)
}
