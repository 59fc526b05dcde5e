package order

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Waves sorts objects. Each of Argo CD's sync waves is sorted by itself, and waits until the earlier sync waves are
// healthy.
func Waves(objects []*object.Object) ([]Wave, error) {
	numbers, err := syncWaves(objects)
	if len(numbers) == 0 || err != nil {
		waves, sortErr := sortWaves(objects)
		return waves, cmp.Or(err, sortErr)
	}
	groups := map[int][]*object.Object{}
	for _, o := range objects {
		groups[numbers[o.ID]] = append(groups[numbers[o.ID]], o)
	}
	var all []Wave
	var earlier []*object.Object
	for _, number := range slices.Sorted(maps.Keys(groups)) {
		waves, err := sortWaves(groups[number])
		if err != nil {
			return nil, err
		}
		waves[0].Needs = append(waves[0].Needs, earlier...)
		all = append(all, waves...)
		earlier = append(earlier, groups[number]...)
	}
	return all, nil
}

// UpToWave splits objects into those of the sync waves up to one, and those of the later waves.
func UpToWave(objects []*object.Object, wave int) (early, later []*object.Object, err error) {
	numbers, err := syncWaves(objects)
	for _, o := range objects {
		if numbers[o.ID] <= wave {
			early = append(early, o)
		} else {
			later = append(later, o)
		}
	}
	return early, later, err
}

// syncWaves returns the sync wave of each object, or nil if no object names a sync wave. A Namespace or CRD that names
// no sync wave is in the first wave. It is an error if an object is in an earlier wave than an object that it depends
// on.
func syncWaves(objects []*object.Object) (map[object.ID]int, error) {
	numbers := map[object.ID]int{}
	first := 0
	for _, o := range objects {
		if !bytes.Contains(o.JSON, []byte(object.WaveAnnotation)) {
			continue
		}
		if number, err := strconv.Atoi(o.Content().GetAnnotations()[object.WaveAnnotation]); err == nil {
			numbers[o.ID] = number
			first = min(first, number)
		}
	}
	if len(numbers) == 0 {
		return nil, nil
	}
	for _, o := range objects {
		if _, named := numbers[o.ID]; !named && tier(o.ID.GroupKind()) == namespacesAndCRDs {
			numbers[o.ID] = first
		} else if !named {
			numbers[o.ID] = 0
		}
	}
	for _, o := range objects {
		ids, err := DependsOn(o)
		for _, id := range ids {
			if number, here := numbers[id]; here && number > numbers[o.ID] {
				err = fmt.Errorf("%s: %s depends on %s, which is in a later sync wave\n"+
					"remove one of the two annotations", o.Source, o.ID, id)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return numbers, nil
}
