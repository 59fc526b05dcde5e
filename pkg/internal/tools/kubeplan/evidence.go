package kubeplan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/builtin"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// evidence is what rendering has shown. That takes time, so it is gathered only for an order that has been found.
type evidence struct {
	planner plan.Planner
	// clusters has the cluster as it is on each rung.
	clusters []*catalog.Cluster
	cache    *offline.Cache
	// rendered has the verdict of rendering alone, for the spots that have been rendered.
	rendered map[spot]plan.Verdict
	// refused says why an agent would not take a hop. It has "" for a hop that it would.
	refused map[hop]string
}

func (e *evidence) plannerOn(rung int) plan.Planner {
	planner := e.planner
	planner.Cluster = e.clusters[rung]
	return planner
}

// judge renders a release for a rung, once, and returns what is then known of its support.
func (c *climber) judge(at spot) plan.Support {
	support := &c.support[at.rung][at.release]
	if c.rendered[at] == "" {
		shown := c.render(at)
		c.rendered[at] = shown.Verdict
		if shown.Verdict == plan.Unsupported || (shown.Verdict == plan.Unknown && support.Verdict == plan.Supported) {
			*support = shown
		}
	}
	return *support
}

// render returns what rendering alone shows of a release on a rung.
func (c *climber) render(at spot) plan.Support {
	release := c.releases[at.release]
	kubernetes := c.rungs[at.rung]
	rendered, err := c.cache.RenderInCluster(c.plannerOn(at.rung), release)
	if guess, mayWorkInCluster := errors.AsType[render.GuessError](err); mayWorkInCluster {
		return plan.Support{Verdict: plan.Unknown, Reason: fmt.Sprintf("%s cannot be rendered here, as %s", release.Version, guess.Cause())}
	} else if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		reason := fmt.Sprintf("%s does not render for Kubernetes %s: %s", release.Version, kubernetes.Series(), cause)
		return plan.Support{Verdict: plan.Unsupported, Reason: reason}
	}
	lacking := sets.New[string]()
	for _, o := range slices.Concat(rendered.Objects(), rendered.Hooks()) {
		if why, _ := builtin.Lacks(o.GVK(), int(kubernetes.Minor())); why != "" {
			lacking.Insert(fmt.Sprintf("%s of %s (%s)", o.ID.Kind, o.GVK().GroupVersion(), why))
		}
	}
	if len(lacking) > 0 {
		return plan.Support{Verdict: plan.Unsupported, Reason: fmt.Sprintf("%s has %s", release.Version, strings.Join(sets.List(lacking), ", "))}
	}
	return plan.Support{Verdict: plan.Supported}
}

// try finds out, once, whether an agent would take a hop as it is. CRDs may forbid it, or ask for a stop within it.
func (c *climber) try(h hop) {
	if _, tried := c.refused[h]; tried {
		return
	}
	c.judge(spot{h.rung, h.to})
	planner := c.plannerOn(h.rung)
	planner.From = c.releases[h.from].Version
	switch hops, err := c.cache.Path(planner, c.releases[h.to]); {
	case err != nil:
		c.refused[h] = err.Error()
	case len(hops) > 1:
		c.refused[h] = fmt.Sprintf("the way to %s stops at %s: %s", c.releases[h.to].Version, hops[0].To, hops[0].Reason)
	default:
		c.refused[h] = ""
	}
}
