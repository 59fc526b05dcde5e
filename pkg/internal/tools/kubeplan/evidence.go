package kubeplan

import (
	"errors"
	"fmt"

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
	rendered map[spot]bool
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
	if !c.rendered[at] {
		c.rendered[at] = true
		if fault := c.faultAt(at); fault != "" {
			c.support[at.rung][at.release] = plan.Support{Verdict: plan.Unsupported, Reason: fault}
		}
	}
	return c.support[at.rung][at.release]
}

// faultAt says why a release cannot be applied on a rung, or is "".
func (c *climber) faultAt(at spot) string {
	release := c.releases[at.release]
	rendered, err := c.cache.RenderInCluster(c.plannerOn(at.rung), release)
	if _, mayWorkInCluster := errors.AsType[render.GuessError](err); mayWorkInCluster {
		return ""
	} else if err != nil {
		return fmt.Sprintf("%s does not render for Kubernetes %s: %s", release.Version, minorOf(c.rungs[at.rung]), catalog.OneLine(err.Error()))
	}
	for _, o := range rendered.Objects() {
		if why, _ := builtin.Lacks(o.GVK(), int(c.rungs[at.rung].Minor())); why != "" {
			return fmt.Sprintf("%s has %s of %s, and %s", release.Version, o.ID, o.GVK().GroupVersion(), why)
		}
	}
	return ""
}

// try finds out, once, whether an agent would take a hop as it is. CRDs may forbid it, or ask for a stop within it.
func (c *climber) try(h hop) {
	if _, tried := c.refused[h]; tried {
		return
	}
	c.judge(spot{h.rung, h.to})
	planner := c.plannerOn(h.rung)
	planner.From = c.releases[h.from].Version
	planner.Cache = c.cache.Components()
	switch hops, err := planner.Path(c.releases[h.to]); {
	case err != nil:
		c.refused[h] = err.Error()
	case len(hops) > 1:
		c.refused[h] = fmt.Sprintf("the way to %s stops at %s: %s", c.releases[h.to].Version, hops[0].To, hops[0].Reason)
	case c.support[h.rung][h.to].Verdict == plan.Unsupported:
		c.refused[h] = c.faultAt(spot{h.rung, h.to})
	default:
		c.refused[h] = ""
	}
}
