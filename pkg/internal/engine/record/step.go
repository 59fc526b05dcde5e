package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Steps is the progress of a hop's steps, and of the steps within them.
type Steps map[plan.Key]*Step

// Step is the progress of a step that has begun.
type Step struct {
	Started time.Time `json:"started"`
	Done    bool      `json:"done,omitempty"`
	// Hash is the hash of what the step was last given to do.
	Hash string `json:"hash,omitempty"`
	// Failure is set while the step must not go on by itself, and Retry is the Installation's spec.retry at the time of
	// the failure.
	Failure string `json:"failure,omitempty"`
	Retry   int64  `json:"retry,omitempty"`
	// Attempt counts the earlier runs of a Job or hook. Token marks the object of the current run.
	Attempt int    `json:"attempt,omitempty"`
	Token   string `json:"token,omitempty"`
	// Idle has the pods of a Job that had not started when they were last seen. Lost counts the pods that went away
	// without starting.
	Idle []types.UID `json:"idle,omitempty"`
	Lost int         `json:"lost,omitempty"`
	// NeverRan is set once a Job has ended, or is being deleted, with none of its containers started.
	NeverRan bool `json:"neverRan,omitempty"`
	// Stopped is set if Hopwise itself deletes that Job, to change course.
	Stopped bool `json:"stopped,omitempty"`
	// Targets are the live objects that the step writes.
	Targets []Target `json:"targets,omitempty"`
	// TTL is a Job's ttlSecondsAfterFinished. It is held back until the Job is recorded as done.
	TTL *int64 `json:"ttl,omitempty"`
	// Unit is a rollout's unit as it was at its start, since the change may delete it.
	Unit json.RawMessage `json:"unit,omitempty"`
	// Held is how long a condition has been seen to hold.
	Held time.Duration `json:"held,omitempty"`
	// Dropped has the versions that a CRD is losing.
	Dropped []string `json:"dropped,omitempty"`
}

// Target is a live object that a step writes.
type Target struct {
	// Workloads has the workloads that a custom resource controlled before the write.
	Workloads []object.ID `json:"workloads,omitempty"`
	object.ID `json:",inline"`
	Version   string    `json:"version"`
	UID       types.UID `json:"uid,omitempty"`
	// Before tells, after a kill, whether a patch that cannot run twice has run.
	Before string `json:"before,omitempty"`
	Done   bool   `json:"done,omitempty"`
	// Unseen is set for a patched workload or custom resource until its controller is known to have followed.
	Unseen *reaction.Baseline `json:"unseen,omitempty"`
}

// Finish marks the step as done.
func (s *Step) Finish() {
	s.Done = true
	s.Failure = ""
}

// FinishWith marks the step as done for the content that hash stands for.
func (s *Step) FinishWith(hash string) {
	s.Hash = hash
	s.Finish()
}

// Finished reports whether the step, which may be nil, is done for this content.
func (s *Step) Finished(hash string) bool { return s != nil && s.Done && s.Hash == hash }

// Unfinish marks a step as not done, because it has new content to apply.
func (s *Step) Unfinish() { s.Done = false }

// Fail keeps the first cause, and the spec's retry at that time.
func (s *Step) Fail(cause string, retry int64) {
	if s.Failure == "" {
		s.Failure = cause
		s.Retry = retry
	}
}

// Retried reports whether the spec's retry was raised since the step failed.
func (s *Step) Retried(retry int64) bool { return s.Failure != "" && retry > s.Retry }

// ClearFailure lets the step go on.
func (s *Step) ClearFailure() { s.Failure = "" }

// NoteIdle notes the pods of a Job that have not started, and how many more have gone without starting.
func (s *Step) NoteIdle(pods []types.UID, lost int) {
	s.Idle = pods
	s.Lost += lost
}

// NoteNeverRan notes that a Job is over, and that none of its containers has started.
func (s *Step) NoteNeverRan() { s.NeverRan = true }

// Stop notes that Hopwise is about to delete a Job that has not started. Stuck says that none of its pods could start
// meanwhile, so that the Job counts as never run even if nobody watches it go.
func (s *Step) Stop(stuck bool) {
	s.NeverRan = stuck
	s.Stopped = true
}

// Choose notes what the step was given to do, and the objects that it writes.
func (s *Step) Choose(hash string, targets []Target) {
	s.Hash = hash
	s.Targets = targets
}

// KeepUnit notes a rollout's unit as it is.
func (s *Step) KeepUnit(unit json.RawMessage) { s.Unit = unit }

// SetDropped notes the versions that a CRD's objects may still be written in.
func (s *Step) SetDropped(versions []string) { s.Dropped = versions }

// SetHeld notes how long the step's condition has been seen to hold.
func (s *Step) SetHeld(held time.Duration) { s.Held = held }

// ReleaseTTL notes that the Job has got its TTL.
func (s *Step) ReleaseTTL() { s.TTL = nil }

// Task is an object that a step creates once: a Job, or a hook.
type Task struct {
	Object *object.Object
	// Name returns the object's name, given a token that is unique to the attempt.
	Name func(token string) string
	// Hash shows whether a fix has changed the task.
	Hash string
	TTL  *int64
}

// BeginTask notes an attempt, with the name of its object, before the object is created.
func (h *HopProgress) BeginTask(key plan.Key, task Task, attempt int, now time.Time) {
	s := h.Restart(key, now)
	s.Hash = task.Hash
	s.Attempt = attempt
	s.TTL = task.TTL
	s.Token = h.token(key.String(), s)
	target := Target{ID: task.Object.ID, Version: task.Object.Version}
	target.Name = task.Name(s.Token)
	s.Targets = []Target{target}
}

// BeginCreate notes an attempt of a create action, with the names of its objects, before any object is created. The
// time goes into the names, so that an older backup is never mistaken for this backup, even after a lost record.
func (h *HopProgress) BeginCreate(key plan.Key, objects []Task, hash string, now time.Time) *Step {
	attempt := 0
	if earlier := h.Steps[key]; earlier != nil {
		attempt = earlier.Attempt + 1
	}
	s := h.Restart(key, now)
	s.Hash = hash
	s.Attempt = attempt
	for i, task := range objects {
		target := Target{ID: task.Object.ID, Version: task.Object.Version}
		target.Name = task.Name(h.token(fmt.Sprint(key, i, now.UnixNano()), s))
		s.Targets = append(s.Targets, target)
	}
	return s
}

func (h *HopProgress) token(name string, s *Step) string {
	return object.DigestOf([]any{h.ID, name, s.Attempt, s.Hash})[:8]
}

// Created notes the UID of a task's object.
func (t *Target) Created(uid types.UID) { t.UID = uid }

// NoteUnseen notes how the target was when it was patched. The baseline is nil once nothing is awaited of its controller.
func (t *Target) NoteUnseen(baseline *reaction.Baseline) { t.Unseen = baseline }

// Mark notes how the target looks before a patch is sent.
func (t *Target) Mark(before string) { t.Before = before }

// Finish notes that the target has been written.
func (t *Target) Finish() { t.Done = true }

func (s Steps) keys() []plan.Key {
	return slices.SortedFunc(maps.Keys(s), func(a, b plan.Key) int { return cmp.Compare(a.String(), b.String()) })
}

type storedStep struct {
	Key plan.Key `json:"key"`
	Step
}

// MarshalJSON writes the steps as a list, because their keys are not strings.
func (s Steps) MarshalJSON() ([]byte, error) {
	list := make([]storedStep, 0, len(s))
	for _, key := range s.keys() {
		list = append(list, storedStep{key, *s[key]})
	}
	return json.Marshal(list)
}

// UnmarshalJSON reads that list.
func (s *Steps) UnmarshalJSON(data []byte) error {
	var list []storedStep
	err := json.Unmarshal(data, &list)
	*s = make(Steps, len(list))
	for _, stored := range list {
		(*s)[stored.Key] = &stored.Step
	}
	return err
}

// NoteWorkloads notes the workloads that a custom resource controls before it is written.
func (t *Target) NoteWorkloads(workloads []object.ID) { t.Workloads = workloads }
