package applier

import (
	"context"
	"errors"
	"regexp"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

var conflictWith = regexp.MustCompile(`^conflict with "([^"]+)"`)

// Rival returns the field manager that has changed a field of the change's object, and that field. Both are "" if the
// server reports no conflict.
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
