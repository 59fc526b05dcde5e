package gitops

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// NotStopped says why a reconciler may yet write or delete its objects. It is "" if the reconciler has stopped for good.
func (e Estate) NotStopped(r Reconciler) string {
	switch {
	case r.Active():
		return "would undo each upgrade"
	case r.GroupKind() == Application && application{r}.hasFinalizer():
		return "its finalizer deletes the objects, or runs their delete hooks, when the Application is deleted"
	case suspendIsUndone(r):
		return "Flux is going to undo its suspend, as that was set with kubectl's own field manager"
	}
	if parent := e.Parent(r); parent != nil && restarts(*parent, r) {
		return parent.String() + " would start it again"
	}
	return ""
}

// suspendIsUndone reports whether the Kustomization that applies a reconciler would remove its suspend.
func suspendIsUndone(r Reconciler) bool {
	_, hasParent := AppliedBy(r.Content)
	return hasParent && !optsOut(r.Content, reconcileKey) && fluxUndoes(r.Content, "spec", "suspend")
}

// restarts reports whether a parent would undo the stop of its child. It does not if the stop comes from its own files.
func restarts(parent, child Reconciler) bool {
	stop := []string{"spec", "suspend"}
	if child.GroupKind() == Application {
		stop = []string{"metadata", "annotations", skipAnnotation}
	}
	switch {
	case !parent.Active():
		return false
	case parent.GroupKind() == Kustomization:
		isInGit := slices.Contains(fields.Managers(child.Content, stop...), "kustomize-controller")
		return child.GroupKind() == Application && parent.Manages(child.Content) && !isInGit
	}
	return parent.GroupKind() != HelmRelease && !isSetByArgo(child.Content, stop...)
}

// Stop returns the commands that stop a reconciler for good, in order. They delete nothing, and neither does the
// reconciler afterwards.
func (e Estate) Stop(r Reconciler) []terminal.Command {
	var commands []terminal.Command
	for _, ancestor := range slices.Backward(e.toPause(r)) {
		if ancestor.GroupKind() == Application { // It keeps its settings, as it may have other children.
			commands = append(commands, ancestor.patch(map[string]any{
				"metadata": map[string]any{"annotations": map[string]any{skipAnnotation: "true"}},
			}))
		} else {
			commands = append(commands, ancestor.patch(ancestor.behaviour().stopPatch()))
		}
	}
	patch := r.behaviour().stopPatch()
	// A Kustomization keeps a field that its files do not set. If they do set it, the child must opt out.
	_, hasParent := AppliedBy(r.Content)
	if hasParent && (r.GroupKind() == Application || r.field("/spec/suspend") != nil) {
		_ = unstructured.SetNestedField(patch, disabled, "metadata", "annotations", reconcileKey) // These are maps.
	}
	return append(commands, r.patch(patch))
}

// toPause returns the active ancestors of a reconciler that are Argo CD's, nearest first. Such a parent has no way to leave
// one child alone.
func (e Estate) toPause(r Reconciler) Estate {
	return slices.DeleteFunc(e.Ancestors(r), func(ancestor Reconciler) bool {
		return ancestor.Group != Application.Group || !ancestor.Active()
	})
}

// isPaused reports whether a reconciler is an Application that Argo CD passes over, by a command of Stop.
func (r Reconciler) isPaused() bool {
	return r.GroupKind() == Application && application{r}.isSkipped() &&
		slices.Contains(fields.Managers(r.Content, "metadata", "annotations", skipAnnotation), lastingManager)
}

// Resume returns the command that undoes the pause of an ancestor. It is nil if the ancestor is not paused.
func (r Reconciler) Resume() terminal.Command {
	switch {
	case r.isPaused(): // Without a refresh it might sync an earlier commit.
		return r.Kubectl("annotate", "--overwrite", skipAnnotation+"-", "argocd.argoproj.io/refresh=hard")
	case r.GroupKind() == ApplicationSet && applicationSet{r}.resumePatch() != nil:
		return r.patch(applicationSet{r}.resumePatch())
	}
	return nil
}

func (r Reconciler) patch(patch map[string]any) terminal.Command {
	text, _ := json.Marshal(patch) // It has only maps and scalars.
	return r.Kubectl("patch", "--type", "merge", "-p", string(text), "--field-manager="+lastingManager)
}

// StillLists reports whether a reconciler's files still have an object, as far as its status tells.
func (r Reconciler) StillLists(id object.ID) bool {
	awaitsPrune := slices.ContainsFunc(object.Maps(r.Content.Object, "status", "resources"), func(item map[string]any) bool {
		return item["requiresPruning"] == true && item["kind"] == id.Kind && item["name"] == id.Name
	})
	inventory := r.Inventory()
	return inventory == nil || (slices.Contains(inventory, id) && !awaitsPrune)
}

// DeletesChildren reports whether a parent that is not active still deletes a child that has left its files.
func (r Reconciler) DeletesChildren() bool {
	return r.GroupKind() == ApplicationSet && applicationSet{r}.policy() == "create-delete"
}

// resourceSetLabel names the object by which the Flux Operator writes a reconciler.
const resourceSetLabel = "resourceset.fluxcd.controlplane.io/name"

// UnknownParent describes what writes a reconciler, if that is of no kind that Hopwise knows. Otherwise it returns "".
func (r Reconciler) UnknownParent() string {
	if name := r.Content.GetLabels()[resourceSetLabel]; name != "" {
		return "ResourceSet " + name
	}
	if owner := metav1.GetControllerOf(r.Content); owner != nil && owner.Kind != ApplicationSet.Kind {
		return owner.Kind + " " + owner.Name
	}
	return ""
}
