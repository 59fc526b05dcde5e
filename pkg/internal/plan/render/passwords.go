package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/drawn"
)

// keepPasswords gives a chart's random texts the values that they had before. It finds them by where they are in the
// earlier objects, and renders again with those in place of the new draws. So whatever the chart makes of a password, such
// as an address or a hash, follows.
func (a *assembly) keepPasswords(d *draft) error {
	isNeeded := a.Live != nil || a.Compared
	if !d.isRandom || !isNeeded || a.Steady || a.shadow != nil {
		return nil
	}
	var steady []*object.Object
	if again, err := a.redraft(d, chart.Chance{Steady: true}); err == nil && len(again.All()) == len(d.All()) {
		steady = again.All()
	}
	if a.Live == nil {
		d.Memo.Steady = steady
		return nil
	}
	finder, err := a.findEarlierDraws(d, steady)
	if err != nil {
		return err
	}
	if kept := finder.Kept(); len(kept) > 0 {
		chance := chart.Chance{Seed: a.chances[d.source.spec.Name].Seed, Kept: kept}
		a.chances[d.source.spec.Name] = chance
		again, err := a.redraft(d, chance)
		if err != nil {
			return err
		}
		d.Objects = again.Objects
		d.Hooks = again.Hooks
	}
	d.noteRandom(steady)
	if err := a.keepAlike(d, len(newPasswords(d, finder)) > 0); err != nil {
		return err
	}
	a.noteRedrawn(d, finder)
	return nil
}

// findEarlierDraws finds, for each draw of a chart, the text that stood in its place before.
func (a *assembly) findEarlierDraws(d *draft, steady []*object.Object) (*drawn.Finder, error) {
	earlier := map[object.ID]*object.Object{}
	for _, release := range slices.Backward(append(slices.Clip(a.Earlier), a.Installed)) {
		if release != nil {
			maps.Copy(earlier, byID(append(release.Hooks(), release.Objects()...)))
		}
	}
	objects := d.All()
	// A random name is there to make a new object, as one of these cannot be changed.
	isName := func(draw chart.Draw) bool {
		return slices.ContainsFunc(objects, func(o *object.Object) bool {
			mayBeImmutable := o.ID.Runs() || o.ID.GroupKind() == object.Secret || o.ID.Kind == "ConfigMap"
			return mayBeImmutable && secret.Mentions(o.ID.Name, draw.Text)
		})
	}
	finder := drawn.NewFinder(slices.DeleteFunc(slices.Clone(d.draws), isName))
	// A Secret comes first, as it is surest to hold the password itself.
	for _, secrets := range []bool{true, false} {
		for i, o := range objects {
			isFixed := steady != nil && steady[i].Hash == o.Hash
			if isFixed || (o.ID.GroupKind() == object.Secret) != secrets {
				continue
			}
			before, err := a.earlierObject(o.ID, earlier)
			if err != nil {
				return nil, err
			}
			was := valuesOf(before)
			is := valuesOf(o)
			for _, place := range slices.Sorted(maps.Keys(is)) {
				if !strings.Contains(place, "/metadata/") { // Such a value is there to restart pods, or to make a new name.
					finder.Compare(is[place], was[place])
				}
			}
		}
	}
	a.followRenames(d, finder)
	return finder, nil
}

// earlierObject returns an object as it was before, or nil. A Secret that no release has may have been kept in the cluster, with the
// data that it belongs to.
func (a *assembly) earlierObject(id object.ID, earlier map[object.ID]*object.Object) (*object.Object, error) {
	if earlier[id] != nil || id.GroupKind() != object.Secret || id.Name == "" || a.Live.Lookup == nil {
		return earlier[id], nil
	}
	live, err := a.find([4]string{"v1", id.Kind, id.Namespace, id.Name})
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read, and may hold a password to keep: %w", id, err)
	} else if len(live) == 0 {
		return nil, nil
	}
	return object.New(&unstructured.Unstructured{Object: live}, "")
}

// valuesOf returns an object's values as texts, by their places. The object may be nil.
func valuesOf(o *object.Object) map[string]string {
	values := map[string]string{}
	if o != nil {
		for place, value := range object.Leaves(secret.Readable(o)) {
			values[place] = fmt.Sprint(value)
		}
	}
	return values
}
