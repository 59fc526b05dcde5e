package review

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// shared is something that some of a group's clusters have.
type shared[T any] struct {
	value    T
	clusters []string
	// all has each cluster's own value, in the order of clusters.
	all []T
}

// gather joins the clusters' items that have the same key, in the order in which they first come.
func gather[T any, K comparable](clusters []string, items func(cluster int) []T, key func(T) K) (found []*shared[T]) {
	byKey := map[K]*shared[T]{}
	for i, cluster := range clusters {
		for _, item := range items(i) {
			k := key(item)
			s := byKey[k]
			if s == nil {
				s = &shared[T]{value: item}
				byKey[k] = s
				found = append(found, s)
			}
			if len(s.clusters) == 0 || s.clusters[len(s.clusters)-1] != cluster {
				s.clusters = append(s.clusters, cluster)
				s.all = append(s.all, item)
			}
		}
	}
	return found
}

// only returns the clusters that have the value, or nil if all clusters have it.
func (s *shared[T]) only(all []string) []string {
	if len(s.clusters) == len(all) {
		return nil
	}
	return s.clusters
}

func itself[T any](item T) T { return item }

// path returns a key that is the same for the clusters of one group.
func (g Group) path() string {
	key := fmt.Sprintf("%q %q %s>%s %t", g.Name, g.Product, g.From, g.To, g.Refused())
	for _, hop := range g.Hops {
		key += " " + string(hop.Kind) + hop.Version
	}
	return key
}

// merge makes one group of the same installation on several clusters.
func merge(clusters []string, each []Group) *Group {
	first := each[0]
	g := &Group{Clusters: clusters, Name: first.Name, Product: first.Product, From: first.From, To: first.To, Hops: []HopChanges{}}
	remarks := gather(clusters, func(i int) []string { return each[i].Remarks }, itself)
	for n := range first.Hops {
		hop, more := mergeHop(clusters, func(i int) *HopChanges { return &each[i].Hops[n] })
		g.Hops = append(g.Hops, hop)
		remarks = append(remarks, more...)
	}
	g.addRemarks(remarks)
	key := func(h hazard.Hazard) string { return fmt.Sprint(h.Kind, h.Refused, h.Version, h.Message, h.Details) }
	for _, s := range gather(clusters, func(i int) []hazard.Hazard { return each[i].Hazards }, key) {
		s.value.Clusters = s.only(clusters)
		g.Hazards = append(g.Hazards, s.value)
	}
	g.Hazards = hazard.Sum(g.Hazards)
	for i, h := range g.Hazards {
		if len(h.Clusters) == len(clusters) {
			g.Hazards[i].Clusters = nil
		}
	}
	return g
}

func (g *Group) addRemarks(remarks []*shared[string]) {
	places := map[string]int{}
	for _, s := range remarks {
		if s.only(g.Clusters) == nil {
			g.Remarks = append(g.Remarks, s.value)
			continue
		}
		key := strings.Join(s.clusters, "\n")
		if _, seen := places[key]; !seen {
			places[key] = len(g.Differences)
			g.Differences = append(g.Differences, Difference{Clusters: s.clusters})
		}
		d := &g.Differences[places[key]]
		d.Remarks = append(d.Remarks, s.value)
	}
}

// commonestFirst sorts the values by how many clusters have them, and keeps the order among equals.
func commonestFirst[T any](found []*shared[T]) []*shared[T] {
	slices.SortStableFunc(found, func(a, b *shared[T]) int { return len(b.clusters) - len(a.clusters) })
	return found
}
