package execute

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
)

func (e *Executor) rollOut(ctx context.Context, run *work.Run, s plan.Step) (step.Outcome, error) {
	hash := plan.Digest(s.Objects)
	progress := run.Begin(s.Key)
	if progress.Finished(hash) {
		return step.Outcome{}, nil
	}
	progress.Unfinish()
	r := rollout.OfComponent(run, s, e.pass.Next)
	r.Work = componentUnits{executor: e, run: run, stage: s.Stage}
	r.Act = action.Runner{Run: run, Start: s.From}.Advance
	outcome, err := r.Advance(ctx)
	if outcome.Done() && err == nil {
		progress.FinishWith(hash)
		e.pass.Record.NoteLag(s.Objects)
	}
	return outcome, err
}

// componentUnits implements rollout.Work by applying a component's objects.
type componentUnits struct {
	executor *Executor
	run      *work.Run
	stage    int
}

func (c componentUnits) Current(ctx context.Context, unit rollout.Unit) (*unstructured.Unstructured, error) {
	return c.executor.view.LiveOrContent(ctx, unit.Content)
}

func (c componentUnits) Change(ctx context.Context, key plan.Key, unit rollout.Unit) (step.Outcome, error) {
	objects := []*object.Object{unit.Content}
	if err := c.executor.mark(ctx, c.run, key, c.stage, objects); err != nil {
		return step.Outcome{}, err
	}
	return c.executor.wave(ctx, order.Wave{Objects: objects})
}

func (c componentUnits) Settled(ctx context.Context, unit rollout.Unit, _ *unstructured.Unstructured) (step.Outcome, error) {
	return c.executor.writer.Await(ctx, []*object.Object{unit.Content})
}

// Seen treats the unit as healthy when the rollout's own condition holds.
func (c componentUnits) Seen(ctx context.Context, unit rollout.Unit, holds bool) (step.Outcome, error) {
	return c.executor.writer.AwaitSeen(ctx, unit.Content, holds)
}
