package work

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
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

// LossesBy returns the data that an action's or a hook's deletion of some live objects would take.
func (p *Pass) LossesBy(ctx context.Context, objects []*unstructured.Unstructured) ([]changeset.Loss, error) {
	var losses []changeset.Loss
	for _, u := range objects {
		held, err := p.Holdings.Of(ctx, u)
		if err != nil {
			return nil, err
		}
		for _, data := range held.AtStake(object.IDOf(u)) {
			losses = append(losses, changeset.Loss{Data: data, Holder: object.IDOf(u), Deleted: true, ByAction: true})
		}
	}
	return losses, nil
}
