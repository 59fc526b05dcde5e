package fields

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// routineField matches the fields that kubectl writes for itself, and the fields by which a person steers Hopwise.
var routineField = regexp.MustCompile(`^f:(kubectl\.kubernetes\.io/|kubernetes\.io/change-cause|hopwise\.dev/)`)

// AddedByHand returns the fields that kubectl has put on an object, and that Hopwise does not set.
func AddedByHand(u *unstructured.Unstructured) []string {
	byHand := set{}
	ours := set{}
	for _, e := range entries(u) {
		if manager, _ := e["manager"].(string); e.ours() {
			ours = e.set()
		} else if strings.HasPrefix(manager, "kubectl") && e["subresource"] != "status" {
			merge(byHand, e.set())
		}
	}
	return added(byHand, ours, nil)
}

// added returns the paths that byHand has and ours lacks. It names a new item of a list as a whole, and otherwise names
// each field.
func added(byHand, ours set, above Path) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(byHand)) {
		path := append(slices.Clip(above), key)
		subtree := below(byHand, key)
		isLeafOrItem := len(subtree) == 0 || strings.HasPrefix(key, "k:")
		switch {
		case key == "." || routineField.MatchString(key):
		case ours[key] == nil && isLeafOrItem:
			paths = append(paths, path.String())
		default:
			paths = append(paths, added(subtree, below(ours, key), path)...)
		}
	}
	return paths
}
