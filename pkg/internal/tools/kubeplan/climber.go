package kubeplan

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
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
	// hopsLeft has, for each spot, the fewest hops that lead to the last rung if no other product is in the way.
	hopsLeft [][]int
}

const unreachable = 1 << 20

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
		c.evidence = evidence{planner: planner, clusters: clusters, cache: cache, rendered: map[spot]bool{}, refused: map[hop]string{}}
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

// mayStand reports whether a spot is good enough. With trust, a release that says nothing is.
func (c *climber) mayStand(at spot, trust bool) bool {
	verdict := c.support[at.rung][at.release].Verdict
	return verdict == plan.Supported || (trust && verdict == plan.Unknown)
}

// mayHop reports whether a hop that the catalog's rules allow may be taken on its rung. A product that has fallen
// behind the cluster's present Kubernetes catches up through releases that are no better, as long as they can be applied.
func (c *climber) mayHop(h hop, trust bool) bool {
	if c.refused[h] != "" {
		return false
	}
	if c.mayStand(spot{h.rung, h.to}, trust) {
		return true
	}
	behind := h.rung == 0 && !c.mayStand(spot{0, h.from}, trust)
	return behind && catalog.Range(c.releases[h.to].Spec.Requires.Kubernetes).Contains(c.rungs[0])
}

// mayRise reports whether Kubernetes may go to the next rung under a release.
func (c *climber) mayRise(at spot, trust bool) bool {
	return at.rung < c.lastRung() && c.mayStand(at, trust) && c.mayStand(spot{at.rung + 1, at.release}, trust)
}

// measure fills in hopsLeft, and reports whether the installed release has a way.
func (c *climber) measure(trust bool) bool {
	c.hopsLeft = make([][]int, len(c.rungs))
	for rung := range slices.Backward(c.rungs) {
		left := slices.Repeat([]int{unreachable}, len(c.releases))
		for from := range slices.Backward(c.releases) {
			if at := (spot{rung, from}); rung == c.lastRung() && c.mayStand(at, trust) {
				left[from] = 0
			} else if c.mayRise(at, trust) {
				left[from] = c.hopsLeft[rung+1][from]
			}
			for _, to := range c.next[from] {
				if left[to]+1 < left[from] && c.mayHop(hop{rung, from, to}, trust) {
					left[from] = left[to] + 1
				}
			}
		}
		c.hopsLeft[rung] = left
	}
	return c.hopsLeft[0][0] < unreachable
}

// furthest returns the highest spot that the climber can get to.
func (c *climber) furthest() (best spot) {
	reached := map[spot]bool{best: true}
	for rung := range c.rungs {
		for from := range c.releases {
			at := spot{rung, from}
			if !reached[at] {
				continue
			}
			best = at
			reached[spot{rung + 1, from}] = c.mayRise(at, true)
			for _, to := range c.next[from] {
				if c.mayHop(hop{rung, from, to}, true) {
					reached[spot{rung, to}] = true
				}
			}
		}
	}
	return best
}

// obstacle says where a climber that has no way is stuck.
func (c *climber) obstacle() Obstacle {
	at := c.furthest()
	needed := at
	if c.mayStand(at, true) {
		needed.rung++
	}
	message := fmt.Sprintf("%s gets no further than %s on Kubernetes %s\n%s",
		c.entry.Name, c.releases[at.release].Version, minorOf(c.rungs[at.rung]), c.support[needed.rung][needed.release].Reason)
	if at.release+1 < len(c.releases) {
		message += "\n" + c.whyNotNext(at)
	}
	return Obstacle{Message: message, Fetch: c.toFetch()}
}

// whyNotNext says what keeps a climber from the nearest release above a spot.
func (c *climber) whyNotNext(at spot) string {
	installed := c.releases[at.release]
	if len(c.next[at.release]) == 0 {
		return fmt.Sprint(route.Allowed(installed.Product, installed.Version, c.releases[len(c.releases)-1]))
	}
	to := c.next[at.release][0]
	if why := c.refused[hop{at.rung, at.release, to}]; why != "" {
		return why
	}
	return c.support[at.rung][to].Reason
}

// toFetch names the series that the catalog lacks, from the installed release to the first that supports the last rung.
func (c *climber) toFetch() (commands []string) {
	product := c.releases[0].Product
	update := terminal.Command{"hopwise", "update", product.Name}
	for _, series := range product.Series() {
		if !series.Versions.Above(c.releases[0].Version) {
			continue
		}
		inSeries := func(r *catalog.Release) bool { return series.Versions.AsksFor(r.Version) && r.Spec.Withdrawn == "" }
		if !slices.ContainsFunc(c.releases, inSeries) {
			commands = append(commands, append(slices.Clone(update), "--to", series.Versions.String()).String())
		}
		if series.Kubernetes.Contains(c.rungs[c.lastRung()]) {
			return commands
		}
	}
	if product.Upstream != nil { // No series is known to help, but the upstream may have a newer one.
		return []string{terminal.Command{"hopwise", "outdated", product.Name}.String()}
	}
	return nil
}
