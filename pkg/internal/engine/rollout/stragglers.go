package rollout

import (
	"context"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Stragglers checks the units that a catch-up would move. Given a next version, it checks only the units that a hop to
// that version would leave too far behind. It reports that a unit can start, or else why no unit can. It is done if
// there are no such units.
func Stragglers(
	ctx context.Context, pass *work.Pass, catchUp plan.Hop, next version.Version, read Reader,
) (all step.Outcome, startable bool, err error) {
	steps, err := catchUp.Steps(ctx)
	for _, s := range steps {
		outcome, startable, err := OfComponent(&work.Run{Pass: pass, Hop: catchUp}, s, next).stragglers(ctx, next, read)
		if startable || err != nil {
			return outcome, startable, err
		}
		all = all.And(outcome)
	}
	return all, false, err
}

func (r *Rollout) stragglers(ctx context.Context, next version.Version, read Reader) (outcome step.Outcome, startable bool, err error) {
	var reasons []string
	held := false
	for _, unit := range r.Units {
		status := api.UnitStatus{Name: unit.Name, State: string(Done), Version: unit.Version}
		if !unit.Current {
			status.State = string(Pending)
		}
		at := r.Run.Pass.Record.VersionOf(unit.ID)
		lag := r.Spec.MaxLag
		behind := !unit.Current && !unit.Stays && unit.MayLag
		// A unit that is up to date moves within the next hop, unless something holds it.
		nextLimitsLag := !next.IsZero() && lag != nil
		wouldLagTooFar := nextLimitsLag && unit.Current && at.Major() == next.Major() && !plan.WithinLag(lag, at, next)
		if (behind || wouldLagTooFar) && !held {
			state, why, err := r.StateOf(ctx, unit, read)
			if err != nil || (state == Pending && behind) {
				return outcome, err == nil, err
			}
			if state != Pending {
				held = state == Held
				outcome = outcome.And(why)
				reasons = append(reasons, why.Message)
				status.State = string(state)
				status.Message = why.Message
			}
		}
		outcome.Units = append(outcome.Units, status)
	}
	outcome.Message = strings.Join(reasons[:min(len(reasons), 5)], "\n")
	return outcome, false, nil
}
