package admit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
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
	if err := errors.Join(found.Reconciled, checkAdoptedVersion(found, facts)); err != nil {
		return Result{Refused: err, Checked: found.Release}
	}
	return Result{Adoption: &found.Adoption, Checked: found.Release}
}

// checkAdoptedVersion returns an error if what runs may not be the release that adopt names, or may have an
// owner elsewhere. An approval overrides the check.
func checkAdoptedVersion(found adopt.Found, facts Facts) error {
	at := found.Release.Scope.Version
	request := approval.Request{Name: approval.Adopt, Release: found.Release, Shown: []string{found.Differences, found.Maybe.String()}}
	if found.Strangers != "" {
		request.Shown = append(request.Shown, found.Strangers)
	}
	byCommand := slices.ContainsFunc(facts.Approvals.Grants, func(g approval.Grant) bool { return !g.InGit && g.Covers(request) })
	refusal := &problem.Problem{Approval: request.ID()}
	switch {
	case !found.Maybe.IsZero() && !byCommand:
		// Only an approval in the spec counts. An approval in git would stay there, just as adopt has stayed.
		refusal.Cause = fmt.Errorf("adopt says %s, but the objects that Hopwise wrote fit %s as well, "+
			"and the way there has a migration that may have run", at, found.Maybe)
		if found.Differences != "" {
			refusal.Cause = fmt.Errorf("%w\n%s", refusal.Cause, found.Differences)
		}
		refusal.Remedies = []problem.Remedy{request.Remedy(facts.Name, "set adopt to the version that runs; if that is "+at.String())}
	case found.Differences != "" && !facts.Approvals.Has(request):
		refusal.Cause = fmt.Errorf("adopt says %s, but that is not what runs:\n%s", at, found.Differences)
		refusal.Remedies = []problem.Remedy{
			problem.Edit("set adopt to the version that runs, with the values and images that it was installed with"),
			request.Remedy(facts.Name, "or, to give the objects what git says"),
		}
	case found.Strangers != "" && !facts.Approvals.Has(request):
		refusal.Remedies = []problem.Remedy{request.Remedy(facts.Name, "stop it where it runs, so that it deletes nothing; then")}
	default:
		return nil
	}
	if found.Strangers != "" {
		refusal.Cause = errors.Join(refusal.Cause, fmt.Errorf(
			"an old owner cannot be found in this cluster, so it may still undo an upgrade or delete the objects:\n%s", found.Strangers))
	}
	return refusal
}
