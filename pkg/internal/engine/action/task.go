package action

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// task is an object that is created once and, if it is a Job or Pod, runs to its end.
type task struct {
	Runner
	key     plan.Key
	object  *object.Object
	timeout time.Duration
	// hash tells whether a fix has changed the task.
	hash string
	// name returns the object's name, given a token that is unique to the attempt.
	name func(token string) string
	// action is the name of the action that the Job belongs to. It is "" for a hook.
	action string
	// isHook lets the object replace an earlier object with the same name.
	isHook bool
	// backsUp is set for a Job that bars no way back.
	backsUp bool
	// ttl is the TTL for a Job that sets no TTL of its own.
	ttl *int64
	// prepare is called before the object is created.
	prepare func(context.Context) error
}

func (t task) advance(ctx context.Context) (step.Outcome, error) {
	s := t.Progress.Steps[t.key]
	if s == nil {
		return t.begin(ctx, 0)
	}
	if s.Done {
		return step.Outcome{}, t.releaseTTL(ctx, s)
	}
	target := &s.Targets[0]
	run, err := t.readRun(ctx, t.key, s)
	if err != nil {
		return step.Outcome{}, err
	}
	changed := s.Hash != t.hash
	fixed := changed && (s.Failure != "" || s.NeverRan)
	runAgain := s.Stopped || s.Retried(t.Pass.Spec.Retry) || fixed
	switch {
	case run.current != nil:
		return t.watch(ctx, s, run)
	case target.UID == "" && changed, target.UID != "" && runAgain:
		return t.beginAgain(ctx, s, run)
	case target.UID != "":
		return t.Fail(s, target.String()+" was deleted before it was seen to finish, so its outcome cannot be known"), nil
	case run.other != nil:
		return t.clearConflict(ctx, s, run.other)
	}
	return t.create(ctx, s)
}

// beginAgain starts the next attempt, once no pod of the last attempt runs.
func (t task) beginAgain(ctx context.Context, s *record.Step, last run) (step.Outcome, error) {
	if pod := last.runningPod(); pod != "" {
		return step.Is(step.Working, "the pod %s of the last attempt is still stopping", pod).Polled(), nil
	}
	return t.begin(ctx, s.Attempt+1)
}

func (t task) begin(ctx context.Context, attempt int) (step.Outcome, error) {
	begun := record.Task{Object: t.object, Name: t.name, Hash: t.hash}
	if t.object.ID.GroupKind() == object.Job {
		begun.TTL = cmp.Or(t.object.TTL(), t.ttl)
	}
	if !t.isHook && !t.backsUp {
		t.Progress.MarkJob(t.action)
	}
	t.Progress.BeginTask(t.key, begun, attempt, t.Pass.Timer.Now())
	t.Pass.Timer.Stop(t.key.String())
	if err := t.Pass.Save(ctx); err != nil {
		return step.Outcome{}, err
	}
	return t.advance(ctx)
}

func (r Runner) discard(ctx context.Context, u *unstructured.Unstructured) (step.Outcome, error) {
	target := record.Target{ID: object.IDOf(u), Version: u.GroupVersionKind().Version, UID: u.GetUID()}
	outcome, err := r.awaitConsentFor(ctx, nil, []record.Target{target})
	if outcome.Done() && err == nil {
		outcome, err = r.delete(ctx, &target)
	}
	return outcome.In(object.IDOf(u).String()), err
}

// create creates the task's object. It leaves out a Job's TTL, so that the Job cannot vanish before it is recorded as
// done.
func (t task) create(ctx context.Context, s *record.Step) (step.Outcome, error) {
	if err := t.leaveInventory(ctx); err != nil {
		return step.Outcome{}, err
	}
	if t.prepare != nil {
		if err := t.prepare(ctx); err != nil {
			return step.Outcome{}, err
		}
	}
	u := t.object.Content()
	fields.DropRepeats(u)
	u.SetName(s.Targets[0].Name)
	u.SetGenerateName("")
	if s.Targets[0].GroupKind() == object.Job {
		unstructured.RemoveNestedField(u.Object, "spec", "ttlSecondsAfterFinished")
		// By default, a Job replaces a pod that is evicted while that still runs.
		if spec, ok := u.Object["spec"].(map[string]any); ok && spec["podReplacementPolicy"] == nil {
			spec["podReplacementPolicy"] = "Failed"
		}
	}
	created, err := t.put(ctx, u, s.Token)
	if err != nil {
		return step.Outcome{}, fmt.Errorf("%s: %w", s.Targets[0].ID, err)
	}
	s.Targets[0].Created(created.GetUID())
	return t.watch(ctx, s, run{current: created})
}

func (r Runner) put(ctx context.Context, u *unstructured.Unstructured, token string) (*unstructured.Unstructured, error) {
	object.Mark(u, map[string]string{object.InstallationLabel: r.Pass.Name}, map[string]string{object.RunAnnotation: token})
	options := metav1.PatchOptions{FieldManager: object.ActionManager, Force: new(true)}
	written, err := r.Pass.Client.Patch(ctx, u, types.ApplyPatchType, u.Object, options)
	if fields.DropNulls(u, cluster.InvalidFields(err)) {
		return r.put(ctx, u, token)
	}
	return written, err
}

func (t task) watch(ctx context.Context, s *record.Step, run run) (step.Outcome, error) {
	target := &s.Targets[0]
	result := health.Result{}
	if target.Runs() {
		result = health.Ending(run.current)
	}
	if pod := run.runningPod(); pod != "" && result.State == health.Healthy {
		result = health.Result{State: health.Progressing, Message: "has succeeded, and its pod " + pod + " is still stopping"}
	}
	if result.State == health.Healthy {
		s.Finish()
		if s.TTL == nil {
			return step.Outcome{}, nil
		}
		if err := t.Pass.Save(ctx); err != nil {
			return step.Outcome{}, err
		}
		return step.Outcome{}, t.releaseTTL(ctx, s)
	}
	switch changed := s.Hash != t.hash; {
	case result.State == health.Failed && (changed || s.Retried(t.Pass.Spec.Retry)):
		return t.beginAgain(ctx, s, run)
	case result.State == health.Failed && s.Failure == "":
		if t.ttl != nil {
			t.Progress.Leave(*target)
		}
		const remedy = "\na commit that changes it runs it in its new form"
		cause := t.Pass.Explainer().Workload(ctx, run.current)
		return t.Fail(s, fmt.Sprintf("%s failed: %s%s", target.ID, result.Message, cause)+remedy), nil
	case changed && (s.Failure != "" || !run.started):
		if !run.started {
			s.Stop(run.stuck())
		}
		return t.replace(ctx, s, run.current)
	case s.Retried(t.Pass.Spec.Retry): // This attempt still runs, and a second attempt must not run beside it.
		s.ClearFailure()
	}
	if !run.started && result.Message == "is running" {
		result.Message = "has not started"
	}
	cause, due := t.Pass.Explain(ctx, run.current, false)
	outcome := t.Limit(t.key, t.timeout, step.Is(step.Working, "%s %s%s", target.ID, result.Message, cause).Polled().WakeBy(due))
	if s.Failure != "" || outcome.State == step.Failed {
		return t.Fail(s, outcome.Message).Polled(), nil
	}
	return outcome, nil
}

// replace stops a run that a fix has made useless. The next attempt begins once the old object is gone.
func (t task) replace(ctx context.Context, s *record.Step, current *unstructured.Unstructured) (step.Outcome, error) {
	if s.Failure == "" {
		t.Fail(s, "it was stopped, to run in its new form")
	}
	if current.GetDeletionTimestamp() == nil {
		if err := t.Pass.Save(ctx); err != nil {
			return step.Outcome{}, err
		}
	}
	if outcome, err := t.discard(ctx, current); !outcome.Done() || err != nil {
		return outcome, err
	}
	return t.advance(ctx)
}

// releaseTTL sets the TTL of a Job that is recorded as done.
func (r Runner) releaseTTL(ctx context.Context, s *record.Step) error {
	if s.TTL == nil {
		return nil
	}
	job, err := r.read(ctx, s.Targets[0])
	if job != nil {
		err = r.Pass.Client.SetTTL(ctx, job, *s.TTL)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return err
	}
	s.ReleaseTTL()
	return nil
}
