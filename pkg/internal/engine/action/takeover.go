package action

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/order"
)

// MayReplace refuses a hook if an object that belongs to someone else has the hook's name. A hook that Helm or Argo CD
// left behind may be replaced.
func MayReplace(installation string, inventory *record.Inventory, hook *object.Object, live metav1.Object) error {
	labels := live.GetLabels()
	annotations := live.GetAnnotations()
	owner := labels[object.InstallationLabel]
	entry := inventory.Get(hook.ID)
	const instance = "app.kubernetes.io/instance"
	own := hook.Content().GetLabels()[instance]
	wasHook := annotations[object.HelmHookAnnotation]+annotations[object.ArgoHookAnnotation] != ""
	mayBeSameInstance := own == "" || labels[instance] == "" || labels[instance] == own
	leftBehind := wasHook && mayBeSameInstance
	switch {
	case hook.ID.Shared(), entry != nil && entry.UID == live.GetUID():
		return nil
	case owner != "" && owner != installation:
		return fmt.Errorf("%s belongs to the installation %s, and a hook would replace it\n"+
			"give one of the two another name", hook.ID, owner)
	case owner != "", leftBehind, annotations[object.KeptAnnotation] == installation:
		return nil
	}
	return fmt.Errorf("%s exists, and belongs to someone else, and a hook would replace it\n"+
		"give the hook another name, or hand the object over: %s",
		hook.ID, hook.ID.Kubectl("label --overwrite", object.InstallationLabel+"="+installation))
}

// clearConflict deals with an earlier object that has the task's name. An object that holds data or only settings is
// changed in place, as pods may be using it: a new ServiceAccount would invalidate their tokens. Any other object is
// deleted and created again.
func (t task) clearConflict(ctx context.Context, s *record.Step, earlier *unstructured.Unstructured) (step.Outcome, error) {
	id := s.Targets[0].ID
	if !t.createdByAction(earlier) {
		if !t.isHook {
			return step.Outcome{}, fmt.Errorf("%s already exists, and may not be replaced\ndelete it", id)
		}
		if err := MayReplace(t.Pass.Name, t.Pass.Record.Inventory, t.object, earlier); err != nil {
			return step.Outcome{}, err
		}
	}
	holdsData, err := t.holdsData(ctx, earlier)
	if err != nil {
		return step.Outcome{}, err
	}
	changeInPlace := (holdsData && !id.Runs()) || (order.IsSetting(id) && earlier.GetDeletionTimestamp() == nil)
	if changeInPlace {
		if err := t.inherit(ctx, earlier); err != nil {
			return step.Outcome{}, err
		}
		if outcome, err := t.create(ctx, s); holdsData || !t.mustReplace(ctx, err) {
			return outcome, err
		}
	}
	outcome, err := t.discard(ctx, earlier)
	if !outcome.Done() || err != nil {
		return outcome, err
	}
	return t.create(ctx, s)
}

// mustReplace reports whether the server refuses a change in place, but would accept the object if it were created again.
func (t task) mustReplace(ctx context.Context, refusal error) bool {
	if !apierrors.IsInvalid(refusal) {
		return false
	}
	_, err := t.Pass.Client.Create(ctx, t.object.Content(),
		metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: object.ActionManager})
	return apierrors.IsAlreadyExists(err)
}

// inherit makes the hook own the fields of whoever installed the object, so that fields that the hook lacks are
// removed.
func (t task) inherit(ctx context.Context, earlier *unstructured.Unstructured) error {
	id := t.object.ID
	if t.createdByAction(earlier) || id.Shared() {
		return nil
	}
	unrecordedData := rules.IsData(earlier) && t.Pass.Record.Inventory.Get(id) == nil
	if unrecordedData || t.alsoOrdinary() {
		return nil
	}
	managed, err := fields.Inherit(earlier, nil, object.ActionManager)
	if err == nil {
		_, err = t.Pass.Client.SetManagedFields(ctx, earlier, managed)
	}
	return err
}

// alsoOrdinary reports whether the release also has the hook's object as an ordinary object.
func (t task) alsoOrdinary() bool {
	return t.Pass.Record.Inventory.Get(t.object.ID) != nil && plan.IDs(t.Hop.Release)[t.object.ID]
}

// leaveInventory takes an object that has become a hook out of the inventory, so that it is no longer repaired or
// pruned. The inventory is stored before the hook is written.
func (t task) leaveInventory(ctx context.Context) error {
	if !t.isHook || t.Pass.Record.Inventory.Get(t.object.ID) == nil || t.alsoOrdinary() {
		return nil
	}
	t.Pass.Record.Inventory.Forget(t.object.ID)
	return t.Pass.Save(ctx)
}
