package applier

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// DryRun asks the server what Apply would do. An object that would be recreated comes back as it is rendered.
func (a *Applier) DryRun(ctx context.Context, changes []Change) ([]Result, error) {
	writes, err := a.prepare(ctx, changes)
	if err != nil {
		return nil, err
	}
	err = parallel.Each(ctx, a.Client.Concurrency, largestFirst(writes), a.dryRun)
	results := make([]Result, len(writes))
	for i, w := range writes {
		results[i] = w.Result
	}
	return results, err
}

// Validate is DryRun for a caller that needs no Answer.
func (a *Applier) Validate(ctx context.Context, changes []Change) ([]Result, error) {
	metadataOnly := *a
	metadataOnly.Client = a.Client.MetadataOnly()
	var all []Result
	for batch := range Batches(changes) {
		results, err := metadataOnly.DryRun(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			result.Answer = nil
			all = append(all, result)
		}
	}
	return all, nil
}

func (a *Applier) dryRun(ctx context.Context, w *write) error {
	for again := w.Err == nil; again; again = fields.DropNulls(w.desired, cluster.InvalidFields(w.Err)) {
		w.Answer, w.Err = a.Client.Patch(ctx, w.desired, types.ApplyPatchType, w.desired.Object, dryApply(true))
	}
	if _, err := a.findClears(ctx, w); err != nil || w.Err == nil {
		return err
	}
	current, ok, err := a.replaceable(ctx, w)
	if ok {
		w.Answer = w.desired
		w.Recreates = current != nil
		w.Err = nil
	}
	return err
}

// TryElsewhere has the server validate an object whose namespace does not exist yet, as if the object were created in
// the default namespace. It returns only what is wrong with the object itself: the policies of the default namespace,
// and the client's rights there, say nothing about the real namespace.
func (a *Applier) TryElsewhere(ctx context.Context, o *object.Object) error {
	u := a.Marked(o)
	if o.ID.Namespace != "" {
		u.SetNamespace(metav1.NamespaceDefault)
	}
	_, err := a.Client.Create(ctx, u, dryCreate)
	if len(cluster.InvalidFields(err)) == 0 || strings.Contains(err.Error(), "denied") || isAlreadyAllocated(err) {
		return nil
	}
	return err
}

var dryCreate = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: object.Manager}

func dryApply(force bool) metav1.PatchOptions {
	return metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, Force: &force, FieldManager: object.Manager}
}

// TryAnew has the server validate the object of a hook, which may replace an earlier object of the same name. Like
// TryElsewhere, it returns only what is wrong with the object itself.
func (a *Applier) TryAnew(ctx context.Context, o *object.Object) error {
	u := a.Marked(o)
	if o.ID.Runs() {
		u.SetName("hopwise-dry-run")
	}
	if u.GetName() == "" {
		u.SetName(u.GetGenerateName() + "dry-run")
	}
	_, err := a.Client.Patch(ctx, u, types.ApplyPatchType, u.Object, dryApply(true))
	switch {
	case cluster.Malformed(err), strings.Contains(fmt.Sprint(err), escalationMessage):
		return err
	case apierrors.IsInvalid(err), apierrors.IsNotFound(err): // Either may be due to an object that exists, or is still missing.
		return a.TryElsewhere(ctx, o)
	}
	return nil
}
