package admit

import (
	"context"
	"errors"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// modelCluster is what the gates can find in a world's cluster, apart from the product's own objects.
type modelCluster struct {
	// Refuses is set while a policy refuses every preflight.
	Refuses bool
	// JobRuns is set while a migration's Job does.
	JobRuns bool
	// BusMoved is set once the second product is at 2.0.0.
	BusMoved bool
	// Preinstalled is set while 1.0.0 runs, installed by someone else. Edited is set if it differs from the release.
	Preinstalled, Edited bool
}

var errPolicy = errors.New("a policy refuses it")

// clusterOf answers the gates from a world.
type clusterOf struct {
	world   *world
	desired decide.Desired
}

func (clusterOf) Served(context.Context) (*cluster.Served, error) {
	return &cluster.Served{Version: "v1.34.0"}, nil
}

func (c clusterOf) Installed(context.Context) (adopt.Found, error) {
	var found adopt.Found
	if !c.world.Cluster.Preinstalled {
		return found, nil
	}
	planner := c.desired.From(nil)
	found.Release = must(planner.Render(must(planner.Product()).Releases[0]))
	for _, o := range found.Release.Objects() {
		found.Entries = append(found.Entries, &record.Entry{Object: o, State: record.Adopting})
	}
	if c.world.Cluster.Edited {
		found.Differences = "the image of db"
	}
	return found, nil
}

func (c clusterOf) Stragglers(_ context.Context, _ plan.Hop, next version.Version) (step.Outcome, bool, error) {
	r := c.world.record
	at := r.VersionOf(r.Installed.Components[1].Objects[0].ID)
	behind := !at.Equal(r.Version())
	switch {
	case !next.IsZero() && plan.WithinLag(new(1), at, next):
	case c.world.Commit.Deferred && (behind || !next.IsZero()):
		return step.Is(step.Held, "the unit is deferred").For(step.AwaitsUnit), false, nil
	case behind:
		return step.Outcome{}, true, nil
	}
	return step.Outcome{}, false, nil
}

func (clusterOf) KeptData(context.Context, *render.Release) (map[object.ID]string, []string, error) {
	return nil, nil, nil
}

func (clusterOf) DroppedValues(plan.Hop) []reads.Path { return nil }

func (clusterOf) RenamedTooEarly(plan.Hop) []reads.Path { return nil }

func (clusterOf) Losses(context.Context, plan.Hop, []plan.Step) ([]changeset.Loss, error) {
	return nil, nil
}

func (c clusterOf) Preflight(context.Context, plan.Hop, []plan.Step, []api.Check) ([]string, error) {
	if c.world.Cluster.Refuses {
		return nil, errPolicy
	}
	return nil, nil
}
