package kubeplan

import (
	"context"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// A spot is a release on a rung, both by their indexes.
type spot struct{ rung, release int }

// A hop goes from one release to another, on a rung.
type hop struct{ rung, from, to int }

type climber struct {
	entry *catalog.Entry
	rungs []version.Version
	// releases has the installed release, and then all above it. next has the releases that each may hop to.
	releases []*catalog.Release
	next     [][]int
	// stages has what each release requires of other products.
	stages []plan.Stage
	// support has what is declared of each release on each rung, until rendering shows worse.
	support [][]plan.Support
	evidence
	// costLeft has, for each spot, the least cost of getting to the last rung if no other product is in the way.
	costLeft [][]cost
}

// A cost ranks orders. Each of the constants outweighs any number of those before it.
type cost int64

const (
	perHop cost = 1 << (12 * iota)
	// perDoubtfulHop is for a hop to a release that is not known to be supported.
	perDoubtfulHop
	// perDoubtfulRise is for an upgrade of Kubernetes under such a release.
	perDoubtfulRise
	_
	unreachable
)

func climbersOf(
	ctx context.Context, repository *catalog.Repository, cluster *catalog.Cluster, rungs []version.Version, cache *offline.Cache,
) (climbers []*climber, err error) {
	clusters := make([]*catalog.Cluster, len(rungs))
	for i, kubernetes := range rungs {
		clusters[i] = new(*cluster)
		clusters[i].KubernetesVersion = kubernetes.String()
	}
	for _, entry := range cluster.Entries {
		if entry.Spec.Absent && entry.Err == nil {
			continue
		}
		planner := plan.Planner{Context: ctx, Repository: repository, Cluster: cluster, Entry: entry}
		installed, err := planner.Target(version.Version{})
		if err != nil {
			return nil, err
		}
		c := newClimber(entry, installed.Release, rungs)
		c.evidence = evidence{planner: planner, clusters: clusters, cache: cache, rendered: map[spot]plan.Verdict{}, refused: map[hop]string{}}
		c.judge(spot{}) // It decides whether the product has to catch up.
		climbers = append(climbers, c)
	}
	return climbers, nil
}

func newClimber(entry *catalog.Entry, installed *catalog.Release, rungs []version.Version) *climber {
	c := &climber{entry: entry, rungs: rungs, releases: []*catalog.Release{installed}}
	indexOf := map[*catalog.Release]int{}
	for _, r := range installed.Product.Releases {
		if r.Version.Compare(installed.Version) > 0 {
			indexOf[r] = len(c.releases)
			c.releases = append(c.releases, r)
		}
	}
	c.next = make([][]int, len(c.releases))
	c.support = make([][]plan.Support, len(rungs))
	for from, release := range c.releases {
		c.stages = append(c.stages, plan.DeclaredStage(release))
		for _, to := range route.Next(installed.Product, release.Version) {
			c.next[from] = append(c.next[from], indexOf[to])
		}
		for rung, kubernetes := range rungs {
			c.support[rung] = append(c.support[rung], plan.SupportOf(release, kubernetes))
		}
	}
	return c
}

func (c *climber) lastRung() int { return len(c.rungs) - 1 }

func (c *climber) verdict(at spot) plan.Verdict { return c.support[at.rung][at.release].Verdict }

func (c *climber) mayStand(at spot) bool { return c.verdict(at) != plan.Unsupported }

// hopCost is for a hop that the catalog's rules allow. A product that has fallen behind the cluster's present
// Kubernetes catches up through releases that are no better, as long as they can be applied.
func (c *climber) hopCost(h hop) cost {
	to := spot{h.rung, h.to}
	catchesUp := func() bool {
		return h.rung == 0 && !c.mayStand(spot{0, h.from}) && catalog.Range(c.releases[h.to].Spec.Requires.Kubernetes).Contains(c.rungs[0])
	}
	switch {
	case c.refused[h] != "" || c.rendered[to] == plan.Unsupported:
		return unreachable
	case c.verdict(to) == plan.Supported:
		return perHop
	case c.mayStand(to) || catchesUp():
		return perDoubtfulHop
	}
	return unreachable
}

// riseCost is for Kubernetes going to the next rung under a release.
func (c *climber) riseCost(at spot) cost {
	above := spot{at.rung + 1, at.release}
	switch {
	case at.rung == c.lastRung() || !c.mayStand(at) || !c.mayStand(above):
		return unreachable
	case c.verdict(above) == plan.Unknown:
		return perDoubtfulRise
	}
	return 0
}

// measure fills in costLeft.
func (c *climber) measure() {
	c.costLeft = make([][]cost, len(c.rungs))
	for rung := range slices.Backward(c.rungs) {
		left := slices.Repeat([]cost{unreachable}, len(c.releases))
		for from := range slices.Backward(c.releases) {
			if at := (spot{rung, from}); rung < c.lastRung() {
				left[from] = min(unreachable, c.riseCost(at)+c.costLeft[rung+1][from])
			} else if c.mayStand(at) {
				left[from] = 0
			}
			for _, to := range c.next[from] {
				if left[to] < left[from] {
					left[from] = min(left[from], left[to]+c.hopCost(hop{rung, from, to}))
				}
			}
		}
		c.costLeft[rung] = left
	}
}
