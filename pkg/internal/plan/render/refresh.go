package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
)

// Refreshed is what a change of the platform, such as a new version of Kubernetes or a new API, does to an installed release.
type Refreshed struct {
	// Release is the installed release with what its charts now add, or nil if they add nothing.
	Release *Release
	// Reason says what has changed, if there is a Release.
	Reason string
	// Warnings say what else the charts would change. That waits for a commit.
	Warnings []string
}

// Refresh finds what a change of the platform adds to a release that Render has found unchanged. It changes no existing
// value of the release, and generates no new random value.
func Refresh(ctx context.Context, in Input, unchanged *Release) Refreshed {
	r := newRenderer(ctx, in)
	if !slices.ContainsFunc(unchanged.Components, Component.IsChart) || r.mergeValues() != nil {
		return Refreshed{}
	}
	r.mergeVars()
	r.out = new(*unchanged)
	r.out.Components = slices.Clone(unchanged.Components)
	var result Refreshed
	for i, c := range r.out.Components {
		cause := r.platformChange(c)
		if cause == "" {
			continue
		}
		before, after, err := r.renderOnBoth(i)
		if ctx.Err() != nil {
			return Refreshed{}
		} else if err != nil {
			result.Warnings = append(result.Warnings,
				fmt.Sprintf("%s, and the component %s, which stays as it is, no longer renders: %v", cause, c.Name, err))
			continue
		}
		objects, waiting := additions(r.out, c, before, after)
		// The component's memo lacks the variables of an addition, so a later change to one of them would be missed.
		if r.vars != nil && !slices.Equal(objects, c.Objects) {
			objects = c.Objects
			waiting = append(waiting, "add objects or fields that may have variables")
		}
		if len(waiting) > 0 {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s, so the component %s would %s; "+
				"that waits for a commit that changes its chart or values",
				cause, c.Name, terminal.Clip(strings.Join(waiting, ", "), maxMessage)))
		}
		if !slices.Equal(objects, c.Objects) {
			r.out.Components[i].Objects = objects
			r.out.Components[i].Memo.Traced = false
			result.Release = r.out
			result.Reason = cause + ", so its chart adds to it"
		}
	}
	if result.Release != nil {
		r.trace()
		r.out.Known = &KnownSecrets{}
	}
	return result
}

// platformChange says how the cluster differs from the platform that a component was rendered for. It returns "" if
// there is no difference.
func (r *renderer) platformChange(c Component) string {
	if !c.IsChart() || r.Live == nil {
		return ""
	}
	defined := r.out.definitions()
	was := c.Memo.Platform.apis().With(defined).Answers(c.Memo.Asked)
	is := r.platform.apis().With(defined).Answers(c.Memo.Asked)
	var changes []string
	if c.Memo.Platform.Kubernetes != r.platform.Kubernetes {
		changes = append(changes, "Kubernetes is now at "+r.platform.Kubernetes)
	}
	if at := slices.IndexFunc(is, func(api string) bool { return !slices.Contains(was, api) }); at >= 0 {
		changes = append(changes, "the cluster now serves "+is[at])
	}
	if at := slices.IndexFunc(was, func(api string) bool { return !slices.Contains(is, api) }); at >= 0 {
		changes = append(changes, "the cluster no longer serves "+was[at])
	}
	return strings.Join(changes, " and ")
}

// comparison is a component as it renders on its recorded platform, and on the present platform.
type comparison struct {
	key           string
	before, after []*object.Object
}

// renderOnBoth renders a component on its recorded platform and on the present platform, and returns only the objects
// that differ. It caches them, as the same question is asked with each commit.
func (r *renderer) renderOnBoth(i int) (before, after []*object.Object, err error) {
	c := r.out.Components[i]
	name := r.out.Scope.Name + "/" + c.Name
	key := digest(c.Inputs, c.Memo.Platform, r.platform)
	cache := cmp.Or(r.Live.Refreshes, &sync.Map{})
	if last, found := cache.Load(name); found && last.(comparison).key == key {
		return last.(comparison).before, last.(comparison).after, nil
	}
	if before, err = r.renderMarkingRandom(i, c.Memo.Platform); err == nil {
		after, err = r.renderMarkingRandom(i, r.platform)
	}
	if err != nil {
		return nil, nil, r.out.report(err, r.harmlessText(err))
	}
	differing := comparison{key: key, before: without(before, after), after: without(after, before)}
	cache.Store(name, differing)
	return differing.before, differing.after, nil
}

// without returns the objects whose content is not among others.
func without(objects, others []*object.Object) []*object.Object {
	hashes := map[string]bool{}
	for _, o := range others {
		hashes[o.Hash] = true
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool { return hashes[o.Hash] })
}

// renderMarkingRandom renders a component twice, and returns its objects with a mark in place of each random value.
func (r *renderer) renderMarkingRandom(i int, on Platform) ([]*object.Object, error) {
	s, err := r.findSource(r.release.Spec.Components[i])
	if err != nil {
		return nil, err
	}
	r.filesRead = append(r.filesRead, s.files...)
	if r.overlay, err = kustomize.NewOverlay(r.out.Patches, r.out.Images); err != nil {
		return nil, err
	}
	defined := r.out.definitions()
	var twice [2][]*object.Object
	for n := range twice {
		d, err := r.draftWith(s, on, defined, chart.Chance{Seed: []byte("any"), Steady: n > 0})
		if err == nil {
			err = (&assembly{renderer: r, kinds: newKinds(r.Live, slices.Concat(defined, d.Memo.Defines))}).finish(d)
		}
		if err != nil {
			return nil, err
		}
		twice[n] = d.Objects
	}
	return markRandom(twice[0], twice[1])
}
