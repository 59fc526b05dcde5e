package kubeplan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// obstacles says why a search has found no order.
func (s *search) obstacles() (obstacles []Obstacle) {
	var names, fetch []string
	for _, c := range s.team {
		names = append(names, c.entry.Name)
		fetch = append(fetch, c.toFetch()...)
		if c.costLeft[0][0] >= unreachable {
			obstacles = append(obstacles, c.obstacle())
		}
	}
	if len(obstacles) > 0 {
		return obstacles
	}
	finding := "no order meets the requirements of %s\n%s"
	if s.gaveUp() {
		finding = "no order was found in time that meets the requirements of %s\n%s"
	}
	return []Obstacle{{Message: fmt.Sprintf(finding, strings.Join(names, ", "), s.conflict), Fetch: fetch}}
}

// obstacle says where a climber that has no way is stuck.
func (c *climber) obstacle() Obstacle {
	at := c.furthest()
	for c.rendered[at] == "" { // Rendering may show that it does not even get there.
		for rung := range at.rung + 1 {
			c.judge(spot{rung, at.release})
		}
		at = c.furthest()
	}
	needed := at
	if c.mayStand(at) {
		needed.rung++
	}
	message := fmt.Sprintf("%s gets no further than %s, which is unsupported on Kubernetes %s\n%s",
		c.entry.Name, c.releases[at.release].Version, c.rungs[needed.rung].Series(), c.judge(needed).Reason)
	if why := c.whyNotNext(at); why != "" {
		message += "\n" + why
	}
	return Obstacle{Message: message, Fetch: c.toFetch()}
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
			reached[spot{rung + 1, from}] = c.riseCost(at) < unreachable
			for _, to := range c.next[from] {
				if c.hopCost(hop{rung, from, to}) < unreachable {
					reached[spot{rung, to}] = true
				}
			}
		}
	}
	return best
}

// whyNotNext says what keeps a climber from the nearest release above a spot. It is "" if there is no such release.
func (c *climber) whyNotNext(at spot) string {
	if next := c.next[at.release]; len(next) > 0 {
		return cmp.Or(c.refused[hop{at.rung, at.release, next[0]}], c.support[at.rung][next[0]].Reason)
	}
	for _, above := range c.releases[at.release+1:] {
		if err := route.Allowed(above.Product, c.releases[at.release].Version, above); err != nil {
			return err.Error()
		}
	}
	return ""
}

// toFetch names the series that the catalog lacks, from the installed release to the first that supports the last rung.
func (c *climber) toFetch() (commands []string) {
	product := c.releases[0].Product
	if product.AnyVersion && product.Upstream == nil {
		return nil
	}
	for _, series := range product.Series() {
		if !series.Versions.Above(c.releases[0].Version) {
			continue
		}
		inSeries := func(r *catalog.Release) bool { return series.Versions.AsksFor(r.Version) && r.Spec.Withdrawn == "" }
		if !slices.ContainsFunc(c.releases, inSeries) {
			commands = append(commands, terminal.Command{"hopwise", "update", product.Name, "--to", series.Versions.String()}.String())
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
