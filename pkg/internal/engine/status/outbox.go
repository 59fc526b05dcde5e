package status

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/object"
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
func (c Context) fillOutbox(s *api.InstallationStatus) {
	last := c.Stored.Status
	o := outbox{*cmp.Or(last.Outbox, &api.Outbox{}), c, s}
	if c.Wanted != nil && c.Wanted.Cluster != nil {
		o.Cluster, o.Receivers = c.Wanted.Cluster.Name, c.Wanted.Cluster.Notify
	}
	if last.Outbox == nil && len(o.Receivers) == 0 {
		return
	}
	o.addHops(newEntries(last.History, s.History))
	o.addStanding()
	s.Outbox = &o.Outbox
}

type outbox struct {
	api.Outbox
	context Context
	status  *api.InstallationStatus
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

// addHops passes over the rollback of a hop that has failed, as that is part of the failure.
func (o *outbox) addHops(ended []api.HistoryEntry) {
	journal := o.context.Record.Journal
	for _, entry := range ended {
		from, _ := version.Parse(entry.From) // Either is zero where the hop has none.
		to, _ := version.Parse(entry.To)
		switch hop := plan.Describe(plan.Kind(entry.Kind), from, to); {
		case entry.Result == record.ResultFailed:
			o.addFailure(hop + " has failed: " + entry.Message)
		case entry.Result == record.ResultDone && (entry.Kind != string(plan.Rollback) || journal.RolledBack == nil):
			o.add("finished", hop+" is done", "")
		}
	}
	if hop := journal.Hop; hop != nil && hop.ID != o.Hop {
		o.Hop, o.Approvals = hop.ID, nil
		if journal.RolledBack == nil {
			o.add("started", strings.TrimSuffix(hop.String()+" has started: "+hop.Reason, ": "), "")
		}
	}
}

func (o *outbox) addFailure(message string) {
	command := "hopwise retry " + o.context.Stored.Name
	if !strings.Contains(message, command) {
		command = o.statusCommand()
	}
	o.Trouble = "failed"
	o.add("failed", message, command)
}

func (o *outbox) statusCommand() string { return "hopwise status " + o.context.Stored.Name }

// digits are what differs between two messages of one trouble, such as a metric's value.
var digits = regexp.MustCompile(`[-+\d.]+(e[-+]\d+)?`)

func (o *outbox) addStanding() {
	s := o.status
	for _, id := range s.Approvals {
		if !slices.Contains(o.Approvals, id) {
			o.Approvals = append(slices.Clip(o.Approvals), id)
			o.add("approval", s.Message, "hopwise approve "+o.context.Stored.Name+" "+id)
		}
	}
	cause, _, _ := strings.Cut(s.Message, "\n")
	blocked := "blocked " + object.DigestOf([]string{s.Target, digits.ReplaceAllString(cause, "")})
	switch {
	case s.Phase == api.PhaseFailed && o.Trouble != "failed":
		o.addFailure(s.Message)
	case s.Phase == api.PhaseBlocked && o.Trouble != blocked:
		o.Trouble = blocked
		o.add("blocked", s.Message, o.statusCommand())
	case DegradationOf(*s).Lasting && o.Trouble != "degraded":
		o.Trouble = "degraded"
		o.add("degraded", s.Message, o.statusCommand())
	case s.Phase == api.PhaseReady:
		if o.Trouble != "" {
			o.add("recovered", "it is Ready again", "")
		}
		o.Trouble, o.Approvals = "", nil
	}
}

func (o *outbox) add(kind, message, command string) {
	event := api.Event{
		Number: 1, Time: record.Stamp(o.context.Now), Kind: kind, Message: terminal.Clip(o.context.Hide(message),
			maxEventMessage), Command: command,
		Version: o.context.Record.Version().String(), Target: o.status.Target, Commit: o.status.Commit,
	}
	for _, receiver := range o.Receivers {
		if slices.Contains(receiver.Events, kind) || len(receiver.Events) == 0 && kind != "started" {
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
