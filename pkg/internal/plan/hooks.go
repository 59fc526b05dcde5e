package plan

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// hooks returns the steps that run a component's hooks at a moment, which is "pre-" or "post-". There are two steps if
// an install that has run becomes an upgrade, and the install's own hooks have not finished yet.
func (h Hop) hooks(c render.Component, moment string) []Step {
	if len(c.Hooks) == 0 {
		return nil
	}
	events := []string{h.event(c)}
	installHooksFinished := func(moment string) bool {
		return !h.Fresh() && h.finishedByReplacedHop(Key{Kind: HooksStep, Name: c.Name, Event: moment + "install"})
	}
	continuesInstall := func() bool {
		return h.Kind == Install || installHooksFinished("pre-") || installHooksFinished("post-")
	}
	if events[0] == "install" && h.Upgrades() && continuesInstall() {
		events = append(events, "upgrade")
	}
	var steps []Step
	remaining := slices.Clone(c.Hooks)
	for _, event := range events {
		s := Step{Key: Key{Kind: HooksStep, Name: c.Name, Event: moment + event}, Verb: RunHooks, Timeout: c.Timeout}
		if event == "install" && installHooksFinished(moment) {
			continue
		}
		var others []render.Hook
		for _, hook := range remaining {
			hasRun := event == "install" && hook.AfterWave != nil && !h.Fresh() && h.finishedByReplacedHop(s.Key.atWave(*hook.AfterWave))
			if slices.Contains(hook.Events, s.Key.Event) && !hasRun {
				s.Hooks = append(s.Hooks, hook)
			} else {
				others = append(others, hook)
			}
		}
		remaining = others
		if len(s.Hooks) > 0 {
			steps = append(steps, s)
		}
	}
	return steps
}

// event returns Helm's name for what the hop does to a component, such as "upgrade". It returns "" if no hook runs.
func (h Hop) event(c render.Component) string {
	before := Counterpart(h.Previous, c)
	switch {
	case h.Kind == Install:
		return "install"
	case h.Kind == Uninstall:
		return "delete"
	case h.Kind == Rollback && slices.Contains(h.Undoes, c.Name), h.Kind == Downgrade && before != nil:
		return "rollback"
	case h.Kind != Upgrade && h.Kind != Change:
		return ""
	case before == nil && h.Previous != nil:
		return "install"
	case before != nil && h.Kind == Change && Digest(before.All()) == Digest(c.All()):
		return ""
	}
	return "upgrade"
}

// Counterpart returns the component of a release that corresponds to c, which is from another release. It returns nil
// if there is no such component, or if the release is nil. The counterpart of a chart is the same chart. The
// counterpart of any other component has the same name, or else has one of the same objects.
func Counterpart(release *render.Release, c render.Component) *render.Component {
	if release == nil {
		return nil
	}
	ids := map[object.ID]bool{}
	for _, o := range c.Objects {
		ids[o.ID] = !o.ID.Shared()
	}
	for _, matches := range []func(render.Component) bool{
		func(other render.Component) bool { return other.Chart == c.Chart && other.Name == c.Name },
		func(other render.Component) bool { return other.Chart == c.Chart && c.IsChart() },
		func(other render.Component) bool {
			return !c.IsChart() && slices.ContainsFunc(other.Objects, func(o *object.Object) bool { return ids[o.ID] })
		},
	} {
		if at := slices.IndexFunc(release.Components, matches); at >= 0 {
			return &release.Components[at]
		}
	}
	return nil
}

// splitByWave takes the hooks that run between sync waves out of some steps, and gives each such wave a step of its own.
func splitByWave(steps []Step) (last, between []Step) {
	for _, s := range steps {
		var atTheEnd []render.Hook
		for _, hook := range s.Hooks {
			if hook.AfterWave == nil {
				atTheEnd = append(atTheEnd, hook)
				continue
			}
			key := s.Key.atWave(*hook.AfterWave)
			if len(between) == 0 || between[len(between)-1].Key != key { // Hooks are in the order of their waves.
				between = append(between, Step{Key: key, Verb: RunHooks, Timeout: s.Timeout})
			}
			between[len(between)-1].Hooks = append(between[len(between)-1].Hooks, hook)
		}
		if s.Hooks = atTheEnd; len(atTheEnd) > 0 {
			last = append(last, s)
		}
	}
	return last, between
}
