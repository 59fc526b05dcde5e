package review

import (
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// clusterNames lists the clusters of the base and of the head, or only the cluster that was asked for.
func (r *reviewer) clusterNames() ([]string, error) {
	before, baseErr := r.base.ClusterNames()
	after, headErr := r.head.ClusterNames()
	if err := errors.Join(baseErr, headErr); err != nil {
		return nil, err
	}
	r.listed = map[*catalog.Repository][]string{r.base: before, r.head: after}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, after))))
	if r.Clusters != nil {
		return r.Clusters, nil
	}
	if r.Cluster == "" {
		return names, nil
	}
	if slices.Contains(names, r.Cluster) {
		return []string{r.Cluster}, nil
	}
	cluster, err := r.head.Cluster(r.Cluster)
	if err != nil {
		return nil, err
	}
	return []string{cluster.Name}, nil
}

// clusterOf reads a cluster from the base or from the head. It returns nil if that side has no such cluster.
func (r *reviewer) clusterOf(side *catalog.Repository, name string) (*catalog.Cluster, error) {
	if _, found := slices.BinarySearch(r.listed[side], name); !found {
		return nil, nil
	}
	return side.Cluster(name)
}

func (r *reviewer) wants(in *installation) bool {
	return len(r.Products) == 0 || slices.ContainsFunc(r.Products, in.hasName)
}

func (in *installation) hasName(name string) bool { return name == in.name || name == in.product }

// checkProducts keeps a mistyped name from giving an empty review.
func (r *reviewer) checkProducts(sites []*site) error {
	for _, name := range r.Products {
		if !slices.ContainsFunc(sites, func(s *site) bool {
			return s.err != nil || slices.ContainsFunc(s.installations, func(in *installation) bool { return in.hasName(name) })
		}) {
			return fmt.Errorf("no cluster file has an entry for %q\n"+
				"  correct the name, or leave it out to review every product", name)
		}
	}
	return nil
}
