package rehearse

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// snapshot is an installation's inventory, with each live object. The live object is nil if it is missing.
type snapshot map[object.ID]objectSnapshot

type objectSnapshot struct {
	*record.Entry
	live *unstructured.Unstructured
}

func (r *Rehearsal) snapshot(ctx context.Context) (snapshot, error) {
	recorded, err := engine.ReadRecord(ctx, r.store, r.Entry.Name)
	if err != nil {
		return nil, err
	}
	entries := recorded.Inventory.Sorted()
	current, err := r.Client.ReadAll(ctx, record.Objects(entries))
	objects := snapshot{}
	for _, entry := range entries {
		objects[entry.Object.ID] = objectSnapshot{entry, current[entry.Object.ID]}
	}
	return objects, err
}

// compare notes how the result of an upgrade differs from a fresh install.
func compare(upgraded, fresh snapshot, result *Result) {
	for _, id := range slices.SortedFunc(maps.Keys(upgraded), object.ID.Compare) {
		got := upgraded[id]
		want := fresh[id]
		waits := rules.FateOf(got.Leaving()).Until != ""
		switch {
		case want.Entry == nil && (id.HoldsData() || got.KeptForData != "" || waits):
			result.Notes = append(result.Notes, fmt.Sprintf("kept %s: %s", id, got.Reason))
		case want.Entry == nil:
			result.Faults = append(result.Faults, fmt.Sprintf("leftover object: %s (%s)", id, got.Reason))
		case got.Finished, want.live == nil:
		case got.live == nil:
			result.Faults = append(result.Faults, fmt.Sprintf("missing object: %s", id))
		default:
			result.Faults = append(result.Faults, fieldFaults(got, want)...)
		}
	}
}

// fieldFaults compares the fields that Hopwise or its actions wrote, and names no values. Other managers' fields,
// ignored fields, and fields that a chart fills at random may differ.
func fieldFaults(got, want objectSnapshot) []string {
	for _, s := range []objectSnapshot{got, want} {
		fields.Drop(s.live, got.Ignore)
	}
	paths := slices.Concat(fields.Written(got.live, object.ActionManager), fields.Written(want.live, object.ActionManager))
	random := got.Object.Hash != want.Object.Hash
	for _, path := range slices.Concat(fields.Written(got.live, object.Manager), fields.Written(want.live, object.Manager)) {
		if !random || path.In(got.live.Object) == nil || path.In(want.live.Object) == nil {
			paths = append(paths, path)
		}
	}
	var faults []string
	for _, path := range paths {
		have := path.In(got.live.Object)
		wanted := path.In(want.live.Object)
		switch {
		case reflect.DeepEqual(have, wanted):
		case wanted == nil:
			faults = append(faults, fmt.Sprintf("leftover field: %s of %s", path, got.Object.ID))
		case have == nil:
			faults = append(faults, fmt.Sprintf("missing field: %s of %s", path, got.Object.ID))
		default:
			faults = append(faults, fmt.Sprintf("different field: %s of %s", path, got.Object.ID))
		}
	}
	slices.Sort(faults)
	return slices.Compact(faults)
}
