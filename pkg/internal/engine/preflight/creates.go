package preflight

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// dryRunCreates does a dry run of the create actions at the start of the hop, such as a backup. The answer for a later
// create action may depend on the steps before it.
func (h *HopCheck) dryRunCreates(ctx context.Context) error {
	var errs []error
	for _, s := range h.Steps {
		if s.Action.Approval != "" {
			continue
		} else if s.Action.Create == nil {
			break
		}
		objects, err := h.Release.File(ctx, s.Action, render.Moment{From: s.From})
		errs = append(errs, err)
		for _, o := range objects {
			errs = append(errs, h.dryRunCreate(ctx, o))
		}
	}
	return refusal(errs...)
}

func (h *HopCheck) dryRunCreate(ctx context.Context, o *object.Object) error {
	if policy, err := rules.For(ctx, h.Release.Rules, o, h.Vars); err != nil || policy.NoDryRun {
		return err
	}
	u := o.Content()
	if name := u.GetName(); name != "" {
		u.SetName("")
		u.SetGenerateName(name + "-")
	}
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict}
	_, err := h.Applier.Client.Create(ctx, u, options)
	if apierrors.IsNotFound(err) {
		err = fmt.Errorf("%w\ncreate that, or correct the file", err)
	}
	return explainFor(o, err)
}
