package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// HopProgress is the progress of a hop.
type HopProgress struct {
	// ID goes into the names of the hop's Jobs.
	ID      string          `json:"id"`
	Kind    plan.Kind       `json:"kind"`
	From    version.Version `json:"from,omitzero"`
	To      version.Version `json:"to,omitzero"`
	Reason  string          `json:"reason,omitempty"`
	Commit  string          `json:"commit,omitempty"`
	Started time.Time       `json:"started"`
	// Steps has the steps that have begun.
	Steps Steps `json:"progress,omitempty"`
	// Through has the hops that this hop has replaced.
	Through []plan.ReplacedHop `json:"through,omitempty"`
	// Undoes names the components that a rollback takes back, as in plan.Hop.
	Undoes []string `json:"undoes,omitempty"`
	// Irreversible names the first job, patch or delete action to have begun, in this hop or in a hop that it has
	// replaced.
	Irreversible string `json:"irreversible,omitempty"`
	// Ran is set once the release at To may have changed the product's data.
	Ran bool `json:"ran,omitempty"`
	// Unproven is set while Irreversible and Ran have their values only because of Jobs that were never seen to start.
	Unproven *Unproven `json:"unproven,omitempty"`
	// Restarts is set if the hop starts or restarts pods.
	Restarts bool `json:"restarts,omitempty"`
	// Operands is set before a hop restarts a product that defines CRDs.
	Operands *Operands `json:"operands,omitempty"`
	// Failed is set from a step's failure until the hop gets past that step, which is FailedAt.
	Failed   bool     `json:"failed,omitempty"`
	FailedAt plan.Key `json:"failedAt,omitzero"`
	// Stopped is set while the newest commit holds the hop back, for a run that cannot reach git.
	Stopped bool `json:"stopped,omitempty"`
	// Leftovers has failed Jobs, and the objects that came with Jobs, to be cleaned up when the hop ends.
	Leftovers []Target `json:"litter,omitempty"`
	// Approved has the IDs of the release's approvals that the hop has used.
	Approved []string `json:"approved,omitempty"`
	// Accepted has the losses of data that a person has approved.
	Accepted []AcceptedLoss `json:"accepted,omitempty"`
	// Backup is set once the actions that guard the hop's point of no return are done.
	Backup *Backup `json:"backup,omitempty"`
	// Created names the objects that create actions have made, and Completed names the objects among them that ended
	// well.
	Created   []string `json:"created,omitempty"`
	Completed []string `json:"completed,omitempty"`
}

// Unproven is what a hop's Irreversible and Ran were before it created a Job.
type Unproven struct {
	Irreversible string `json:"irreversible,omitempty"`
	Ran          bool   `json:"ran,omitempty"`
}

// Operands are the objects of a product's CRDs that controlled workloads, and were healthy, before a hop.
type Operands struct {
	Kinds []metav1.GroupKind `json:"kinds,omitempty"`
	UIDs  []types.UID        `json:"uids,omitempty"`
}

func (h *HopProgress) planned(release, previous *render.Release) plan.Hop {
	return plan.Hop{
		Kind:     h.Kind,
		From:     h.From,
		To:       h.To,
		Reason:   h.Reason,
		Through:  h.Through,
		Undoes:   h.Undoes,
		Release:  release,
		Previous: previous,
	}
}

// Planned returns the hop, as a plan has it.
func (i *Interrupted) Planned(installed *render.Release) plan.Hop {
	return i.Hop.planned(i.Release, installed)
}

// String names the hop in a sentence.
func (h *HopProgress) String() string { return plan.Describe(h.Kind, h.From, h.To) }

// Begin returns a step's progress, and notes that it has begun if it is new.
func (h *HopProgress) Begin(key plan.Key, now time.Time) *Step {
	if s := h.Steps[key]; s != nil {
		return s
	}
	return h.Restart(key, now)
}

// Restart gives a step new progress.
func (h *HopProgress) Restart(key plan.Key, now time.Time) *Step {
	if h.Steps == nil {
		h.Steps = Steps{}
	}
	h.Steps[key] = &Step{Started: now}
	return h.Steps[key]
}

// Done reports whether a step is done.
func (h *HopProgress) Done(key plan.Key) bool { return h.Steps[key] != nil && h.Steps[key].Done }

// Pruning reports whether the hop's steps have all succeeded, and its prune has begun.
func (h *HopProgress) Pruning() bool { return h.Steps[plan.Prune] != nil }

// FinishUnit marks a rollout's unit as done at a hash, and drops the progress of its parts.
func (h *HopProgress) FinishUnit(unit plan.Key, hash string) {
	maps.DeleteFunc(h.Steps, func(key plan.Key, _ *Step) bool { return key != unit && key.Unit() == unit })
	h.Steps[unit].Unit = nil
	h.Steps[unit].FinishWith(hash)
}

// Reopen makes a step run again from its start, except for its units in flight.
func (h *HopProgress) Reopen(step plan.Key) {
	maps.DeleteFunc(h.Steps, func(key plan.Key, s *Step) bool {
		finishedUnit := key.Step() == step && key.Part == "" && s.Done
		return key == step || finishedUnit
	})
}

// MarkIrreversible notes, before the action writes, that a patch or delete action has begun.
func (h *HopProgress) MarkIrreversible(action string) {
	h.Irreversible = cmp.Or(h.Irreversible, action)
	h.Ran = true
	h.Unproven = nil
}

// MarkJob notes, before it is created, that an action's Job may start at any moment.
func (h *HopProgress) MarkJob(action string) {
	if h.Unproven == nil && (h.Irreversible == "" || !h.Ran) {
		h.Unproven = &Unproven{Irreversible: h.Irreversible, Ran: h.Ran}
	}
	h.Irreversible = cmp.Or(h.Irreversible, action)
	h.Ran = true
}

// MarkStarted notes that a container of a step's Job or hook has started, or may have.
func (h *HopProgress) MarkStarted(key plan.Key) {
	s := h.Steps[key]
	s.Idle = nil
	s.NeverRan = false
	s.Stopped = false
	if key.Kind != plan.HooksStep {
		h.Unproven = nil
	}
}

// Barrier names the first action that has changed something for good, or is "". A Job that never started has changed
// nothing.
func (h *HopProgress) Barrier() string {
	if h.Unproven != nil {
		return h.Unproven.Irreversible
	}
	return h.Irreversible
}

// forgetUnstarted restores Irreversible and Ran to their values from before the Jobs that never started. It is called
// when the hop is left, once those Jobs are gone.
func (h *HopProgress) forgetUnstarted() {
	if h.Unproven != nil {
		h.Irreversible = h.Unproven.Irreversible
		h.Ran = h.Unproven.Ran
		h.Unproven = nil
	}
}

// MarkRan notes that the workloads or hooks of a first install have started.
func (h *HopProgress) MarkRan() {
	h.Ran = true
	if h.Unproven != nil {
		h.Unproven.Ran = true
	}
}

// MarkRestarts notes that the hop starts or restarts pods.
func (h *HopProgress) MarkRestarts() { h.Restarts = true }

// SetOperands notes the operands that the hop waits for.
func (h *HopProgress) SetOperands(operands Operands) { h.Operands = &operands }

// SetStopped notes whether the newest commit holds the hop back.
func (h *HopProgress) SetStopped(stopped bool) {
	h.Stopped = stopped
	if stopped {
		h.NoteDelay()
	}
}

// Recover notes that the hop has got past its failure.
func (h *HopProgress) Recover() {
	h.Failed = false
	h.FailedAt = plan.Key{}
}

// Leave notes something to tidy up when the hop ends.
func (h *HopProgress) Leave(t Target) {
	if !slices.ContainsFunc(h.Leftovers, func(known Target) bool { return known.ID == t.ID && known.UID == t.UID }) {
		h.Leftovers = append(h.Leftovers, t)
	}
}

// NoteCreated notes that a create action's object exists, and whether it has ended well.
func (h *HopProgress) NoteCreated(t *Target, uid types.UID, completed bool) {
	if name := t.String(); !slices.Contains(h.Created, name) {
		h.Created = append(h.Created, name)
	}
	t.UID = uid
	if completed && !t.Done {
		h.Completed = append(h.Completed, t.String())
		t.Done = true
	}
}

// DescribeCompleted is a line to follow a failure's message, so that a person finds the backup. It may be "".
func (h *HopProgress) DescribeCompleted() string {
	if len(h.Completed) == 0 {
		return ""
	}
	return "\nthe hop has created " + strings.Join(h.Completed[:min(len(h.Completed), 10)],
		", ") + "; Hopwise restores nothing by itself"
}

// AsReplaced returns what the hop has done of its release, for when another hop takes its place.
func (h *HopProgress) AsReplaced() plan.ReplacedHop {
	p := plan.ReplacedHop{Version: h.To, Ran: h.Ran}
	if h.Unproven != nil {
		p.Ran = h.Unproven.Ran
	}
	for _, key := range h.Steps.keys() {
		actionOrHooks := key.Kind == plan.ActionStep || key.Kind == plan.HooksStep
		unusedBackup := h.Backup != nil && !h.Backup.Used && slices.Contains(h.Backup.Steps, key)
		if key == key.Step() && h.Done(key) && actionOrHooks && !unusedBackup {
			p.Finished = append(p.Finished, key)
		}
	}
	return p
}

// applyAgain makes the hop apply its objects again. It is needed when objects that the hop has applied may have been
// deleted since.
func (h *HopProgress) applyAgain() {
	delete(h.Steps, plan.Prune)
	for key, s := range h.Steps {
		if key.Applies() {
			s.Done = false
		}
		isUnit := key.Kind == plan.RolloutStep && key.Object != "" && key.Part == ""
		if isUnit && s.Done {
			delete(h.Steps, key) // The inventory tells which units are up to date.
		}
	}
}
