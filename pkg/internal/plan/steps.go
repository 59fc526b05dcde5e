package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Verb is what a step does.
type Verb int

// The verbs.
const (
	// Apply applies Objects, and waits for their health.
	Apply Verb = iota
	// RollOut applies Objects a few at a time, and waits for their health.
	RollOut
	// Act runs Action.
	Act
	// RunHooks runs Hooks.
	RunHooks
	// AwaitHealth waits for the health of Awaited, which an earlier step has applied.
	AwaitHealth
	// Remove deletes Objects, for an uninstall.
	Remove
)

// Step is one step of a hop. Pruning, and recording the version, follow the last step.
type Step struct {
	Key Key
	// From is the version that the step's actions see as the hop's start.
	From    version.Version
	Verb    Verb
	Timeout time.Duration
	// Stage is the index of the step's component in the release.
	Stage   int
	Objects []*object.Object
	// NoWait ends an Apply without waiting for health. A later step then has its objects as Awaited.
	NoWait  bool
	Awaited []*object.Object
	Rollout *api.Rollout
	Hooks   []render.Hook
	Action  api.Action
	// Guards is set for an action that runs because the hop has a point of no return. Guarded is set for each step that
	// such an action must come before.
	Guards, Guarded bool
}

// Writes reports whether the step is a job, patch, delete or storageVersion action.
func (s Step) Writes() bool {
	return catalog.Migrates(s.Action)
}

// HookKey returns the key of one of the step's hooks.
func (s Step) HookKey(hook render.Hook) Key {
	key := s.Key.For(hook.Object.ID)
	if hook.Object.ID.Name == "" {
		prefix := hook.Object.Content().GetGenerateName()
		key.Object += prefix
		for _, earlier := range s.Hooks[:slices.IndexFunc(s.Hooks, func(h render.Hook) bool { return h.Object == hook.Object })] {
			if earlier.Object.ID == hook.Object.ID && earlier.Object.Content().GetGenerateName() == prefix {
				key.Object += "+"
			}
		}
	}
	return key
}

// Has reports whether a key identifies the step, or something that the step runs.
func (s Step) Has(key Key) bool {
	return s.Key == key.Step() &&
		(s.Verb != RunHooks || slices.ContainsFunc(s.Hooks, func(hook render.Hook) bool { return s.HookKey(hook) == key }))
}

// Actions returns the step's own action, and the actions that its units run.
func (s Step) Actions() []api.Action {
	var actions []api.Action
	if s.Verb == Act {
		actions = append(actions, s.Action)
	}
	if rollout := cmp.Or(s.Rollout, s.Action.Rollout); rollout != nil {
		actions = slices.Concat(actions, rollout.BeforeEach, rollout.AfterEach)
	}
	return actions
}

// Acts reports whether the step runs actions.
func (s Step) Acts() bool {
	return len(s.Actions()) > 0
}

// Steps returns the hop's steps in order.
func (h Hop) Steps(ctx context.Context) ([]Step, error) {
	if h.Release == nil {
		return nil, h.Err
	}
	// A cluster's action may name a component that this release lacks.
	placed := func(a api.Action) bool {
		return slices.ContainsFunc(h.Release.Components,
			func(c render.Component) bool { return c.Name == a.Before || c.Name == a.After })
	}
	steps := h.actions(func(a api.Action) bool { return !placed(a) && !catalog.ComesAfter(a) })
	components := slices.All(h.Release.Components)
	if h.Kind == Uninstall {
		components = slices.Backward(h.Release.Components)
	}
	for stage, c := range components {
		own, err := h.component(ctx, stage, c)
		if err != nil {
			return nil, err
		}
		steps = slices.Concat(steps,
			h.actions(func(a api.Action) bool { return a.Before == c.Name }), own,
			h.actions(func(a api.Action) bool { return a.After == c.Name }))
	}
	return h.guard(ctx, append(steps, h.actions(func(a api.Action) bool { return !placed(a) && catalog.ComesAfter(a) })...)), nil
}

// actions returns a step for each action that the hop runs and that the filter accepts. No action runs for a kind of
// hop that an action's when field cannot name.
func (h Hop) actions(filter func(api.Action) bool) []Step {
	var steps []Step
	for _, a := range h.Release.Actions {
		if from, runs := h.runs(a); runs && filter(a) {
			steps = append(steps, Step{Key: Key{Kind: ActionStep, Name: a.Name}, From: from, Verb: Act, Action: a})
		}
	}
	return steps
}

func (h Hop) component(ctx context.Context, stage int, c render.Component) ([]Step, error) {
	step := func(kind StepKind, verb Verb, objects []*object.Object) Step {
		return Step{Key: Key{Kind: kind, Name: c.Name}, From: h.Start(), Verb: verb, Timeout: c.Timeout, Stage: stage, Objects: objects}
	}
	before := h.hooks(c, "pre-")
	after, betweenWaves := splitByWave(h.hooks(c, "post-"))
	if h.Kind == Uninstall {
		return slices.Concat(before, []Step{step(RemovalStep, Remove, c.Objects)}, after), nil
	}
	if h.Kind == Refresh {
		recorded := Counterpart(h.Previous, c).Objects
		c.Objects = slices.DeleteFunc(slices.Clone(c.Objects), func(o *object.Object) bool {
			return slices.ContainsFunc(recorded, func(was *object.Object) bool { return was.Hash == o.Hash })
		})
	}
	rest, units, err := h.split(ctx, c)
	if err != nil {
		return nil, err
	}
	var steps []Step
	crds := slices.DeleteFunc(slices.Clone(rest), func(o *object.Object) bool { return !InCRDsFolder(o) })
	if len(before) > 0 && len(crds) > 0 {
		steps = append(steps, step(CRDsStep, Apply, crds))
	}
	steps = append(steps, before...)
	for _, hooks := range betweenWaves {
		wave := *hooks.Hooks[0].AfterWave
		if earlyUnits, _, _ := order.UpToWave(units, wave); len(earlyUnits) > 0 {
			return nil, fmt.Errorf("%s: a Sync hook at wave %d cannot wait for %s, as a rollout comes after all waves\n"+
				"put the hook and the later waves in a component of their own", hooks.Hooks[0].Object.Source, wave, earlyUnits[0].ID)
		}
		var early []*object.Object
		if early, rest, err = order.UpToWave(rest, wave); err != nil {
			return nil, err
		}
		if h.Kind != CatchUp && len(early) > 0 {
			apply := step(ComponentStep, Apply, early)
			apply.Key.Wave = hooks.Key.Wave
			steps = append(steps, apply)
		}
		steps = append(steps, hooks)
	}
	if h.Kind != CatchUp && len(rest) > 0 {
		apply := step(ComponentStep, Apply, rest)
		apply.NoWait = c.HooksAtOnce && len(after) > 0
		if apply.NoWait {
			health := step(HealthStep, AwaitHealth, nil)
			health.Awaited = rest
			after = append(after, health)
		}
		steps = append(steps, apply)
	}
	if len(units) > 0 {
		rollout := step(RolloutStep, RollOut, units)
		rollout.Rollout = new(*c.Rollout)
		if h.Kind == Rollback || h.Kind == Downgrade || h.Kind == Refresh {
			rollout.Rollout.BeforeEach = nil
			rollout.Rollout.AfterEach = nil
		}
		steps = append(steps, rollout)
	}
	return append(steps, after...), nil
}

// InCRDsFolder reports whether an object is a CRD from a chart's crds/.
func InCRDsFolder(o *object.Object) bool {
	return o.ID.GroupKind() == object.CRD && strings.Contains(o.Source, "crds/")
}

// CheckUnits returns an error if the units of a component cannot be picked.
func (h Hop) CheckUnits(ctx context.Context, c render.Component) error {
	_, _, err := h.split(ctx, c)
	return err
}

// split separates a component's rollout units from its other objects. A first install has no rollout.
func (h Hop) split(ctx context.Context, c render.Component) (rest, units []*object.Object, err error) {
	if c.Rollout == nil || h.Fresh() {
		return c.Objects, nil, nil
	}
	for _, o := range c.Objects {
		unit := c.Rollout.Select == nil
		if !unit && expr.MayMatch(*c.Rollout.Select, o.ID) {
			if unit, err = expr.Matches(ctx, *c.Rollout.Select, o.Content(), h.Vars()); err != nil {
				return nil, nil, err
			}
		}
		if unit {
			units = append(units, o)
		} else {
			rest = append(rest, o)
		}
	}
	return rest, units, nil
}

// Vars returns what CEL sees of the hop. The caller adds the cluster and the time.
func (h Hop) Vars() expr.Vars {
	return expr.Vars{
		Values:       h.Release.Scope.Values,
		Version:      h.Release.Scope.Version.String(),
		From:         h.Start().String(),
		SecretValues: len(h.Release.Secrets) > 0,
		Hide:         func(text string) string { return render.Hide(text, h.Release) },
	}
}

// Alters reports whether the hop does more than record new inputs.
func (h Hop) Alters() bool {
	return h.Kind != Change || len(h.actions(func(api.Action) bool { return true })) > 0 ||
		Digest(h.Release.Objects()) != Digest(h.Previous.Objects()) || Digest(h.Release.Hooks()) != Digest(h.Previous.Hooks())
}

// Digest returns a digest of the content of objects.
func Digest(objects []*object.Object) string {
	var hashes []byte
	for _, o := range objects {
		hashes = append(hashes, o.Hash...)
	}
	return object.Digest(hashes)
}

// WithinLag reports whether a unit may be at one version while its product is at another version.
func WithinLag(maxLag *int, unit, product version.Version) bool {
	return maxLag != nil && !unit.IsZero() && unit.Major() == product.Major() && product.Minor() <= unit.Minor()+uint64(*maxLag)
}
