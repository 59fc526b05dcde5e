package render

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// random replaces a value that differs from one rendering to the next.
const random = "(random value)"

// markRandom compares two renderings. It returns the objects of the first, with a mark in place of each value that
// differs in the second. It leaves out the objects whose names are random.
func markRandom(first, second []*object.Object) ([]*object.Object, error) {
	var marked []*object.Object
	others := byID(second)
	for _, o := range first {
		other := others[o.ID]
		if other == nil {
			continue
		}
		if other.Hash != o.Hash {
			content := o.Content()
			markDifferent(content.Object, other.Content().Object)
			var err error
			if o, err = object.New(content, o.Source); err != nil {
				return nil, err
			}
		}
		marked = append(marked, o)
	}
	return marked, nil
}

func markDifferent(first, second any) any {
	a, _ := first.(map[string]any)
	if b, _ := second.(map[string]any); a != nil && b != nil {
		for key := range a {
			a[key] = markDifferent(a[key], b[key])
		}
		return a
	}
	x, _ := first.([]any)
	if y, _ := second.([]any); x != nil && len(x) == len(y) {
		for i := range x {
			x[i] = markDifferent(x[i], y[i])
		}
		return x
	}
	if reflect.DeepEqual(first, second) {
		return first
	}
	return random
}

func byID(objects []*object.Object) map[object.ID]*object.Object {
	index := make(map[object.ID]*object.Object, len(objects))
	for _, o := range objects {
		index[o.ID] = o
	}
	return index
}

// additions returns a component's objects, plus what after has and before lacks. It also describes the other
// differences, which must wait. An addition is a new object, or a new field, that runs no Job, restarts no pod and
// holds no random value.
func additions(release *Release, c Component, before, after []*object.Object) (objects []*object.Object, waiting []string) {
	objects = slices.Clone(c.Objects)
	was := byID(before)
	is := byID(after)
	has := byID(release.Objects())
	isNew := func(o *object.Object) bool { return was[o.ID] == nil && has[o.ID] == nil }
	// The new objects may need each other, so all wait if one must.
	mustWait := slices.ContainsFunc(after, func(o *object.Object) bool {
		return isNew(o) && (o.ID.Runs() || bytes.Contains(o.JSON, []byte(random)))
	})
	for _, o := range after {
		at := slices.IndexFunc(objects, func(own *object.Object) bool { return own.ID == o.ID })
		switch {
		case isNew(o) && mustWait:
			waiting = append(waiting, "add "+o.ID.String())
		case isNew(o):
			objects = append(objects, o)
		case at < 0:
		default:
			var differsOtherwise bool
			objects[at], differsOtherwise = addFields(objects[at], cmp.Or(was[o.ID], objects[at]), o)
			if differsOtherwise {
				waiting = append(waiting, "change "+o.ID.String())
			}
		}
	}
	for _, o := range c.Objects {
		if is[o.ID] == nil && was[o.ID] != nil {
			waiting = append(waiting, "delete "+o.ID.String())
		}
	}
	return objects, waiting
}

// addFields returns own, plus the fields that after has and before lacks. It also reports whether after differs from
// before in other ways.
func addFields(own, before, after *object.Object) (_ *object.Object, differsOtherwise bool) {
	if own.ID.Runs() || own.Version != after.Version {
		return own, true
	}
	content := own.Content()
	differsOtherwise = addMissing(content.Object, before.Content().Object, after.Content().Object)
	added, err := object.New(content, own.Source)
	if err != nil || added.Hash == own.Hash {
		return own, differsOtherwise || err != nil
	}
	return added, differsOtherwise
}

func addMissing(own, before, after map[string]any) (differsOtherwise bool) {
	for key := range before {
		_, stays := after[key]
		differsOtherwise = differsOtherwise || !stays
	}
	for key, is := range after {
		was, had := before[key]
		wasMap, _ := was.(map[string]any)
		isMap, _ := is.(map[string]any)
		ownMap, _ := own[key].(map[string]any)
		switch _, has := own[key]; {
		case reflect.DeepEqual(was, is), reflect.DeepEqual(own[key], is):
		case key == "template" || key == "selector": // A template restarts pods, and a selector picks them.
			differsOtherwise = true
		case wasMap != nil && isMap != nil && ownMap != nil:
			differsOtherwise = addMissing(ownMap, wasMap, isMap) || differsOtherwise
		case had || has || strings.Contains(fmt.Sprint(is), random):
			differsOtherwise = true
		default:
			own[key] = is
		}
	}
	return differsOtherwise
}
