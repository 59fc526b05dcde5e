package seen

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// AwaitEarlierStops keeps an upgrade from changing a resource whose operator was never seen to take an earlier stop. So
// it makes no difference whether one commit asks for both versions, or a later commit for the second.
func AwaitEarlierStops(ctx context.Context, run *work.Run) (step.Outcome, error) {
	p := run.Pass
	if run.Hop.Kind != plan.Upgrade || p.Settle() == 0 {
		return step.Outcome{}, nil
	}
	var silent []object.ID
	for _, silence := range p.Record.Journal.Silences {
		mayMissAStop := silence.Since.Compare(run.Hop.From) < 0 && !p.AllowsHopFrom(silence.Since)
		if !mayMissAStop || !changesAgain(run.Hop.Release, silence.ID, contentIn(run.Hop.Previous, silence.ID)) {
			continue
		}
		ended, err := followUp(ctx, run, silence)
		if err != nil {
			return step.Outcome{}, err
		}
		if ended {
			p.Record.ForgetSilence(silence.ID)
		} else {
			silent = append(silent, silence.ID)
		}
	}
	if len(silent) == 0 {
		return step.Outcome{}, nil
	}
	if p.Offline {
		return step.Is(step.Held, "no controller has reacted to an earlier hop; this one goes on once git can be read").For(step.AwaitsCommit), nil
	}
	names := object.Some(silent, 10)
	request := approval.Request{Name: approval.Unconfirmed, Release: run.Hop.Release, Shown: []string{names}}
	outcome := p.Approvals().Await(request, fmt.Sprintf(
		"no controller was seen to finish the last change of %s, and %s changes it again, so its operator might skip a stop\n%s",
		names, run.Hop.To, remedyFor(silent[0].Kind)))
	if !outcome.Done() {
		return outcome.WakeBy(p.Timer.Now().Add(p.Settle())), nil
	}
	for _, id := range silent {
		p.Record.ForgetSilence(id)
	}
	return outcome, nil
}

// followUp notes a controller that has reacted by now. It reports whether that controller has also finished, or the
// resource is gone.
func followUp(ctx context.Context, run *work.Run, silence record.Silence) (ended bool, err error) {
	u, err := run.Pass.Observer.Read(ctx, silence.ID, silence.APIVersion)
	if u == nil || err != nil {
		return err == nil, err
	}
	survey, err := run.Pass.Survey(ctx, workload.Scope([]object.ID{silence.ID}))
	if err != nil {
		return false, err
	}
	policy, result, err := atStart(run).Judge(ctx, u)
	if err != nil {
		return false, err
	}
	workloads := survey.Digest(u.GetUID())
	workloadsReacted := workloads != "" && workloads != silence.Baseline.Workloads
	if workloadsReacted || silence.Baseline.StatusReacted(u) {
		run.Pass.Record.NoteLateReaction(silence.ID)
	} else if !silence.Reacted && policy.Evidence(ctx, u) == rules.NoEvidence {
		return false, nil
	}
	_, rollsOut := survey.Unfinished(workload.OwnerOf(u))
	return !rollsOut && (result.State == health.Healthy || result.State == health.Unknown), nil
}

// atStart returns a run that judges by the hop's rules, but with the version and the values that the hop starts from.
func atStart(run *work.Run) *work.Run {
	release := *run.Hop.Previous
	release.Rules = run.Hop.Release.Rules
	return &work.Run{Pass: run.Pass, Hop: plan.Hop{From: run.Hop.From, To: run.Hop.From, Release: &release}}
}

// contentIn returns a release's object with an ID, or nil.
func contentIn(release *render.Release, id object.ID) *object.Object {
	for _, c := range release.Components {
		if at := slices.IndexFunc(c.Objects, func(o *object.Object) bool { return o.ID == id }); at >= 0 {
			return c.Objects[at]
		}
	}
	return nil
}
