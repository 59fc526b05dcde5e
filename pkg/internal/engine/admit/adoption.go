package admit

import (
	"context"
	"errors"
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// adoption finds the product that the entry says is installed, and checks that it is at that version.
func (g *Gates) adoption(ctx context.Context, d *decide.Decision) (step.Outcome, error) {
	claim := adopt.Claim{View: &g.View, Desired: g.Desired}
	found, err := claim.Inspect(ctx)
	g.ruling.Checked = found.Release
	if err != nil {
		return step.Outcome{}, err
	}
	if len(found.Entries) == 0 {
		return step.Outcome{}, errNothingToDo
	}
	at := found.Release.Scope.Version
	id := at.String() + "/" + plan.ApproveAdoption
	var doubt error
	switch {
	case !found.Maybe.IsZero() && !plan.Approves(g.Spec.Approved, id): // An approval in git would stay there, as the adopt has.
		doubt = fmt.Errorf("adopt says %s, but the objects that Hopwise wrote fit %s as well, "+
			"and the way there has a migration that may have run\n"+
			"set adopt to the version that runs; if that is %[1]s: hopwise approve %[3]s %s", at, found.Maybe, g.Name, id)
	case found.Differences != "" && !g.Given(at, plan.ApproveAdoption):
		doubt = fmt.Errorf("adopt says %s, but that is not what runs:\n%s\n"+
			"set adopt to the version that runs, with the values and images that it was installed with\n"+
			"or, to give the objects what git says: hopwise approve %s %s", at, found.Differences, g.Name, id)
	}
	if doubt != nil {
		doubt = step.Approvable{ID: id, Err: doubt}
	}
	if err := errors.Join(found.Reconciled, doubt); err != nil {
		return step.Outcome{}, err
	}
	g.Record.Spend(id, g.Spec.Approved)
	d.Adoption = found.Adoption
	return step.Outcome{}, nil
}
