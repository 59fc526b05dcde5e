package action

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// create creates the objects of the action's file, once for each attempt, and waits until they have succeeded.
func (c call) create(ctx context.Context) (step.Outcome, error) {
	objects, err := c.Hop.Release.File(ctx, c.action, c.moment())
	if err != nil {
		return step.Outcome{}, err
	}
	s := c.Progress.Steps[c.key]
	hash := plan.Digest(objects)
	if s != nil && s.Hash != hash && s.Failure == "" {
		if err := c.findCreated(ctx, s); err != nil {
			return step.Outcome{}, err
		}
	}
	if c.needsNewAttempt(s, hash) {
		s = c.Progress.BeginCreate(c.key, c.tasksOf(objects), hash, c.Pass.Timer.Now())
		c.Pass.Timer.Stop(c.key.String())
		if err := c.Pass.Save(ctx); err != nil {
			return step.Outcome{}, err
		}
	}
	var all step.Outcome
	for i := range s.Targets {
		t := &s.Targets[i]
		outcome, err := c.advanceCreated(ctx, t, func() *unstructured.Unstructured { return objects[i].Content() })
		if err != nil {
			return step.Outcome{}, fmt.Errorf("%s: %w", t.ID, err)
		}
		if outcome.State == step.Failed {
			s.ClearFailure() // This cause is more useful than an earlier timeout.
			return c.Fail(s, t.String()+" "+outcome.Message), nil
		}
		if !outcome.Done() {
			all = all.And(step.Is(step.Working, "%s %s", t.ID, outcome.Message).Polled())
		}
	}
	all = c.Limit(c.key, c.timeout(), all)
	if !all.Done() && (all.State == step.Failed || s.Failure != "") {
		return c.Fail(s, all.Message).Polled(), nil // An object that is only slow may still succeed.
	}
	return all, nil
}

// needsNewAttempt reports whether a create action must begin, or begin again. The step is nil if it has not begun.
// A fix to the file makes no second backup while the first backup is going well.
func (c call) needsNewAttempt(s *record.Step, hash string) bool {
	if s == nil || s.Retried(c.Pass.Spec.Retry) {
		return true
	}
	if s.Hash == hash {
		return false
	}
	unsent := func(t record.Target) bool { return t.UID == "" }
	return s.Failure != "" || slices.ContainsFunc(s.Targets, unsent)
}

func (c call) tasksOf(objects []*object.Object) []record.Task {
	tasks := make([]record.Task, len(objects))
	for i, o := range objects {
		tasks[i] = record.Task{Object: o, Name: c.nameOf(o)}
	}
	return tasks
}

// findCreated records the objects that were created just before the process was killed, and so have no recorded UID.
func (c call) findCreated(ctx context.Context, s *record.Step) error {
	for i, t := range s.Targets {
		if t.UID != "" {
			continue
		}
		current, err := c.Pass.Client.Read(ctx, t.ID, t.Version)
		if err != nil {
			return err
		}
		if current != nil {
			c.Progress.NoteCreated(&s.Targets[i], current.GetUID(), false)
		}
	}
	return nil
}

func (c call) advanceCreated(ctx context.Context, t *record.Target, content func() *unstructured.Unstructured) (step.Outcome, error) {
	if t.Done {
		return step.Outcome{}, nil
	}
	current, err := c.Pass.Client.Read(ctx, t.ID, t.Version)
	if current == nil && err == nil && t.UID == "" {
		u := content()
		u.SetName(t.Name)
		u.SetGenerateName("")
		object.Mark(u, map[string]string{object.InstallationLabel: c.Pass.Name}, map[string]string{object.RunAnnotation: c.Progress.ID})
		current, err = c.Pass.Client.Create(ctx, u,
			metav1.CreateOptions{FieldManager: object.ActionManager, FieldValidation: metav1.FieldValidationStrict})
	}
	switch {
	case apierrors.IsAlreadyExists(err): // The request was sent twice, and the first request had arrived.
		return step.Is(step.Working, "is being created"), nil
	case err != nil:
		return step.Outcome{}, err
	case current == nil || (t.UID != "" && t.UID != current.GetUID()):
		return step.Is(step.Failed, "was deleted before it was seen to finish"), nil
	}
	outcome, err := c.judgeCreated(ctx, current)
	c.Progress.NoteCreated(t, current.GetUID(), outcome.Done() && err == nil)
	return outcome, err
}

func (c call) judgeCreated(ctx context.Context, u *unstructured.Unstructured) (step.Outcome, error) {
	spec := c.action.Create
	vars := c.vars()
	builtIn := rules.Created(ctx, u)
	vars.Object = u.Object
	if spec.Failed != "" {
		if failed, why, err := rules.Holds(ctx, spec.Failed, vars); failed || err != nil {
			return step.Is(step.Failed, "has failed, by %s", why), err
		}
	}
	if spec.Until == "" {
		return step.Judge(builtIn), nil
	}
	done, why, err := rules.Holds(ctx, spec.Until, vars)
	switch {
	case done:
		return step.Outcome{}, nil
	case builtIn.State == health.Failed:
		return step.Judge(builtIn), err
	}
	return step.Is(step.Working, "does not yet meet %s", why), err
}
