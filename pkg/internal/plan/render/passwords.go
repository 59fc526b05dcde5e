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
	kept, err := a.earlierDraws(d, steady)
	if err != nil {
		return err
	}
	if len(kept) > 0 {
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
	return a.keepAlike(d)
}

// earlierDraws returns, for each draw of a chart, the text that stood in its place before.
func (a *assembly) earlierDraws(d *draft, steady []*object.Object) (map[string]string, error) {
	earlier := map[object.ID]*object.Object{}
	for _, release := range slices.Backward(append(slices.Clip(a.Earlier), a.Installed)) {
		if release != nil {
			maps.Copy(earlier, byID(append(release.Hooks(), release.Objects()...)))
		}
	}
	finder := drawn.NewFinder(d.draws)
	var changing []object.ID
	objects := d.All()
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
			if secrets {
				changing = append(changing, o.ID)
			}
		}
	}
	if a.Installed != nil {
		a.followRenames(d, changing, finder)
	}
	return finder.Kept(), nil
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

// followRenames looks for passwords among the values that the chart's Secrets have lost. One is taken if it alone has the
// same key, or it alone has left the same Secret and is as long.
func (a *assembly) followRenames(d *draft, secrets []object.ID, finder *drawn.Finder) {
	type value struct {
		secret      object.ID
		place, text string
	}
	now := byID(d.All())
	var lost []value
	for _, c := range a.Installed.Components {
		for _, o := range c.All() {
			if c.Name != d.source.spec.Name || o.ID.GroupKind() != object.Secret {
				continue
			}
			staying := valuesOf(now[o.ID])
			for place, text := range valuesOf(o) {
				if _, stays := staying[place]; !stays && strings.HasPrefix(place, "/data/") {
					lost = append(lost, value{o.ID, place, text})
				}
			}
		}
	}
	for _, id := range secrets {
		is := valuesOf(now[id])
		for _, place := range slices.Sorted(maps.Keys(is)) {
			fits := slices.DeleteFunc(slices.Clone(lost), func(v value) bool {
				return v.place != place && (v.secret != id || len(v.text) != len(is[place]))
			})
			if len(fits) == 1 && finder.Compare(is[place], fits[0].text) {
				lost = slices.DeleteFunc(lost, func(v value) bool { return v == fits[0] })
			}
		}
	}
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
