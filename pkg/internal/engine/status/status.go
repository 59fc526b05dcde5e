// Package status describes the state of an installation: in its Installation, in reports, and as events. It is pure.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// These bounds keep an Installation far below etcd's limit.
const (
	maxUnits    = 500
	maxMessage  = 4000
	maxRemedies = 20
)

// State is how a pass has ended, or how far it has come.
type State struct {
	step.Outcome
	// Phase is empty if the stored phase stays as it is.
	Phase    api.Phase
	Warnings []string
	// Installed is Ready or Degraded for a release that keeps running while the next hop waits to begin. Otherwise it
	// is empty.
	Installed api.Phase
	// Restarting is set if a container of the installed release keeps restarting.
	Restarting bool
	// UnitCount is set if Units comes from a stored status, which may have left some out.
	UnitCount int
	// Generation is set if the state comes from a stored status. It is the generation that the state answers.
	Generation int64
	// TransientFor is for how long every pass has met a transient error.
	TransientFor time.Duration
}

// Of returns the state for a step's outcome.
func Of(outcome step.Outcome) State {
	phases := map[step.State]api.Phase{
		step.Done: api.PhaseReady, step.Working: api.PhaseUpgrading, step.Waiting: api.PhaseWaiting,
		step.Held: api.PhaseWaiting, step.Failed: api.PhaseFailed, step.Blocked: api.PhaseBlocked,
	}
	return State{Outcome: outcome, Phase: phases[outcome.State]}
}

// StateOf returns the state that a stored status tells of.
func StateOf(s api.InstallationStatus) State {
	state := State{Phase: s.Phase, Warnings: s.Warnings, UnitCount: s.UnitCount, Generation: s.ObservedGeneration}
	state.Outcome = step.Outcome{Message: s.Message, Units: s.Units, Approvals: s.Approvals, Awaits: step.Awaited(s.WaitingFor)}
	if ready := meta.FindStatusCondition(s.Conditions, "Ready"); ready != nil {
		state.Reason = problem.Reason(ready.Reason)
	}
	for _, remedy := range s.Remedies {
		state.Remedies = append(state.Remedies, problem.Remedy{Text: remedy.Purpose, Command: remedy.Command, Shown: remedy.Shown})
	}
	if s.Degraded {
		state.Installed = api.PhaseDegraded
	}
	return state
}

// Context is what a status is about.
type Context struct {
	// Stored is the Installation, with its last status.
	Stored *api.Installation
	Record *record.Record
	// Wanted is nil if there is no commit. Desired is zero if the commit has no entry for the installation.
	Wanted  *decide.Wanted
	Desired decide.Desired
	// Namespace holds the state. It is empty if it is the default.
	Namespace string
	// Warnings are the warnings that every status shows.
	Warnings Warnings
	// Hide takes secrets out of a text.
	Hide func(string) string
	Now  time.Time
}

// Build returns the status.
func Build(c Context, state State) api.InstallationStatus {
	last := c.Stored.Status
	s := api.InstallationStatus{
		ObservedGeneration: cmp.Or(state.Generation, c.Stored.Generation, 1),
		Phase:              cmp.Or(state.Phase, last.Phase, api.PhaseUpgrading), Since: last.Since,
		Version: last.Version, Record: last.Record, Target: last.Target, Commit: last.Commit,
		Approvals: state.Approvals, History: c.Record.History, Conditions: slices.Clone(last.Conditions),
		Degraded: state.Installed == api.PhaseDegraded,
	}
	if s.Phase != last.Phase || s.Since == nil {
		s.Since = new(record.Stamp(c.Now))
	}
	if !s.Phase.AtRest() && s.Phase != api.PhaseDegraded {
		s.HopsDone = c.Record.HopsDone(last)
	}
	observed := record.Observation{
		Stored: c.Stored, Record: c.Record, HasCommit: c.Wanted != nil, Contents: c.Desired.Contents, Hide: c.Hide, Now: c.Now,
		Installed: state.Installed, Restarting: state.Restarting, Transient: state.Reason == problem.ServerUnavailable,
		TransientFor: state.TransientFor, Namespace: c.Namespace,
	}
	if c.Wanted != nil {
		s.Commit, observed.Author = c.Wanted.Origin()
		observed.Cluster = c.Wanted.Cluster
	}
	s.Cluster = c.clusterFile(state)
	var approvedInGit []string
	if entry := c.Wanted.Entry(c.Stored.Name); entry != nil && entry.Err == nil {
		observed.Entry = &entry.Spec
		approvedInGit = entry.Spec.Approved
	}
	s.Given = c.Record.Unused(approvedInGit, c.Stored.Spec.Approved)
	c.describePath(&s)
	c.describeState(&s, state)
	observed.Continue(&s)
	s = c.Warnings.In(s)
	setConditions(&s, reasonOf(s, state))
	return s
}

// clusterFile returns the name of the cluster file that the installation follows.
func (c Context) clusterFile(state State) string {
	isOwnFile := c.Wanted.Entry(c.Stored.Name) != nil && state.Reason != problem.OtherClusterFile
	if isOwnFile {
		return c.Wanted.Cluster.Name
	}
	return cmp.Or(c.Record.Cluster(), c.Stored.Status.Cluster)
}

// reasonOf returns the reason of a status's conditions.
func reasonOf(s api.InstallationStatus, state State) string {
	switch {
	case s.Phase.AtRest(), s.Phase == api.PhaseUpgrading:
		return string(s.Phase)
	case state.Reason != "":
		return string(state.Reason)
	case s.Phase == api.PhaseFailed:
		return string(problem.StepFailed)
	case s.WaitingFor != "":
		return "Awaiting" + strings.ToUpper(s.WaitingFor[:1]) + s.WaitingFor[1:]
	}
	return string(s.Phase)
}

func setConditions(s *api.InstallationStatus, reason string) {
	for kind, holds := range map[string]bool{
		"Ready":       s.Phase.AtRest(),
		"Reconciling": s.Phase == api.PhaseUpgrading || s.Phase == api.PhaseWaiting,
		"Stalled":     s.Phase == api.PhaseBlocked || s.Phase == api.PhaseFailed,
	} {
		c := metav1.Condition{
			Type: kind, Status: metav1.ConditionFalse, Reason: reason,
			ObservedGeneration: s.ObservedGeneration, LastTransitionTime: *s.Since,
		}
		if holds {
			c.Status = metav1.ConditionTrue
		}
		if holds || kind == "Ready" {
			c.Message, _, _ = strings.Cut(s.Message, "\n")
		}
		meta.SetStatusCondition(&s.Conditions, c)
	}
	slices.SortFunc(s.Conditions, func(a, b metav1.Condition) int { return strings.Compare(a.Type, b.Type) })
}

func (c Context) describePath(s *api.InstallationStatus) {
	at := c.Record.Version()
	if hop := c.Record.Journal.Hop; hop != nil {
		at = hop.To
		if hop.Kind != plan.Uninstall {
			s.Path = []string{hop.To.String()}
		}
		s.Steps = doneSteps(hop)
		s.InHop = true
	}
	switch entry := c.Wanted.Entry(c.Stored.Name); {
	case c.Wanted == nil:
		s.Path = c.Stored.Status.Path
	case entry == nil:
	case c.Desired.Plan == nil:
		s.Target = entry.Spec.Version
		if c.Desired.Planner != nil {
			target, _ := c.Desired.Planner.Target(c.Record.Version()) // The message has the error.
			s.Target = cmp.Or(target.Version.String(), s.Target)
		}
	default:
		s.Target = c.Desired.Plan.To.String()
		for _, hop := range c.Desired.Plan.Hops {
			if hop.Kind != plan.Uninstall && hop.From.Equal(at) && !slices.Contains(s.Path, hop.To.String()) {
				s.Path = append(s.Path, hop.To.String())
				at = hop.To
			}
		}
	}
}

// doneSteps names the steps that are done, in the order in which they began.
func doneSteps(hop *record.HopProgress) []string {
	var keys []plan.Key
	for key, progress := range hop.Steps {
		if progress.Done && key == key.Step() {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b plan.Key) int {
		return cmp.Or(hop.Steps[a].Started.Compare(hop.Steps[b].Started), cmp.Compare(a.String(), b.String()))
	})
	var names []string
	for _, key := range keys {
		names = append(names, key.String())
	}
	return names
}

func (c Context) describeState(s *api.InstallationStatus, state State) {
	for _, warning := range state.Warnings {
		s.Warnings = append(s.Warnings, Clip(c.Hide(warning)))
	}
	s.Message = Clip(c.Hide(state.Message))
	if s.Phase == api.PhaseReady {
		s.Message = cmp.Or(s.Message, strings.Join(s.Warnings, "\n"))
	}
	needsHopLabel := s.Phase != api.PhaseBlocked && s.Message != "" && c.Wanted != nil
	if hop := c.Record.Journal.Hop; hop != nil && needsHopLabel {
		label := strings.TrimPrefix(hop.String(), "the ")
		if hop.Kind == plan.Upgrade {
			label = fmt.Sprintf("hop %d of %d, to %s", s.HopsDone+1, s.HopsDone+len(s.Path), hop.To)
		}
		s.Message = label + ": " + s.Message
	}
	if hop := c.Record.Journal.Hop; hop != nil && (s.Phase == api.PhaseFailed || s.Phase == api.PhaseBlocked) {
		s.Message = strings.TrimSuffix(s.Message, hop.DescribeCompleted()) + hop.DescribeCompleted()
	}
	for _, remedy := range state.Remedies {
		if len(remedy.Command) > 0 && len(s.Remedies) < maxRemedies && c.Hide(remedy.String()) == remedy.String() {
			s.Remedies = append(s.Remedies, api.Remedy{Purpose: remedy.Text, Command: remedy.Command, Shown: remedy.Shown})
		}
	}
	if s.Phase == api.PhaseWaiting {
		s.WaitingFor = string(state.Awaits)
	}
	if len(s.Approvals) > 0 {
		s.WaitingFor = string(step.AwaitsApproval)
	}
	if s.WaitingFor != "" && !state.Until.IsZero() {
		s.Until = new(record.Stamp(state.Until))
	}
	units := state.Units
	s.UnitCount = max(len(units), state.UnitCount)
	if len(units) > maxUnits {
		units = slices.DeleteFunc(slices.Clone(units), func(u api.UnitStatus) bool { return u.State == "Done" })
	}
	for _, unit := range units[:min(len(units), maxUnits)] {
		unit.Message = terminal.Clip(c.Hide(unit.Message), 500)
		s.Units = append(s.Units, unit)
	}
}

// Clip cuts a text to the length that a status takes. Its secrets must already be hidden.
func Clip(text string) string { return terminal.Clip(text, maxMessage) }
