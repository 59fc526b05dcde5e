package object

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// KeepsPods reports whether the object is a workload whose controller keeps pods running.
func (id ID) KeepsPods() bool { return id.Group == "apps" && id.Kind != "ControllerRevision" }

// HasPods reports whether the object is a pod, or is of a kind of Kubernetes that makes pods.
func (id ID) HasPods() bool { return id.KeepsPods() || id.Group == Job.Group || id.GroupKind() == Pod }

// PodTemplate returns the metadata and spec of the pods that an object stands for, not copied, or nil.
func PodTemplate(u *unstructured.Unstructured) map[string]any {
	id := IDOf(u)
	path := []string{"spec", "template"}
	switch {
	case !id.HasPods():
		return nil
	case id.GroupKind() == Pod:
		return u.Object
	case id.Kind == "CronJob":
		path = []string{"spec", "jobTemplate", "spec", "template"}
	}
	value, _, _ := unstructured.NestedFieldNoCopy(u.Object, path...)
	template, _ := value.(map[string]any)
	return template
}

// SameSpec reports whether two renderings of an object differ only in their metadata.
func SameSpec(a, b *Object) bool {
	spec := func(o *Object) string {
		content := o.Content().Object
		delete(content, "metadata")
		return DigestOf(content)
	}
	return a.Hash == b.Hash || spec(a) == spec(b)
}
