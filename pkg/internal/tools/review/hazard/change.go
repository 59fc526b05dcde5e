package hazard

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Of returns the hazards of a change that do not depend on any rule. For a new object, before is nil.
func Of(before, after *unstructured.Unstructured) []Hazard {
	id := object.IDOf(after)
	switch {
	case id.Group == "rbac.authorization.k8s.io":
		return widened(before, after)
	case before == nil:
		return nil
	case id.GroupKind() == object.CRD:
		return narrowed(id, before.Object, after.Object)
	case Workload(id):
		return restarts(id, before.Object, after.Object)
	}
	return nil
}

func restarts(id object.ID, before, after map[string]any) []Hazard {
	if reflect.DeepEqual(at(before, "/spec/template"), at(after, "/spec/template")) ||
		at(after, "/spec/updateStrategy/type") == "OnDelete" {
		return nil
	}
	was := images(before)
	fresh := slices.DeleteFunc(images(after), func(image string) bool { return slices.Contains(was, image) })
	return []Hazard{restart(id, Some(fresh, ", "))}
}

// Restarted returns the hazard of a workload whose pod template changes in a way that no diff shows.
func Restarted(workload *unstructured.Unstructured) []Hazard {
	if at(workload.Object, "/spec/updateStrategy/type") == "OnDelete" {
		return nil
	}
	return []Hazard{restart(object.IDOf(workload), "")}
}

func restart(id object.ID, images string) Hazard {
	h := Warning(Restart, "%s restarts its pods", id).About(Restarts, id, images)
	if images != "" {
		h.Message += ", with " + images
	}
	return h
}

// Workload reports whether an object is of a kind that keeps pods running.
func Workload(id object.ID) bool {
	return id.Group == "apps" && slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, id.Kind)
}

func images(workload map[string]any) []string {
	var all []string
	for _, list := range []string{"containers", "initContainers"} {
		for _, container := range object.Maps(workload, "spec", "template", "spec", list) {
			if image := object.Text(container, "image"); image != "" && !slices.Contains(all, image) {
				all = append(all, image)
			}
		}
	}
	return all
}

func at(content map[string]any, pointer string) any {
	value, _ := fields.At(content, pointer)
	return value
}
