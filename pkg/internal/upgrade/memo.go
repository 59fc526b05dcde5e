package upgrade

import (
	"context"

	"hopwise.dev/hopwise/pkg/internal/applier"
	"hopwise.dev/hopwise/pkg/internal/expr"
	"hopwise.dev/hopwise/pkg/internal/health"
	"hopwise.dev/hopwise/pkg/internal/live"
	"hopwise.dev/hopwise/pkg/internal/object"
	"hopwise.dev/hopwise/pkg/internal/order"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/render"
	"hopwise.dev/hopwise/pkg/internal/rules"
	"hopwise.dev/hopwise/pkg/internal/state"
)

// memo keeps what one pass works out for the next, so that a pass costs little
// more than a look at the cache. It is for one release at a time.
type memo struct {
	release  *render.Release
	policies map[*object.Object]rules.Policy
	waves    map[string][]order.Wave
	seen     map[object.ID]sight
	// late has, by storage class, whether claims wait for their first consumer.
	late map[string]bool

	explained explanation
	hashes    map[string]bool

	hop   *state.Hop
	steps []plan.Step
}

// sight is what was made of one state of a live object.
type sight struct {
	item        *live.Item
	fingerprint string
	health      *health.Result
}

func (w *worker) memoFor(release *render.Release) *memo {
	if w.memo.release != release {
		w.memo = memo{release: release, policies: map[*object.Object]rules.Policy{}, waves: map[string][]order.Wave{}, seen: map[object.ID]sight{}, late: map[string]bool{}}
	}
	return &w.memo
}

// has reports whether the release has this very content.
func (m *memo) has(o *object.Object) bool {
	if m.hashes == nil {
		m.hashes = map[string]bool{}
		for _, own := range m.release.Objects() {
			m.hashes[own.Hash] = true
		}
	}
	return m.hashes[o.Hash]
}

// vars returns what a release's rules see.
func (w *worker) vars(release *render.Release) expr.Vars {
	hop := plan.Hop{Release: release}
	if under := w.file.Journal.Hop; under != nil {
		hop.From = under.From
	}
	return w.varsOf(hop)
}

func (w *worker) varsOf(hop plan.Hop) expr.Vars {
	vars := hop.Vars()
	vars.Now, vars.Cluster = w.engine.Now(), w.applier.Client
	return vars
}

func (w *worker) policy(ctx context.Context, release *render.Release, o *object.Object) (rules.Policy, error) {
	if len(release.Rules) == 0 {
		return rules.Policy{}, nil
	}
	if w.memo.release != release {
		return rules.For(ctx, release.Rules, o, w.vars(release))
	}
	policy, known := w.memo.policies[o]
	if !known {
		var err error
		if policy, err = rules.For(ctx, release.Rules, o, w.vars(release)); err != nil {
			return policy, err
		}
		w.memo.policies[o] = policy
	}
	return policy, nil
}

func (w *worker) changes(ctx context.Context, release *render.Release, objects []*object.Object) ([]applier.Change, error) {
	changes := make([]applier.Change, len(objects))
	for i, o := range objects {
		policy, err := w.policy(ctx, release, o)
		if err != nil {
			return nil, err
		}
		changes[i] = applier.Change{Object: o, Policy: policy}
	}
	return changes, nil
}

// release returns the one whose rules hold now.
func (w *worker) release() *render.Release {
	if w.file.Target != nil {
		return w.file.Target
	}
	return w.file.Installed
}
