package applier

import (
	"context"
	"errors"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/object"
)

// DryRun asks the server what Apply would do. An object that would be recreated comes back as it is rendered.
func (a *Applier) DryRun(ctx context.Context, changes []Change) ([]Result, error) {
	writes, err := a.prepare(ctx, changes)
	if err != nil {
		return nil, err
	}
	err = cluster.Each(ctx, a.Client.Concurrency, largestFirst(writes), func(ctx context.Context, w *write) error {
		answer, err := a.Client.Patch(ctx, w.desired, types.ApplyPatchType, w.desired.Object, dryApply(true))
		if w.Err = err; err == nil {
			w.Answer = answer
			return nil
		}
		current, err := a.replaceable(ctx, w)
		if current != nil {
			w.Answer, w.Err = w.desired, nil
		}
		return err
	})
	results := make([]Result, len(writes))
	for i, w := range writes {
		results[i] = w.Result
	}
	return results, err
}

func dryApply(force bool) metav1.PatchOptions {
	return metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, Force: &force, FieldManager: object.Manager}
}

var conflictWith = regexp.MustCompile(`^conflict with "([^"]+)"`)

// Rival returns the field manager that has changed a field of o, and that field. Both are "" if the server names none.
func (a *Applier) Rival(ctx context.Context, change Change) (manager, field string) {
	writes, err := a.prepare(ctx, []Change{change})
	if err == nil {
		_, err = a.Client.Patch(ctx, writes[0].desired, types.ApplyPatchType, writes[0].desired.Object, dryApply(false))
	}
	var status apierrors.APIStatus
	if errors.As(err, &status) && status.Status().Details != nil {
		for _, cause := range status.Status().Details.Causes {
			if match := conflictWith.FindStringSubmatch(cause.Message); match != nil {
				return match[1], cause.Field
			}
		}
	}
	return "", ""
}
