package fields

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Leave changes desired so that applying it leaves the fields at the pointers as they are in live. A scalar value that
// another manager owns is left out. Any other field is given its live value, as the server would remove a field that
// only Hopwise owns.
func Leave(desired, live *unstructured.Unstructured, pointers []string) {
	for _, pointer := range pointers {
		value, _ := At(live.Object, pointer)
		if isScalar(value) && ownedByOthers(live, pointer) {
			value = nil
		}
		replace(desired.Object, split(pointer), value)
	}
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

func ownedByOthers(live *unstructured.Unstructured, pointer string) bool {
	return slices.ContainsFunc(entries(live), func(e entry) bool {
		return !e.ours() && owns(e.set(), live.Object, split(pointer))
	})
}

// Drop removes the fields at the pointers.
func Drop(u *unstructured.Unstructured, pointers []string) {
	for _, pointer := range pointers {
		replace(u.Object, split(pointer), nil)
	}
}
