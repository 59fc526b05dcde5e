package health

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Unobserved reports whether u is being deleted, or its status describes an earlier generation. In both cases, nothing
// that the status says counts.
func Unobserved(u *unstructured.Unstructured) (Result, bool) {
	if u.GetDeletionTimestamp() != nil {
		return progressing("%s", Terminating(u)), true
	}
	if slices.ContainsFunc(observedGenerations(u), func(observed int64) bool { return observed < u.GetGeneration() }) {
		return progressing("its controller has not seen generation %d", u.GetGeneration()), true
	}
	return Result{}, false
}

// NamesGeneration reports whether u's status says which generation it describes.
func NamesGeneration(u *unstructured.Unstructured) bool {
	// A generation above the object's own is a hash, or was restored from a backup. It shows nothing.
	return slices.ContainsFunc(observedGenerations(u), func(observed int64) bool { return observed <= u.GetGeneration() })
}

// observedGenerations returns the generations that must be current for a status to count. Controllers leave the
// generation of a minor condition as it is until that condition changes, so among minor conditions only the newest
// generation counts.
func observedGenerations(u *unstructured.Unstructured) []int64 {
	status := statusOf(u)
	own := conditionsOf(status)
	var all []int64
	if top := generationOf(status); top != 0 {
		all = append(all, top)
	} else {
		all = append(all, newestGeneration(own))
	}
	for _, c := range own {
		if essential[c.kind] {
			all = append(all, c.generation)
		}
	}
	for _, p := range partsOf(u) {
		all = append(all, newestGeneration(p.conditions))
	}
	return slices.DeleteFunc(all, func(generation int64) bool { return generation == 0 })
}

func newestGeneration(conditions []condition) int64 {
	var newest int64
	for _, c := range conditions {
		newest = max(newest, c.generation)
	}
	return newest
}

// generationOf reads an observedGeneration, which some controllers write as a string. It returns zero if the field is
// missing.
func generationOf(fields map[string]any) int64 {
	if generation, err := strconv.ParseInt(object.Text(fields, "observedGeneration"), 10, 64); err == nil {
		return generation
	}
	return object.Number(fields, "observedGeneration")
}

func statusOf(u *unstructured.Unstructured) map[string]any {
	status, _ := u.Object["status"].(map[string]any)
	return status
}
