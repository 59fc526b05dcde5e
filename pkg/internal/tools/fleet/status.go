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
	// Retry names the installations for which hopwise retry would run something again.
	Retry []string `json:"-"`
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

// Status returns the selected clusters, those with problems first.
func (r Reader) Status(ctx context.Context, repository *catalog.Repository, s Selection) ([]Cluster, error) {
	clusters, faults, err := s.load(repository)
	if err != nil {
		return nil, err
	}
	views := []Cluster{}
	// A file that cannot be read has no labels or products to go by, so it is always shown.
	for name, fault := range faults {
		views = append(views, Cluster{
			Name: name, Stale: true, State: report.Unreachable, Products: []status.Report{},
			Error: "its cluster file cannot be read: " + fault.Error(),
		})
	}
	err = r.Read(ctx, clusters, func(c *catalog.Cluster, reading report.Reading) {
		view := s.view(c, reading)
		if len(s.Products) == 0 || len(view.Products) > 0 || slices.ContainsFunc(c.Entries, s.hasEntry) {
			views = append(views, view)
		}
	})
	Sort(views)
	return views, err
}

func (s Selection) hasEntry(e *catalog.Entry) bool { return s.has(e.Name, e.Spec.Product) }

func (s Selection) load(repository *catalog.Repository) (clusters []*catalog.Cluster, faults map[string]error, err error) {
	clusters, faults, err = Load(repository)
	noClusterFiles := err == nil && len(clusters)+len(faults) == 0
	if s.Cluster != "" || noClusterFiles {
		var one *catalog.Cluster
		one, err = repository.Cluster(s.Cluster)
		clusters = []*catalog.Cluster{one}
		faults = nil
	}
	if err != nil {
		return nil, nil, err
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
			return nil, nil, fmt.Errorf("no cluster has a product %s\n"+
				"  %s", name, catalog.Suggest(name, slices.Sorted(maps.Keys(known))))
		}
	}
	return slices.DeleteFunc(clusters, func(c *catalog.Cluster) bool {
		return s.Labels != nil && !s.Labels.Matches(labels.Set(c.Labels))
	}), faults, nil
}

func (s Selection) view(c *catalog.Cluster, reading report.Reading) Cluster {
	view := Cluster{
		Name: c.Name, Labels: c.Labels, Stale: reading.State != report.Fresh, State: reading.State, Error: reading.Fault,
		Products: []status.Report{},
	}
	r := reading.Report
	if r == nil {
		return view
	}
	view.ReportedAt = r.ReportedAt.UTC()
	view.Commit = r.Commit
	view.Hopwise = r.Hopwise
	view.Kubernetes = r.Kubernetes
	for _, in := range r.Products {
		if !s.has(in.Name, in.Product) {
			continue
		}
		if view.Stale || in.Phase == "" {
			in.Report = status.Report{Name: in.Name, Product: in.Product, Version: in.Version, Target: in.Target, Phase: PhaseUnknown}
		} else if in.Retry {
			view.Retry = append(view.Retry, in.Name)
		}
		view.Products = append(view.Products, in.Report)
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
	return view
}
