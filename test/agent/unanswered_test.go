package agent

import (
	"fmt"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestAnAgentWithNoCommitDoesNotSayThatItHasAnsweredAnApproval(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "", h.ConfigMap("a", "2"))
	w.Want("shop: {version: 2.0.0, namespace: $NS}")
	w.Apply(0)
	w.Want("shop: {version: 1.0.0, namespace: $NS}")
	w.Apply(3, "1.0.0/downgrade")
	answered := w.Status("shop").ObservedGeneration
	w.Run("approve", "shop", "1.0.0/downgrade").Want(0)

	git := gitserver.New(t)
	git.Fail()
	w.Start("hopwise", "agent", "--repo", git.URL)
	w.Eventually(func() error {
		if s := w.Status("shop"); len(s.Given) == 0 {
			return fmt.Errorf("the approval is not in the record yet: %+v", s)
		}
		return nil
	})
	if s := w.Status("shop"); s.Phase != api.PhaseWaiting || s.ObservedGeneration != answered {
		t.Errorf("the status is %s for the generation %d, and was made for %d", s.Phase, s.ObservedGeneration, answered)
	}
}
