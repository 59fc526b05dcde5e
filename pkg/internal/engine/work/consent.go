package work

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// AwaitFreshBackup is called before each write that cannot be undone. Until it is done, the caller writes nothing, and the
// next pass takes the backup again.
func (r *Run) AwaitFreshBackup() step.Outcome {
	if r.Progress.UseBackup(r.Pass.Timer.Now()) {
		return step.Outcome{}
	}
	return step.Is(step.Working, "the hop has been delayed since its backup, so it takes another").Polled()
}

// AwaitConsent is called before objects are deleted. It waits for the approval of losses that the hop's gates did not see,
// and then for a fresh backup.
func (r *Run) AwaitConsent(losses []changeset.Loss) step.Outcome {
	outcome := r.Pass.Approvals().AwaitLosses(r.Hop, r.Progress.Unaccepted(losses))
	if !outcome.Done() {
		return outcome
	}
	r.Progress.Accept(losses)
	return r.AwaitFreshBackup()
}

// LossesBy returns the data that a patch of some live objects would take. Without a patch, it is their deletion that would.
func (p *Pass) LossesBy(ctx context.Context, patch *api.Patch, objects []*unstructured.Unstructured) ([]changeset.Loss, error) {
	if patch != nil {
		return p.lossesByPatch(ctx, patch, objects)
	}
	var losses []changeset.Loss
	for _, u := range objects {
		held, err := p.Holdings.Of(ctx, u)
		if err != nil {
			return nil, err
		}
		for _, data := range held.AtStake(object.IDOf(u)) {
			losses = append(losses, changeset.Loss{Data: data, Deleted: true})
		}
	}
	return losses, nil
}

// lossesByPatch returns the claims that a patch may delete: it sets the replicas of a StatefulSet whose retention policy
// deletes claims when it is scaled down.
func (p *Pass) lossesByPatch(ctx context.Context, patch *api.Patch, objects []*unstructured.Unstructured) ([]changeset.Loss, error) {
	var losses []changeset.Loss
	for _, u := range objects {
		if !object.DeletesClaimsWhen(u, "whenScaled") || !plan.Mentions(patch, "replicas") {
			continue
		}
		held, err := p.Holdings.Of(ctx, u)
		if err != nil {
			return nil, err
		}
		for _, claim := range held.Claims {
			losses = append(losses, changeset.Loss{Data: claim, Deleted: true})
		}
	}
	return losses, nil
}
