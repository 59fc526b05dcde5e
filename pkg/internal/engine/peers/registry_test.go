package peers

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

func TestOnlyOneClaimOfAMomentHolds(t *testing.T) {
	b := NewRegistry(t.Context(), "state", time.Now, nil)
	b.Join("a", record.Position{})
	b.Join("b", record.Position{})
	a := b.Others("a", &decide.Wanted{}).Snapshot(t.Context())
	other := b.Others("b", &decide.Wanted{}).Snapshot(t.Context())
	woken := false
	b.Notify("b", b.Moves(), func() { woken = true })
	moving := record.Position{Target: &render.Release{}, Kind: plan.Install}
	first := a.Claim(moving)
	second := other.Claim(moving)
	if !first || second || !woken {
		t.Errorf("the claims gave %t and %t, and the one that waits was woken: %t", first, second, woken)
	}
}

func TestPlanningHoldsUpNobodyElse(t *testing.T) {
	repository := catalog.Open(fstest.MapFS{"clusters/prod.yaml": {Data: []byte("products: {slow: {version: 1.0.0}, quick: {version: 1.0.0}}")}})
	cluster, err := repository.Cluster("prod")
	if err != nil {
		t.Fatal(err)
	}
	var late atomic.Bool
	now := func() time.Time { return time.Unix(0, 0).Add(map[bool]time.Duration{true: planTimeout}[late.Load()]) }
	planned := errors.New("planned")
	wanted := &decide.Wanted{Repository: repository, Cluster: cluster}
	b := NewRegistry(t.Context(), "state", now, func(_ context.Context, _ *decide.Wanted, entry *catalog.Entry) (plan.Planner, error) {
		if entry.Name == "slow" {
			<-t.Context().Done()
		}
		return plan.Planner{}, planned
	})
	b.Join("slow", record.Position{})
	b.Join("quick", record.Position{})
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := b.Own(ended, "slow", wanted); err == nil {
		t.Fatal("the slow plan was ready")
	}
	if own, err := b.Own(t.Context(), "quick", wanted); err != nil || !errors.Is(own.Err, planned) {
		t.Fatalf("got %v and %v", own, err)
	}
	late.Store(true)
	if sure, maybe := b.Others("quick", wanted).Snapshot(t.Context()).NewOwner(object.ID{Name: "x"}); sure != "" || maybe != "slow" {
		t.Errorf("the new owner is %q, or maybe %q", sure, maybe)
	}
}
