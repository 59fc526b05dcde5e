package content

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Differences returns the paths at which two entries differ outside what is kept, in order.
func Differences(a, b *Entry, keep Keep) []string {
	if a.Digest == b.Digest {
		return nil
	}
	keep = keep.Between(a, b)
	return differingPaths("", a.Outside(keep), b.Outside(keep))
}

// KeptDifferences returns the kept paths at which an edit has changed an entry. An encrypted value hides the others at its
// path, so those do not count.
func KeptDifferences(before, after *Entry, keep Keep) []string {
	differing := differingPaths("", before.Outside(before.Encrypted), after.Outside(before.Encrypted))
	return slices.DeleteFunc(differing, func(path string) bool { return !keep.Has(path) })
}

// OwnDifferences returns the fields in which two entries differ that are no part of their content, other than the version.
func OwnDifferences(a, b *catalog.Entry) []string {
	own := func(entry *catalog.Entry) (fields map[string]any) {
		data, _ := json.Marshal(entry.Spec) // It was read from YAML.
		_ = json.Unmarshal(data, &fields)
		for _, name := range slices.Concat(NamedLists, otherContent) {
			delete(fields, name)
		}
		delete(fields, "version")
		return fields
	}
	return differingPaths("", own(a), own(b))
}

// Lacking is Differences, less the guards and the sealed items that only the later entry has.
func Lacking(early, later *Entry, keep Keep) []string {
	return slices.DeleteFunc(Differences(early, later, keep), func(path string) bool {
		list, name, _ := strings.Cut(path, ".")
		items, _ := early.fields[list].(map[string]any)
		return items[name] == nil && (slices.Contains(Guards, list) || slices.Contains(later.Sealed, path))
	})
}

// differingPaths returns the longest paths at which two maps differ. It does not look into lists.
func differingPaths(at string, a, b map[string]any) (paths []string) {
	both := maps.Collect(maps.All(a))
	maps.Copy(both, b)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		first, inFirst := a[key]
		second, inSecond := b[key]
		firstFields, firstIsMap := first.(map[string]any)
		secondFields, secondIsMap := second.(map[string]any)
		areMapsOrMissing := (firstIsMap || !inFirst) && (secondIsMap || !inSecond)
		switch {
		case inFirst == inSecond && reflect.DeepEqual(first, second):
		case areMapsOrMissing && len(firstFields)+len(secondFields) > 0:
			paths = append(paths, differingPaths(joined(at, key), firstFields, secondFields)...)
		default:
			paths = append(paths, joined(at, key))
		}
	}
	return paths
}
