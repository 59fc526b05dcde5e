package record

import (
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// maxAudit bounds each of the two lists that the audit trail is made of.
const maxAudit = 50

// The kinds of entry in the audit trail.
const (
	approve  = "approve"
	withdraw = "withdraw"
	pause    = "pause"
	resume   = "resume"
	retry    = "retry"
)

// userActions returns what a person has done, judging by the settings before and after.
func userActions(before, after api.InstallationSpec) (entries []api.AuditEntry) {
	for _, id := range after.Approved {
		if !slices.Contains(before.Approved, id) {
			entries = append(entries, api.AuditEntry{Kind: approve, ID: approval.Line(id).ID()})
		}
	}
	for _, id := range before.Approved {
		if id := approval.Line(id).ID(); !approval.Listed(after.Approved, strings.TrimPrefix(id, "v")) {
			entries = append(entries, api.AuditEntry{Kind: withdraw, ID: id})
		}
	}
	if before.Paused != after.Paused {
		entries = append(entries, api.AuditEntry{Kind: map[bool]string{true: pause, false: resume}[after.Paused]})
	}
	if after.Retry > before.Retry {
		entries = append(entries, api.AuditEntry{Kind: retry})
	}
	return entries
}

func trimAudit(entries []api.AuditEntry) []api.AuditEntry {
	return entries[max(len(entries)-maxAudit, 0):]
}

// NoteCommand adds audit entries to an Installation's spec for what a command has changed in that spec. user is "" if
// the server does not name the user.
func NoteCommand(installation *api.Installation, before api.InstallationSpec, user string, now time.Time) {
	spec := &installation.Spec
	for _, entry := range userActions(before, *spec) {
		entry.Time = Stamp(now)
		entry.By = user
		entry.Generation = installation.Generation + 1
		entry.How = "the command asked the API server who ran it"
		if user == "" {
			entry.How = "the API server did not tell the command who ran it"
		}
		spec.Commands = trimAudit(append(spec.Commands, entry))
	}
}

// Audit returns an installation's whole audit trail, oldest first.
func Audit(installation *api.Installation) []api.AuditEntry {
	all := append(append([]api.AuditEntry{}, installation.Spec.Commands...), installation.Status.Audit...)
	slices.SortStableFunc(all, func(a, b api.AuditEntry) int { return a.Time.Compare(b.Time.Time) })
	return all
}

// audit notes what has changed since the last status, in git or by an edit of the spec that no command has noted.
func (o Observation) audit(s *api.InstallationStatus) {
	last := o.Stored.Status
	spec := o.Stored.Spec
	s.Audit = last.Audit
	s.Steering = last.Steering
	s.Steering.Approved = slices.Clone(spec.Approved)
	s.Steering.Paused = spec.Paused
	s.Steering.Retry = spec.Retry
	add := func(entry api.AuditEntry) {
		entry.Time = Stamp(o.Now)
		s.Audit = trimAudit(append(slices.Clone(s.Audit), entry))
	}
	was := api.InstallationSpec{Approved: last.Steering.Approved, Paused: last.Steering.Paused, Retry: last.Steering.Retry}
	for _, entry := range userActions(was, spec) {
		noted := slices.ContainsFunc(spec.Commands, func(command api.AuditEntry) bool {
			return command.Kind == entry.Kind && command.ID == entry.ID && command.Generation > last.ObservedGeneration
		})
		entry.How = "the Installation was edited; the API server's audit log says by whom"
		// A withdrawal is not noted, because Hopwise itself takes out an approval that is spent.
		if !noted && entry.Kind != withdraw && last.ObservedGeneration < o.Stored.Generation {
			add(entry)
		}
	}
	entry := o.Entry
	if entry == nil {
		return
	}
	s.Steering.ApprovedInGit = entry.Approved
	s.Steering.PausedInGit = entry.Paused
	if o.Author != "" && s.Commit == last.Commit { // What this commit holds has been noted, or came before the trail began.
		return
	}
	was = api.InstallationSpec{Approved: last.Steering.ApprovedInGit, Paused: last.Steering.PausedInGit}
	for _, act := range userActions(was, api.InstallationSpec{Approved: entry.Approved, Paused: entry.Paused}) {
		act.By = o.Author
		act.Commit = s.Commit
		act.How = "the author of the first commit that Hopwise saw with it"
		if act.By == "" {
			act.How = "it was in files that were not committed"
		}
		add(act)
	}
}
