package workload

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Owner is what a survey needs to know of a custom resource.
type Owner struct {
	UID types.UID
	// Image is the image that the resource's spec names, if it does so in a usual field.
	Image string
}

// OwnerOf returns a custom resource as an owner.
func OwnerOf(u *unstructured.Unstructured) Owner {
	return Owner{u.GetUID(), cmp.Or(object.Text(u.Object, "spec", "imageName"), object.Text(u.Object, "spec", "image"))}
}

// Unfinished returns a custom resource's first workload that is rolling out, is down, has a pod that is stopping, or
// still has another tag of the resource's image.
func (s *Survey) Unfinished(owner Owner) (Workload, bool) {
	controlled := s.controlled[owner.UID]
	wanted := owner.Image
	// Once one workload has the image, the other workloads may be meant to have another image, such as a backup
	// agent's.
	anyHasImage := slices.ContainsFunc(controlled, func(w Workload) bool { return w.ID.GroupKind() != object.Pod && w.has(wanted) })
	for _, w := range controlled {
		switch stopping := s.Pods.Stopping(w.ID, time.Time{}); {
		case stopping != "" && w.ID.GroupKind() == object.Pod:
			w.Trouble = "is still stopping"
		case w.Trouble != "":
		case w.Outdated:
			w.Trouble = "has pods of an earlier template, which its operator has yet to replace"
		case stopping != "":
			w.Trouble = "has the old pod " + stopping + ", which is still stopping"
		case !anyHasImage && !w.has(wanted) && w.hasOtherTag(wanted):
			w.Trouble = "does not have the image " + wanted + " yet"
		default:
			continue
		}
		return w, true
	}
	return Workload{}, false
}

// Judge combines a custom resource's own health with the state of its workloads. It returns the resource's own health
// if that is progressing or failed. Otherwise an unfinished workload makes the resource progressing, and finished
// workloads make a resource of unknown health healthy.
func (s *Survey) Judge(owner *unstructured.Unstructured, own health.Result) health.Result {
	w, found := s.Unfinished(OwnerOf(owner))
	switch {
	case own.State == health.Progressing, own.State == health.Failed:
		return own
	case found:
		return health.Result{State: health.Progressing, Message: "its " + w.ID.String() + " " + w.Trouble, By: "its workloads"}
	case own.State == health.Unknown && len(s.controlled[owner.GetUID()]) > 0:
		return health.Result{By: "its workloads"}
	}
	return own
}

// has reports whether a container has an image, perhaps pinned to a digest on admission.
func (w Workload) has(image string) bool {
	return slices.ContainsFunc(w.Images, func(own string) bool { return own == image || strings.HasPrefix(own, image+"@") })
}

func (w Workload) hasOtherTag(image string) bool {
	name, tagged := untagged(image)
	return tagged && slices.ContainsFunc(w.Images, func(own string) bool {
		ownName, ownTagged := untagged(own)
		return ownTagged && ownName == name
	})
}

// untagged returns an image's name, and whether it had a tag.
func untagged(image string) (name string, tagged bool) {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon], true
	}
	return image, false
}

// StoppingPods names a workload of a custom resource that has pods to stop, or pods that are stopping.
func (s *Survey) StoppingPods(owner types.UID) (object.ID, bool) {
	for _, w := range s.controlled[owner] {
		if w.HasPodsToStop || s.Pods.Stopping(w.ID, time.Time{}) != "" {
			return w.ID, true
		}
	}
	return object.ID{}, false
}

// IDs returns the names of a custom resource's workloads.
func (s *Survey) IDs(owner types.UID) []object.ID {
	var ids []object.ID
	for _, w := range s.controlled[owner] {
		ids = append(ids, w.ID)
	}
	return ids
}

// PodLeftBy returns the name of a pod that still runs for one of the workloads of a deleted owner, or "". A workload
// that still exists without that owner belongs to someone else by now.
func (s *Survey) PodLeftBy(owner types.UID, workloads []object.ID) string {
	owned := s.IDs(owner)
	for _, id := range workloads {
		stillExists := s.exists[id] || id.GroupKind() == object.Pod
		for _, pod := range s.Pods[id] {
			if pod.Stopping || !stillExists || slices.Contains(owned, id) {
				return pod.Name
			}
		}
	}
	return ""
}
