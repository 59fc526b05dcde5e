package status

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

func TestBuild(t *testing.T) {
	one := version.MustParse("1.0.0")
	two := version.MustParse("2.0.0")
	now := time.Unix(1000, 0)
	r := record.New()
	r.Begin(plan.Hop{Kind: plan.Upgrade, From: one, To: two, Release: &render.Release{}}, record.Origin{Now: now})
	key := plan.Key{Kind: plan.RolloutStep, Name: "pools"}
	r.Journal.Hop.Begin(key, now).Finish()
	r.Journal.Hop.Begin(key.For(object.ID{Kind: "Pod", Name: "a"}), now).Finish()
	c := Context{
		Stored: &api.Installation{Status: api.InstallationStatus{HopsDone: 1}}, Record: r, Wanted: &decide.Wanted{Commit: "abc"},
		Warnings: Warnings{AboutGit: "it is down"}, Now: now,
		Hide: strings.NewReplacer("hunter2", "***").Replace,
	}
	for state, want := range map[step.State]struct {
		phase              api.Phase
		message, condition string
	}{
		step.Working: {api.PhaseUpgrading, "hop 2 of 2, to 2.0.0: ***", "Reconciling"},
		step.Held:    {api.PhaseWaiting, "hop 2 of 2, to 2.0.0: ***", "Reconciling"},
		step.Failed:  {api.PhaseFailed, "hop 2 of 2, to 2.0.0: ***", "Stalled"},
		step.Blocked: {api.PhaseBlocked, "***", "Stalled"},
	} {
		passState := Of(step.Is(state, "hunter2"))
		passState.Warnings = []string{"hunter2 again"}
		s := Build(c, passState)
		if s.Phase != want.phase || s.Message != want.message || !meta.IsStatusConditionTrue(s.Conditions, want.condition) {
			t.Errorf("got %+v, want %+v", s, want)
		}
		if got := fmt.Sprint(s.Commit, s.Path, s.Steps, s.Warnings); got != "abc[2.0.0] [rollout of pools] [*** again git: it is down]" {
			t.Errorf("got %s", got)
		}
	}
}
