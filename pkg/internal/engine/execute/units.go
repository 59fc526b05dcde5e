package execute

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
)

func (e *Executor) rollOut(ctx context.Context, run *work.Run, s plan.Step) (step.Outcome, error) {
	hash, progress := plan.Digest(s.Objects), run.Begin(s.Key)
	if progress.Finished(hash) {
		return step.Outcome{}, nil
	}
	progress.Unfinish()
	outcome, err := e.rollout(run, s, e.Next).Advance(ctx)
	if outcome.Done() && err == nil {
		progress.FinishWith(hash)
		e.Record.NoteLag(s.Objects)
	}
	return outcome, err
}

// rollout sets up a step's units. Next is the version of the hop after this one, if there is one.
func (e *Executor) rollout(run *work.Run, s plan.Step, next version.Version) *rollout.Rollout {
	spec, objects := *s.Rollout, slices.Clone(s.Objects)
	spans := spec.Select != nil && spec.Select.Namespace == "*" ||
		slices.ContainsFunc(objects, func(o *object.Object) bool { return o.ID.Namespace != objects[0].ID.Namespace })
	rollout.Sort(objects, cmp.Or(spec.Order, "listed"), func(o *object.Object) (string, map[string]string) {
		return rollout.UnitName(o.ID, spans), o.Content().GetLabels()
	})
	units := componentUnits{e, run, s.Stage, make(map[object.ID]*object.Object, len(objects))}
	r := &rollout.Rollout{
		Run: run, Key: s.Key, Spec: spec, Timeout: s.Timeout, Work: units,
		Act: action.Runner{Run: run, Start: s.From}.Advance,
	}
	uses := map[string]int{}
	for _, o := range objects {
		uses[rollout.UnitName(o.ID, spans)]++
	}
	for _, o := range objects {
		units.objects[o.ID] = o
		entry, at := e.Record.Inventory.Get(o.ID), e.Record.VersionOf(o.ID)
		unit := rollout.Unit{
			ID: o.ID, Name: rollout.UnitName(o.ID, spans), Hash: o.Hash, Version: at.String(), Current: entry.Holds(o) &&
				!entry.Disturbed,
		}
		if uses[unit.Name] > 1 { // Each needs an approval of its own.
			unit.Name = o.ID.Kind + "/" + unit.Name
		}
		switch run.Kind {
		case plan.Rollback:
			unit.Stays = entry.Settled() && entry.Behind != ""
		case plan.Upgrade, plan.Change, plan.Refresh, plan.CatchUp:
			unit.MayLag = entry.Settled() && !entry.Disturbed && plan.WithinLag(spec.MaxLag, at, run.To)
			unit.Stays = unit.MayLag && !next.IsZero() && plan.WithinLag(spec.MaxLag, at, next)
		}
		unit.Stays = unit.Stays && !unit.Current
		r.Units = append(r.Units, unit)
	}
	return r
}

// componentUnits is the applying of a component's objects as a rollout's work.
type componentUnits struct {
	*Executor
	run     *work.Run
	stage   int
	objects map[object.ID]*object.Object
}

func (c componentUnits) Current(ctx context.Context, unit rollout.Unit) (*unstructured.Unstructured, error) {
	item, err := c.Live(ctx, c.objects[unit.ID])
	if item == nil {
		return c.objects[unit.ID].Content(), err
	}
	return item.Unstructured, nil
}

func (c componentUnits) Change(ctx context.Context, key plan.Key, unit rollout.Unit) (step.Outcome, error) {
	objects := []*object.Object{c.objects[unit.ID]}
	if err := c.mark(ctx, c.run, key, c.stage, objects); err != nil {
		return step.Outcome{}, err
	}
	return c.wave(ctx, order.Wave{Objects: objects})
}

func (c componentUnits) Settled(ctx context.Context, unit rollout.Unit, _ *unstructured.Unstructured) (step.Outcome, error) {
	return c.Await(ctx, []*object.Object{c.objects[unit.ID]})
}

// Seen takes the unit for healthy, as the rollout's own condition says so.
func (c componentUnits) Seen(ctx context.Context, unit rollout.Unit, holds bool) (step.Outcome, error) {
	return c.AwaitSeen(ctx, c.objects[unit.ID], holds)
}

// Stragglers looks at the units that a catch-up would move. With a next version, it looks only at those that
// a hop there would leave too far behind. It says that one can start, or why none can. It is done if there are none.
func (e *Executor) Stragglers(ctx context.Context, catchUp plan.Hop, next version.Version) (all step.Outcome, startable bool, err error) {
	steps, err := catchUp.Steps(ctx)
	for _, s := range steps {
		outcome, startable, err := e.stragglers(ctx, e.rollout(&work.Run{Pass: e.Pass, Hop: catchUp}, s, next), next)
		if startable || err != nil {
			return outcome, startable, err
		}
		all = all.And(outcome)
	}
	return all, false, err
}

func (e *Executor) stragglers(
	ctx context.Context, r *rollout.Rollout, next version.Version,
) (outcome step.Outcome, startable bool, err error) {
	var reasons []string
	held := false
	for _, unit := range r.Units {
		status := api.UnitStatus{Name: unit.Name, State: string(rollout.Done), Version: unit.Version}
		if !unit.Current {
			status.State = string(rollout.Pending)
		}
		at, lag := e.Record.VersionOf(unit.ID), r.Spec.MaxLag
		behind := !unit.Current && !unit.Stays && unit.MayLag
		// One that is up to date moves within the next hop, unless something holds it.
		stretched := !next.IsZero() && unit.Current && lag != nil && at.Major() == next.Major() && !plan.WithinLag(lag, at, next)
		if (behind || stretched) && !held {
			state, why, err := r.Standing(ctx, unit)
			if err != nil || state == rollout.Pending && behind {
				return outcome, err == nil, err
			}
			if state != rollout.Pending {
				held, outcome, reasons = state == rollout.Held, outcome.And(why), append(reasons, why.Message)
				status.State, status.Message = string(state), why.Message
			}
		}
		outcome.Units = append(outcome.Units, status)
	}
	outcome.Message = strings.Join(reasons[:min(len(reasons), 5)], "\n")
	return outcome, false, nil
}
