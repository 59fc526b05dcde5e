package admit

import (
	"context"
	"errors"
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// adoptionGate finds the product that the entry says is installed, and checks that it is at that version.
func adoptionGate(ctx context.Context, facts Facts, _ decide.Decision) Result {
	found, err := facts.Cluster.Installed(ctx)
	if err != nil {
		return Result{Refused: err, Checked: found.Release}
	}
	if len(found.Entries) == 0 {
		return Result{NothingToDo: true, Checked: found.Release}
	}
	id := found.Release.Scope.Version.String() + "/" + plan.ApproveAdoption
	if err := errors.Join(found.Reconciled, checkAdoptedVersion(found, facts, id)); err != nil {
		return Result{Refused: err, Checked: found.Release}
	}
	return Result{Adoption: &found.Adoption, Spends: id, Checked: found.Release}
}

// checkAdoptedVersion returns an error if what runs may not be the release that adopt names. The approval with this ID
// overrides the check.
func checkAdoptedVersion(found adopt.Found, facts Facts, id string) error {
	at := found.Release.Scope.Version
	approve := problem.Approve(facts.Name, id)
	refusal := &problem.Problem{Approval: id}
	switch {
	case !found.Maybe.IsZero() && !plan.Approves(facts.ApprovedInSpec, id):
		// Only an approval in the spec counts. An approval in git would stay there, just as adopt has stayed.
		refusal.Cause = fmt.Errorf("adopt says %s, but the objects that Hopwise wrote fit %s as well, "+
			"and the way there has a migration that may have run", at, found.Maybe)
		refusal.Remedies = []problem.Remedy{problem.Run("set adopt to the version that runs; if that is "+at.String(), approve)}
	case found.Differences != "" && !facts.Approvals.Has(at, plan.ApproveAdoption):
		refusal.Cause = fmt.Errorf("adopt says %s, but that is not what runs:\n%s", at, found.Differences)
		refusal.Remedies = []problem.Remedy{
			problem.Edit("set adopt to the version that runs, with the values and images that it was installed with"),
			problem.Run("or, to give the objects what git says", approve),
		}
	default:
		return nil
	}
	return refusal
}
