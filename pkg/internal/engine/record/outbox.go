package record

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// These bounds keep the outbox a small part of the status.
const (
	maxEvents       = 50
	maxEventMessage = 1000
)

// fillOutbox adds an event for each change since the last status that a receiver wants to be told of.
func (o Observation) fillOutbox(s *api.InstallationStatus) {
	last := o.Stored.Status
	box := outbox{*cmp.Or(last.Outbox, &api.Outbox{}), o, s}
	if o.Cluster != nil {
		box.Cluster = cmp.Or(s.Cluster, o.Cluster.Name)
		box.Receivers = o.Cluster.Notify
	}
	if last.Outbox == nil && len(box.Receivers) == 0 {
		return
	}
	box.addHops(newEntries(last.History, s.History))
	box.addStateEvents()
	s.Outbox = &box.Outbox
}

type outbox struct {
	api.Outbox
	observed Observation
	status   *api.InstallationStatus
}

// newEntries returns what a history has gained.
func newEntries(before, after []api.HistoryEntry) []api.HistoryEntry {
	for i, entry := range slices.Backward(after) {
		if len(before) > 0 && equality.Semantic.DeepEqual(entry, before[len(before)-1]) {
			return after[i+1:]
		}
	}
	return after
}

// addHops adds the events for hops that have ended or started. It skips the rollback of a failed hop, as that rollback
// is part of the failure.
func (o *outbox) addHops(ended []api.HistoryEntry) {
	journal := o.observed.Record.Journal
	for _, entry := range ended {
		from, _ := version.Parse(entry.From) // Either is zero where the hop has none.
		to, _ := version.Parse(entry.To)
		rollbackAfterFailure := entry.Kind == string(plan.Rollback) && journal.RolledBack != nil
		switch hop := plan.Describe(plan.Kind(entry.Kind), from, to); {
		case entry.Result == ResultFailed:
			o.addFailure(hop + " has failed: " + entry.Message)
		case entry.Result == ResultDone && !rollbackAfterFailure:
			o.addEvent(api.Event{Kind: "finished", Hop: entry.Kind, Message: hop + " is done"})
		}
	}
	if hop := journal.Hop; hop != nil && hop.ID != o.Hop {
		o.Hop = hop.ID
		o.Approvals = nil
		if journal.RolledBack == nil {
			message := strings.TrimSuffix(hop.String()+" has started: "+hop.Reason, ": ")
			o.addEvent(api.Event{Kind: "started", Hop: string(hop.Kind), Message: message})
		}
	}
}

func (o *outbox) addFailure(message string) {
	command := o.statusCommand()
	if retry := problem.Retry(o.observed.Stored.Name); o.status.Offers(retry) {
		command = retry
	}
	o.Trouble = "failed"
	o.add("failed", message, command)
}

func (o *outbox) statusCommand() terminal.Command {
	return terminal.Command{"hopwise", "status", o.observed.Stored.Name}
}

// digits matches the numbers that differ between two messages about the same problem, such as a metric's value.
var digits = regexp.MustCompile(`[-+\d.]+(e[-+]\d+)?`)

func (o *outbox) addStateEvents() {
	s := o.status
	for _, id := range s.Approvals {
		o.addApproval(id)
	}
	switch {
	case s.Phase == api.PhaseFailed && o.Trouble != "failed":
		o.addFailure(s.Message)
	case o.observed.Transient && o.observed.TransientFor < degradedFor: // A brief error sends no event.
	case s.Phase == api.PhaseBlocked:
		o.addBlocked()
	case DegradationOf(*s).Lasting && o.Trouble != "degraded":
		o.Trouble = "degraded"
		o.add("degraded", s.Message, o.statusCommand())
	case s.Phase.AtRest():
		if o.Trouble != "" {
			o.add("recovered", "it is Ready again", nil)
		}
		o.Trouble = ""
		o.Approvals = nil
	}
}

// addApproval asks for an approval once for each change that it would approve. The event's commands name that change, because
// a person may read the event after a later commit has altered it.
func (o *outbox) addApproval(id string) {
	command := problem.Approve(o.observed.Stored.Name, id)
	line := id
	if shown := shownBy(o.status.Remedies, command); shown != "" {
		line += "@" + shown
	}
	if slices.Contains(o.Approvals, line) {
		return
	}
	o.Approvals = append(slices.Clip(o.Approvals), line)
	address := o.address()
	bound := address.Command(problem.Approve(o.observed.Stored.Name, line)).String()
	message := address.Text(o.status.Message, o.observed.Stored.Name, o.status.Remedies)
	message = strings.ReplaceAll(message, address.Command(command).String(), bound)
	o.addEvent(api.Event{Kind: "approval", Message: message, Command: bound})
}

// shownBy returns the digest of the change that a command would approve, or "".
func shownBy(remedies []api.Remedy, command terminal.Command) string {
	for _, remedy := range remedies {
		if slices.Equal(remedy.Command, command) {
			return remedy.Shown
		}
	}
	return ""
}

// addBlocked tells of each cause of a refusal once. It also tells, once, that the release which keeps running is degraded.
func (o *outbox) addBlocked() {
	s := o.status
	cause, _, _ := strings.Cut(s.Message, "\n")
	blocked := "blocked " + object.DigestOf([]string{s.Target, digits.ReplaceAllString(cause, "")})
	if !strings.HasPrefix(o.Trouble, blocked) {
		o.add("blocked", s.Message, o.statusCommand())
	}
	if DegradationOf(*s).Lasting {
		if !strings.HasSuffix(o.Trouble, "degraded") {
			o.add("degraded", s.Message, o.statusCommand())
		}
		blocked += ", degraded"
	}
	o.Trouble = blocked
}

func (o *outbox) address() problem.Address {
	return problem.Address{Cluster: o.status.Cluster, Namespace: o.observed.Namespace}
}

// add adds an event whose commands name the cluster. The command may be nil.
func (o *outbox) add(kind, message string, command terminal.Command) {
	address := o.address()
	event := api.Event{Kind: kind, Message: address.Text(message, o.observed.Stored.Name, o.status.Remedies)}
	if command != nil {
		event.Command = address.Command(command).String()
	}
	o.addEvent(event)
}

func (o *outbox) addEvent(event api.Event) {
	event.Number = 1
	event.Time = Stamp(o.observed.Now)
	event.Message = terminal.Clip(o.observed.Hide(event.Message), maxEventMessage)
	event.Version = o.observed.Record.Version().String()
	event.Target = o.status.Target
	event.Commit = o.status.Commit
	for _, receiver := range o.Receivers {
		wantedByDefault := len(receiver.Events) == 0 && event.Kind != "started"
		if slices.Contains(receiver.Events, event.Kind) || wantedByDefault {
			event.To = append(event.To, receiver.Secret)
		}
	}
	if n := len(o.Events); n > 0 {
		event.Number += o.Events[n-1].Number
	}
	if len(event.To) > 0 {
		o.Events = append(slices.Clip(o.Events[max(len(o.Events)+1-maxEvents, 0):]), event)
	}
}
