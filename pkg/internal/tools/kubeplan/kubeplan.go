// Package kubeplan orders the upgrades of a cluster's products and of Kubernetes itself, so that each product is
// supported throughout. It reads the repository, and reaches no cluster.
//
// A rung is a version of Kubernetes on the way. A climber is one installation, with the hops that it could take.
package kubeplan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// Plan is the way of some clusters to a version of Kubernetes. Clusters with the same way share their items.
type Plan struct {
	Kubernetes string    `json:"kubernetes"`
	Products   []Product `json:"products"`
	// Steps has nothing for a cluster that has an obstacle.
	Steps     []Step     `json:"steps"`
	Obstacles []Obstacle `json:"obstacles"`

	groups []*way
}

// Product says whether an installation, as it is now, is supported on the wanted Kubernetes.
type Product struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	plan.Support
	Clusters []string `json:"clusters"`
}

// Step upgrades an installation by one hop or, if it has no name, Kubernetes by one minor version.
type Step struct {
	Kind StepKind `json:"kind"`
	Name string   `json:"name,omitempty"`
	From string   `json:"from"`
	To   string   `json:"to"`
	// Verdict is the worst of what the step upgrades, once it is done. Caveats says why that is not "supported", or
	// that the release is newer than the product's rules.
	Verdict  plan.Verdict `json:"verdict"`
	Caveats  []string     `json:"caveats,omitempty"`
	Clusters []string     `json:"clusters"`
}

// StepKind says what a step upgrades.
type StepKind string

// The kinds of step.
const (
	OfProduct    StepKind = "product"
	OfKubernetes StepKind = "kubernetes"
)

// Obstacle is why there is no order.
type Obstacle struct {
	Message string `json:"message"`
	// Fetch has the commands that add releases which may help.
	Fetch    []string `json:"fetch,omitempty"`
	Clusters []string `json:"clusters"`
}

// way is the plan of one cluster, or of several that have the same one.
type way struct {
	Products  []Product
	Steps     []Step
	Obstacles []Obstacle
	clusters  []string
}

// maxMinors is more than any cluster is behind, and keeps a mistyped version from being planned for.
const maxMinors = 30

// For plans the way of one or more clusters, from the versions in their files. It leaves out those above the target.
func For(ctx context.Context, repository *catalog.Repository, clusters []*catalog.Cluster, target version.Version) (*Plan, error) {
	if !slices.ContainsFunc(clusters, func(c *catalog.Cluster) bool { return !isPast(c, target) }) {
		return nil, fmt.Errorf("%s already has Kubernetes %s, which is above %s\n  give the version to upgrade to",
			clusters[0].File, clusters[0].KubernetesVersion, target.Series())
	}
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(c *catalog.Cluster) bool { return isPast(c, target) })
	var cache offline.Cache
	const atOnce = 4
	ways, err := parallel.Map(ctx, atOnce, clusters, func(ctx context.Context, cluster *catalog.Cluster) (*way, error) {
		rungs, err := rungsOf(cluster, target)
		if err != nil {
			return nil, err
		}
		climbers, err := climbersOf(ctx, repository, cluster, rungs, &cache)
		if err != nil {
			return nil, err
		}
		return wayOf(climbers, rungs), ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	p := &Plan{Kubernetes: target.Series(), Products: []Product{}, Steps: []Step{}, Obstacles: []Obstacle{}}
	alike := map[string]*way{}
	for i, w := range ways {
		key := object.DigestOf(w)
		if alike[key] == nil {
			alike[key] = w
			p.groups = append(p.groups, w)
		}
		alike[key].clusters = append(alike[key].clusters, clusters[i].Name)
	}
	for _, w := range p.groups {
		p.add(w)
	}
	return p, nil
}

func (p *Plan) add(w *way) {
	for _, product := range w.Products {
		product.Clusters = w.clusters
		p.Products = append(p.Products, product)
	}
	for _, step := range w.Steps {
		step.Clusters = w.clusters
		p.Steps = append(p.Steps, step)
	}
	for _, obstacle := range w.Obstacles {
		obstacle.Clusters = w.clusters
		p.Obstacles = append(p.Obstacles, obstacle)
	}
}

func isPast(cluster *catalog.Cluster, target version.Version) bool {
	now, err := version.ParseKubernetes(cluster.KubernetesVersion)
	return err == nil && now.Compare(target) > 0 && !now.SameMinor(target)
}

// rungsOf returns the cluster's own version of Kubernetes, and each minor version after it.
func rungsOf(cluster *catalog.Cluster, target version.Version) ([]version.Version, error) {
	if cluster.KubernetesVersion == "" {
		return nil, fmt.Errorf("%s does not say which Kubernetes the cluster runs\n  add that, as in kubernetesVersion: 1.34.3", cluster.File)
	}
	now, _ := version.ParseKubernetes(cluster.KubernetesVersion) // It was checked.
	if now.Major() != target.Major() || target.Minor() > now.Minor()+maxMinors {
		return nil, fmt.Errorf("%s has Kubernetes %s, which is too far from %s\n  give a version at most %d minor versions above it",
			cluster.File, now, target.Series(), maxMinors)
	}
	rungs := []version.Version{now}
	for minor := now.Minor() + 1; minor < target.Minor(); minor++ {
		rungs = append(rungs, version.MustParse(fmt.Sprintf("%d.%d.0", now.Major(), minor)))
	}
	if target.Compare(now) > 0 {
		rungs = append(rungs, target)
	}
	return rungs, nil
}

func wayOf(climbers []*climber, rungs []version.Version) *way {
	w := &way{}
	var moves []move
	for _, c := range climbers {
		support := c.judge(spot{rung: c.lastRung()})
		w.Products = append(w.Products, Product{Name: c.entry.Name, Version: c.releases[0].Version.String(), Support: support})
	}
	for _, team := range teamsOf(climbers) {
		found, obstacles := team.climb()
		moves = append(moves, found...)
		w.Obstacles = append(w.Obstacles, obstacles...)
	}
	if len(w.Obstacles) > 0 {
		return w
	}
	at := map[*climber]int{}
	for rung := range rungs {
		if rung > 0 {
			step := Step{Kind: OfKubernetes, From: rungs[rung-1].Series(), To: rungs[rung].Series(), Verdict: plan.Supported}
			if step.From == step.To {
				step.From = rungs[rung-1].String()
				step.To = rungs[rung].String()
			}
			for _, c := range climbers {
				step.note(c, spot{rung, at[c]})
			}
			w.Steps = append(w.Steps, step)
		}
		for _, m := range slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return m.rung != rung }) {
			step := Step{
				Kind: OfProduct, Name: m.by.entry.Name, Verdict: plan.Supported,
				From: m.by.releases[m.from].Version.String(), To: m.by.releases[m.to].Version.String(),
			}
			step.note(m.by, spot{rung, m.to})
			if to := m.by.releases[m.to]; !to.Product.Knows(to.Version) {
				beyond, _, _ := strings.Cut(to.Product.BeyondRules(to.Version), "\n")
				step.Caveats = append(step.Caveats, beyond)
			}
			w.Steps = append(w.Steps, step)
			at[m.by] = m.to
		}
	}
	return w
}

// note adds a caveat if the step leaves a climber where it is not known to be supported.
func (s *Step) note(c *climber, at spot) {
	if support := c.judge(at); support.Verdict != plan.Supported {
		s.Verdict = support.Verdict
		s.Caveats = append(s.Caveats, c.entry.Name+" "+support.Reason)
	}
}
