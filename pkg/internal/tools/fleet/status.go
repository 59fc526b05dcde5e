package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// PhaseUnknown is the phase of an installation that no fresh report describes.
const PhaseUnknown api.Phase = "Unknown"

// Cluster is the state of one cluster. Its JSON is what status --fleet prints.
type Cluster struct {
	Name       string            `json:"name"`
	Labels     map[string]string `json:"labels,omitempty"`
	ReportedAt time.Time         `json:"reportedAt,omitzero"`
	// Stale is set unless State is fresh.
	Stale      bool            `json:"stale"`
	State      report.State    `json:"report"`
	Error      string          `json:"error,omitempty"`
	Commit     string          `json:"commit,omitempty"`
	Hopwise    string          `json:"hopwise,omitempty"`
	Kubernetes string          `json:"kubernetes,omitempty"`
	Products   []status.Report `json:"products"`
	// Trusted is set if the cluster file's publicKey has signed the report.
	Trusted bool `json:"trusted"`
	// NewKey is the fingerprint of another key, which has signed a newer report.
	NewKey string `json:"newKey,omitempty"`
	// Problems has what is wrong with the agent of a cluster whose report is fresh.
	Problems []string `json:"problems,omitempty"`
	// FreshUntil is when the report will be stale. It is zero if that is not known.
	FreshUntil time.Time `json:"freshUntil,omitzero"`
	// LastKnown has, by installation, the phase in a report that no longer counts.
	LastKnown map[string]api.Phase `json:"-"`
}

// Fleet is the selected clusters, those with problems first.
type Fleet struct {
	Clusters []Cluster `json:"clusters"`
	// LeftOut counts the clusters that are not selected.
	LeftOut int `json:"leftOut,omitempty"`
}

// Selection narrows the fleet. Its zero value selects the whole fleet.
type Selection struct {
	Cluster string
	Labels  labels.Selector
	// Products has names of installations or products.
	Products []string
}

func (s Selection) has(name, product string) bool {
	return len(s.Products) == 0 || slices.Contains(s.Products, name) || slices.Contains(s.Products, product)
}

// Status reads the selected clusters. It gives promotions, which may be nil, the readings that they need.
func (r Reader) Status(ctx context.Context, repository *catalog.Repository, s Selection, promotions *Promotions) (Fleet, error) {
	clusters, faults, err := Load(repository)
	if err != nil {
		return Fleet{}, err
	}
	total := len(clusters) + len(faults)
	selected, err := s.pick(repository, clusters, total)
	if err != nil {
		return Fleet{}, err
	}
	views := []Cluster{}
	// A file that cannot be read has no labels or products to go by, so only another cluster's name leaves it out.
	for name, fault := range faults {
		if s.Cluster == "" {
			views = append(views, Cluster{
				Name: name, Stale: true, State: report.Unreachable, Products: []status.Report{},
				Error: "its cluster file cannot be read: " + fault.Error(),
			})
		}
	}
	index := content.NewIndex(repository)
	clusters = slices.DeleteFunc(clusters, func(c *catalog.Cluster) bool { return !selected[c] && !promotions.needs(c) })
	err = r.Read(ctx, clusters, func(c *catalog.Cluster, reading report.Reading) {
		promotions.add(c, reading)
		if !selected[c] {
			return
		}
		view := s.view(c, reading)
		if !view.Stale {
			view.Problems = agentProblems(index, c, reading, r.Now())
		}
		if len(s.Products) == 0 || len(view.Products) > 0 || slices.ContainsFunc(c.Entries, s.hasEntry) {
			views = append(views, view)
		}
	})
	Sort(views)
	return Fleet{Clusters: views, LeftOut: total - len(views)}, err
}

func (s Selection) hasEntry(e *catalog.Entry) bool { return s.has(e.Name, e.Spec.Product) }

// pick returns the clusters that have the selection's name and labels. Total counts the cluster files, unreadable ones too.
func (s Selection) pick(repository *catalog.Repository, clusters []*catalog.Cluster, total int) (map[*catalog.Cluster]bool, error) {
	if s.Cluster != "" || total == 0 {
		one, err := repository.Cluster(s.Cluster)
		if err != nil {
			return nil, err
		}
		clusters = []*catalog.Cluster{one}
	}
	known := map[string]bool{}
	for _, c := range clusters {
		for _, e := range c.Entries {
			known[e.Name] = true
			known[e.Spec.Product] = true
		}
	}
	for _, name := range s.Products {
		if !known[name] {
			return nil, fmt.Errorf("no cluster has a product %s\n"+
				"  %s", name, catalog.Suggest(name, slices.Sorted(maps.Keys(known))))
		}
	}
	picked := map[*catalog.Cluster]bool{}
	for _, c := range clusters {
		picked[c] = s.Labels == nil || s.Labels.Matches(labels.Set(c.Labels))
	}
	return picked, nil
}

func (s Selection) view(c *catalog.Cluster, reading report.Reading) Cluster {
	view := Cluster{
		Name: c.Name, Labels: c.Labels, Stale: reading.State != report.Fresh, State: reading.State, Error: reading.Fault,
		Products: []status.Report{}, Trusted: reading.Trusted, NewKey: reading.NewKey.Fingerprint,
	}
	r := reading.Report
	if r == nil {
		return view
	}
	view.ReportedAt = r.ReportedAt.UTC()
	view.FreshUntil = view.ReportedAt.Add(report.FreshFor(c.Reports))
	view.Commit = r.Commit
	view.Hopwise = r.Hopwise
	view.Kubernetes = r.Kubernetes
	for _, in := range r.Products {
		if !s.has(in.Name, in.Product) {
			continue
		}
		if in.Phase == "" {
			in = report.Installation{Report: unknown(in.Report)}
		}
		view.Products = append(view.Products, in.At(problem.Address{Cluster: c.Name, Namespace: r.Namespace}))
	}
	for _, e := range c.Entries {
		wanted := !e.Spec.Absent && s.hasEntry(e)
		if !view.Stale && wanted && r.Find(e.Name) == nil {
			view.Products = append(view.Products, status.Report{
				Name: e.Name, Product: e.Spec.Product, Target: e.Spec.Version, Phase: PhaseUnknown,
				Message: "the report does not have it yet",
			})
		}
	}
	slices.SortFunc(view.Products, func(a, b status.Report) int { return cmp.Compare(a.Name, b.Name) })
	if view.Stale {
		view.Remember(view)
	}
	return view
}

// Remember gives a cluster with no fresh report the versions of an earlier view, each with an unknown phase.
func (c *Cluster) Remember(earlier Cluster) {
	c.ReportedAt = earlier.ReportedAt
	c.LastKnown = map[string]api.Phase{}
	c.Products = slices.Clone(earlier.Products)
	for i, r := range c.Products {
		c.LastKnown[r.Name] = cmp.Or(earlier.LastKnown[r.Name], ShownPhase(r))
		c.Products[i] = unknown(r)
	}
}

func unknown(r status.Report) status.Report {
	return status.Report{Name: r.Name, Product: r.Product, Version: r.Version, Target: r.Target, Phase: PhaseUnknown}
}

// ShownPhase is an installation's phase, or Degraded if it is unhealthy while it waits.
func ShownPhase(r status.Report) api.Phase {
	if r.Degraded {
		return api.PhaseDegraded
	}
	return r.Phase
}
