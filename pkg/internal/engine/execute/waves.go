package execute

import (
	"context"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
)

// backendGrace is how long a webhook configuration waits for its backend. After that, the backend is assumed to need
// the configuration in order to start.
const backendGrace = 3 * time.Second

// waves returns the waves of a step. The admission policies that exist already come first, as their new form may be
// what allows the other objects.
func (e *Executor) waves(s plan.Step) ([]order.Wave, error) {
	waves, err := order.Waves(s.Objects)
	var policies order.Wave
	for _, entry := range e.pass.Record.Inventory.Entries(s.Objects) {
		if id := entry.Object.ID; entry.UID != "" && !id.Custom() && strings.Contains(id.Kind, "AdmissionPolicy") {
			policies.Objects = append(policies.Objects,
				s.Objects[slices.IndexFunc(s.Objects, func(o *object.Object) bool { return o.ID == id })])
		}
	}
	for i := range waves {
		if s.NoWait { // Its pods may get ready only after the hooks.
			waves[i].Needs = slices.DeleteFunc(waves[i].Needs, func(o *object.Object) bool { return o.ID.Group == "apps" })
		}
	}
	return append([]order.Wave{policies}, waves...), err
}

func (e *Executor) wave(ctx context.Context, wave order.Wave) (step.Outcome, error) {
	unwritten := slices.DeleteFunc(slices.Clone(wave.Objects), func(o *object.Object) bool {
		entry := e.pass.Record.Inventory.Get(o.ID)
		return entry == nil || entry.State != record.Pending
	})
	// What a webhook guards still waits for the backend, after the configuration has stopped waiting.
	if len(unwritten) == 0 && !slices.ContainsFunc(wave.Objects, func(o *object.Object) bool { return e.attempt.early[o.ID] }) {
		return step.Outcome{}, nil
	}
	outcome, err := e.writer.Ready(ctx, wave.Needs)
	switch {
	case err != nil:
		return outcome, err
	case !outcome.Done():
		return e.writeWebhooks(ctx, unwritten, wave.Needs, outcome)
	case len(unwritten) == 0:
		return outcome, nil
	}
	return e.writer.Write(ctx, unwritten)
}

// writeWebhooks writes webhook configurations before their backend is healthy, because some operators start only once
// their configuration exists. A configuration that could block writes in the whole cluster while its backend is down
// waits until the backend has at least started.
func (e *Executor) writeWebhooks(ctx context.Context, unwritten, needs []*object.Object, waiting step.Outcome) (step.Outcome, error) {
	for _, o := range unwritten {
		if !order.OnlyAwaitsBackend(o) {
			continue
		}
		if grace := e.pass.Timer.Limit("backend of "+o.ID.String(), backendGrace, step.Is(step.Working, "")); grace.State == step.Working {
			waiting = waiting.WakeBy(grace.Wake)
			continue
		}
		if order.BlocksBuiltIns(o) {
			if started, err := e.view.AnyStarted(ctx, needs); !started {
				return waiting.Polled(), err
			}
		}
		if outcome, err := e.writer.Write(ctx, []*object.Object{o}); !outcome.Done() || err != nil {
			return outcome, err
		}
		e.attempt.early[o.ID] = true
	}
	return waiting, nil
}
