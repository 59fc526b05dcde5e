package order

import (
	"fmt"
	"slices"
	"strconv"

	cliobject "sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/cli-utils/pkg/object/graph"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// edge says that an object is applied once another object is healthy.
type edge struct {
	from, first *object.Object
	// declared is set for a depends-on annotation. An inferred edge is dropped if it contradicts the declared edges.
	declared bool
}

// objectGraph is cli-utils' graph of a component. Its Sort is quadratic, so objects that are ordered only by their kind
// share one vertex.
type objectGraph struct {
	*graph.Graph
	// single has the objects with a vertex of their own.
	single map[cliobject.ObjMetadata]*object.Object
}

func newGraph(objects []*object.Object) (objectGraph, error) {
	edges, err := edgesOf(objects)
	if err != nil {
		return objectGraph{}, err
	}
	g := objectGraph{graph.New(), map[cliobject.ObjMetadata]*object.Object{}}
	for _, e := range edges {
		g.single[metadata(e.first.ID)] = e.first
		if e.declared || tier(e.from.ID.GroupKind()) == gates {
			g.single[metadata(e.from.ID)] = e.from
		}
	}
	for t := settings; t < gates; t++ {
		g.AddEdge(tierVertex(t+1), tierVertex(t))
	}
	for _, o := range objects {
		g.AddVertex(g.vertex(o))
		if t := tier(o.ID.GroupKind()); t > namespacesAndCRDs {
			g.AddEdge(g.vertex(o), tierVertex(t))
		}
	}
	for _, e := range edges {
		from := g.vertex(e.from)
		first := g.vertex(e.first)
		if !g.reaches(first, from, map[cliobject.ObjMetadata]bool{}) {
			g.AddEdge(from, first)
		} else if e.declared {
			return g, fmt.Errorf("%s: %s and %s depend on each other\nremove one of the depends-on annotations",
				e.from.Source, e.from.ID, e.first.ID)
		}
	}
	return g, nil
}

func metadata(id object.ID) cliobject.ObjMetadata {
	return cliobject.ObjMetadata{GroupKind: id.GroupKind(), Namespace: id.Namespace, Name: id.Name}
}

// tierVertex returns the vertex for the start of a tier. It has no kind, so it cannot be the vertex of an object.
func tierVertex(tier int) cliobject.ObjMetadata {
	return cliobject.ObjMetadata{Name: strconv.Itoa(tier)}
}

func (g objectGraph) vertex(o *object.Object) cliobject.ObjMetadata {
	if own := metadata(o.ID); g.single[own] != nil {
		return own
	}
	return cliobject.ObjMetadata{GroupKind: o.ID.GroupKind()}
}

// needs returns the objects that must be healthy before the objects of a vertex are applied.
func (g objectGraph) needs(v cliobject.ObjMetadata) []*object.Object {
	var objects []*object.Object
	for _, first := range g.Dependencies(v) {
		if o := g.single[first]; o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

func (g objectGraph) reaches(from, to cliobject.ObjMetadata, seen map[cliobject.ObjMetadata]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	return slices.ContainsFunc(g.Dependencies(from), func(next cliobject.ObjMetadata) bool { return g.reaches(next, to, seen) })
}
