package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// UnusedValues returns the values of the entry that the release before the hop reads, and the hop's release does not.
func (h Hop) UnusedValues() []reads.Path {
	if h.Previous == nil || h.Release == nil || h.Kind == Uninstall {
		return nil
	}
	unreadBefore := sets.New(reads.Names(h.Previous.Unread)...)
	return slices.DeleteFunc(slices.Clone(h.Release.Unread), func(leaf reads.Path) bool {
		return leaf.In(h.Previous.Scope.Values) == nil || unreadBefore.Has(leaf.String())
	})
}

// DroppedValues returns the values of the entry that had an effect before a hop, and have none after it. Each is a whole
// top-level key, or a secret that no other key has taken over. Hopwise renders without them to be sure, where the catalog has
// the release.
func (p *Planner) DroppedValues(h Hop) []reads.Path {
	var dropped []reads.Path
	for _, leaf := range h.UnusedValues() {
		if slices.Contains(h.Release.Ignored, leaf[0]) {
			dropped = append(dropped, leaf[:1])
		} else if h.dropsSecret(leaf) {
			dropped = append(dropped, leaf)
		}
	}
	dropped = slices.CompactFunc(dropped, slices.Equal)
	if len(dropped) > 0 && p.Live != nil && p.hasEffect(h.Release, dropped) { // A template reads one by a name that it works out.
		dropped = slices.DeleteFunc(dropped, func(path reads.Path) bool { return p.hasEffect(h.Release, []reads.Path{path}) })
	}
	// At the same version, the catalog has only the new files. A record of Hopwise 0.2.0 has nothing better.
	knowsOldFiles := !h.From.Equal(h.To) || h.Previous.Sources == nil
	usedBySteps := slices.ContainsFunc(dropped, func(path reads.Path) bool {
		return Mentions([]any{h.Previous.Actions, h.Previous.Jobs, h.Previous.Checks, h.Previous.Rules}, "alues."+path[0])
	})
	if len(dropped) == 0 || (knowsOldFiles && !usedBySteps && !p.hasEffect(h.Previous, dropped)) {
		return nil
	}
	return dropped
}

// dropsSecret reports whether an unused value was secret, or filled a Secret, and is under no key that is still read.
func (h Hop) dropsSecret(leaf reads.Path) bool {
	text := fmt.Sprint(leaf.In(h.Previous.Scope.Values))
	if render.Hide(text, h.Previous) == text {
		return false
	}
	values := h.Release.Scope.Values
	return !slices.ContainsFunc(reads.Leaves(values), func(other reads.Path) bool {
		isUnread := slices.ContainsFunc(h.Release.Unread, func(unread reads.Path) bool { return slices.Equal(unread, other) })
		return fmt.Sprint(other.In(values)) == text && !isUnread
	})
}

// valuesWarnings names the values that the hops of a path no longer read.
func (p *Planner) valuesWarnings(hops []Hop) (warnings []string) {
	for _, hop := range hops {
		if unused := hop.UnusedValues(); len(unused) > 0 && p.Live != nil {
			text := fmt.Sprintf("%s no longer reads these values of the entry: %s", hop.To, terminal.Some(reads.Names(unused), 8))
			if len(p.DroppedValues(hop)) > 0 {
				text += fmt.Sprintf("; that needs the approval %s", hop.Request(approval.Values).ID())
			}
			warnings = append(warnings, text)
		}
	}
	return warnings
}

// hasEffect reports whether a release renders differently without some values, or whether that cannot be told.
func (p *Planner) hasEffect(rendered *render.Release, paths []reads.Path) bool {
	product, _ := p.Product()
	if product == nil || product.Release(rendered.Scope.Version) == nil {
		return true
	}
	release := product.Release(rendered.Scope.Version)
	in := p.input(release)
	in.Steady = true
	in.Earlier = nil
	in.Unchecked = true
	if rendered == p.Installed && p.Live == nil {
		in.Installed = nil // So it was rendered, and the cache has it.
	}
	output := func(values api.Values) string {
		in.Values = values
		again, err := render.Render(p.Context, in)
		if err != nil {
			return ""
		}
		return Digest(append(again.Objects(), again.Hooks()...))
	}
	others := catalog.MergeAsHelm(rendered.Scope.Values)
	for _, path := range paths {
		unstructured.RemoveNestedField(others, path...)
	}
	others = catalog.MergeValues(release.Spec.Values, others)
	with := output(rendered.Scope.Values)
	return with == "" || with != output(others)
}
