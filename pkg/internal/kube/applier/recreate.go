package applier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/holdings"
	"hopwise.dev/hopwise/pkg/internal/kube/stateful"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// immutableCause matches the API server's ways of saying that a field cannot change.
var immutableCause = regexp.MustCompile(`(?i)immutable|cannot change roleRef|may not change once set|may not be changed|` +
	`field cannot be (modified|cleared|set) once|` +
	`updates to \S+( spec for fields other than .*)? (are|is) forbidden|pod updates may not change fields`)

// immutableFields returns the fields that a refusal calls immutable.
func immutableFields(err error) []string {
	if errors.Is(err, errHeadless) {
		return []string{"spec.clusterIP (None)"}
	}
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	var names []string
	for _, cause := range status.Status().Details.Causes {
		if immutableCause.MatchString(afterValue(cause.Message)) {
			names = append(names, cause.Field)
		}
	}
	return slices.Compact(names)
}

// quotedValue matches the start of a cause that repeats the refused value. That value may hold any words.
var quotedValue = regexp.MustCompile(`(?s)^(Invalid|Unsupported|Duplicate) value: ("(\\.|[^"\\])*"|.*[}\]]): `)

func afterValue(message string) string {
	return quotedValue.ReplaceAllString(message, "")
}

// replaceable reports whether a refused write may delete its object and create it again. If so, it also returns the
// live object, unless that object has just been deleted. If not, it leaves in the write an error that says what to do.
func (a *Applier) replaceable(ctx context.Context, w *write) (current *unstructured.Unstructured, ok bool, err error) {
	names := immutableFields(w.Err)
	if len(names) == 0 {
		return nil, false, nil
	}
	if current, err = a.Observer.Read(ctx, w.Object.ID, w.Object.Version); err != nil {
		return nil, false, err
	}
	staysInCluster := current != nil && current.GetDeletionTimestamp() == nil
	if staysInCluster && !w.Object.ID.HoldsData() {
		if err := a.CheckHoldsNoData(ctx, current); err != nil {
			w.Err = fmt.Errorf("%s is immutable, and recreate never deletes data: %w", names[0], err)
			return nil, false, transientOnly(err)
		}
	}
	if w.IsRepair && staysInCluster && !w.Object.ID.HoldsData() {
		w.Err = fmt.Errorf("%s has another value than the release's, and is immutable; nothing is deleted without a commit\n"+
			"to have it created again: %s", names[0], w.Object.ID.Kubectl("delete"))
		return nil, false, nil
	}
	if current != nil && !w.Policy.MayRecreate(w.Object.ID, health.Finished(current) || current.GetDeletionTimestamp() != nil) {
		w.Err = immutableError(w.Object.ID, names[0])
		return nil, false, nil
	}
	// No object is deleted unless the server would accept its replacement.
	_, err = a.Client.Create(ctx, a.Marked(w.Object), dryCreate)
	if err != nil && !apierrors.IsAlreadyExists(err) && !isAlreadyAllocated(err) {
		w.Err = err
		return nil, false, nil
	}
	return current, true, nil
}

// CheckHoldsNoData returns an error if a live object cannot be deleted without data being lost.
func (a *Applier) CheckHoldsNoData(ctx context.Context, u *unstructured.Unstructured) error {
	id := object.IDOf(u)
	held, err := cmp.Or(a.Holdings, holdings.New(a.Observer)).Of(ctx, u)
	if err != nil || len(held.AtStake(id)) == 0 {
		return err
	}
	return problem.New(errors.New(held.Describe(id)),
		problem.Edit("undo the change, or give the new one another name; to lose the data, delete it by an action before its component"))
}

// isAlreadyAllocated reports whether a Service was refused because the old Service still has its address or port.
func isAlreadyAllocated(err error) bool {
	return apierrors.IsInvalid(err) && alreadyAllocated.MatchString(err.Error())
}

var alreadyAllocated = regexp.MustCompile(`provided (IP|port) is already allocated`)

func immutableError(id object.ID, field string) error {
	remedy := fmt.Sprintf("to delete it and create it again, add the rule {select: {kind: %s, name: %s}, recreate: true}",
		id.Kind, id.Name)
	if id.GroupKind() == object.StatefulSet {
		remedy += "; its claims stay, and so do its pods unless their selector, service or volumes change"
	}
	if id.HoldsData() {
		remedy = "recreate never deletes a " + id.Kind + ": undo the change, or give the new one another name"
	}
	return fmt.Errorf("%s is immutable\n%s", field, remedy)
}

// retry deals with each refusal that need not be final: it drops nulls, clears
// fields, or deletes the object and creates it again.
func (b *batch) retry(ctx context.Context, writes []*write) error {
	refused := slices.DeleteFunc(slices.Clone(writes), func(w *write) bool { return w.Err == nil })
	return parallel.Each(ctx, b.Client.Concurrency, refused, func(_ context.Context, w *write) error { // The runs outlive the call.
		for fields.DropNulls(w.desired, cluster.InvalidFields(w.Err)) {
			if err := b.write(ctx, []*write{w}); err != nil {
				return err
			}
		}
		if err := b.clearConflicts(ctx, w); err != nil {
			return err
		}
		current, ok, err := b.replaceable(ctx, w)
		if !ok {
			return err
		}
		return b.replace(ctx, w, current)
	})
}

// checkHeadless refuses a write that drops clusterIP: None. The server would accept the write, and leave the Service
// headless.
func (a *Applier) checkHeadless(ctx context.Context, w *write) error {
	content := w.desired.Object
	if w.Object.ID.GroupKind() != object.Service || object.Text(content, "spec", "clusterIP") != "" ||
		object.Text(content, "spec", "type") == "ExternalName" {
		return nil
	}
	item, err := a.Cache.Get(ctx, w.Object.ID, w.Object.Version)
	if addresses, _, _ := unstructured.NestedStringSlice(content, "spec", "clusterIPs"); item == nil || len(addresses) > 0 {
		return transientOnly(err)
	}
	if object.Text(item.Object, "spec", "clusterIP") == "None" && item.Owned.Has(item.Object, "/spec/clusterIP") {
		w.Err = errHeadless
	}
	return nil
}

var errHeadless = errors.New("a headless Service cannot be given an address")

// remove deletes an object that is to be created again. The claims of a StatefulSet stay. Its pods stay too, if the new
// StatefulSet can take them over.
func (b *batch) remove(ctx context.Context, current, next *unstructured.Unstructured) error {
	if stateful.KeepsPods(current, next) {
		return b.Client.Delete(ctx, current, metav1.DeletePropagationOrphan)
	}
	if safe, err := stateful.DetachClaims(ctx, b.Client, current); !safe {
		return cmp.Or(err, fmt.Errorf("%w: it %s", ErrRecreating, stateful.Detaching))
	}
	return b.Client.Delete(ctx, current, metav1.DeletePropagationBackground)
}

func (b *batch) replace(ctx context.Context, w *write, current *unstructured.Unstructured) error {
	w.Err = nil
	if current != nil {
		w.Err = b.remove(ctx, current, w.desired)
		if w.Err != nil {
			return nil
		}
	}
	w.desired = b.recreated(w, current)
	err := b.write(ctx, []*write{w})
	if current != nil && len(immutableFields(w.Err)) > 0 {
		w.Err = fmt.Errorf("%w: finalizers %v", ErrRecreating, current.GetFinalizers())
	}
	return err
}

// recreated returns the content of an object that is created again. It keeps the replicas that were left to others.
func (b *batch) recreated(w *write, current *unstructured.Unstructured) *unstructured.Unstructured {
	u := b.Marked(w.Object)
	othersSetReplicas := w.Scaled || slices.Contains(w.Ignore, rules.Replicas)
	if spec, ok := u.Object["spec"].(map[string]any); ok && current != nil && othersSetReplicas {
		if replicas, set := fields.At(current.Object, rules.Replicas); set {
			spec["replicas"] = replicas
		}
	}
	return u
}
