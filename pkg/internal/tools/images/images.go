// Package images lists the container images that the clusters' paths need, so that they can be copied to a mirror.
package images

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// Request says whose images to list.
type Request struct {
	// Repository must come from offline.Open.
	Repository *catalog.Repository
	Clusters   []*catalog.Cluster
	// Products narrows the list to some installations or products.
	Products []string
	// Installed may be nil. A cluster may then run any release of the catalog.
	Installed Versions
}

// Versions returns the version that a cluster runs, or zero.
type Versions func(cluster, installation string) version.Version

// Image is an image as its release names it.
type Image struct {
	Image string `json:"image"`
	// Mirrors are where the clusters pull it from instead.
	Mirrors []string `json:"mirrors,omitempty"`
	// Releases are those that need it, as PRODUCT VERSION.
	Releases []string `json:"releases"`
}

// List is the images, in order, with what may be missing from them.
type List struct {
	Images []Image
	// Warnings name what only a cluster could tell.
	Warnings []string
	// Err has the releases and paths whose images are missing.
	Err error
}

// Of returns the images of every hop on the clusters' paths.
func Of(ctx context.Context, r Request) (List, error) {
	l := &lister{Request: r, images: map[string]*Image{}, anyPaths: map[pathsKey][]move{}, faults: map[string]error{}}
	for _, name := range r.Products {
		if !slices.ContainsFunc(r.Clusters, func(c *catalog.Cluster) bool { return slices.ContainsFunc(c.Entries, isNamed(name)) }) {
			return List{}, r.Clusters[0].Lacks(name)
		}
	}
	for _, cluster := range r.Clusters {
		if ctx.Err() != nil {
			return List{}, ctx.Err()
		}
		unmirrored := *cluster
		unmirrored.Mirrors = nil
		for _, entry := range cluster.Entries {
			if len(r.Products) == 0 || slices.ContainsFunc(r.Products, func(name string) bool { return isNamed(name)(entry) }) {
				l.addEntry(plan.Planner{Context: ctx, Repository: r.Repository, Cluster: &unmirrored, Entry: entry}, cluster.Mirrors)
			}
		}
	}
	list := List{Images: []Image{}, Warnings: sortedSet(l.warnings)}
	for _, name := range slices.Sorted(maps.Keys(l.images)) {
		list.Images = append(list.Images, *l.images[name])
	}
	for _, text := range slices.Sorted(maps.Keys(l.faults)) {
		list.Err = errors.Join(list.Err, l.faults[text])
	}
	return list, ctx.Err()
}

func isNamed(name string) func(*catalog.Entry) bool {
	return func(e *catalog.Entry) bool { return e.Name == name || e.Spec.Product == name }
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

type lister struct {
	Request
	cache offline.Cache
	// upgrades has the components that were rendered as upgrades.
	upgrades render.Cache
	anyPaths map[pathsKey][]move
	// byHash has the images of each object.
	byHash   memo.Table[string, []string]
	images   map[string]*Image
	warnings []string
	// faults has one error for each text, since many clusters may have the same.
	faults map[string]error
}

func (l *lister) addEntry(planner plan.Planner, mirrors imageref.Mirrors) {
	entry := planner.Entry
	if len(entry.Spec.ValuesFrom)+len(entry.Spec.VarsFrom) > 0 {
		l.warn("%s takes values from its cluster, and any image that those name is not listed", entry.Name)
	}
	moves, err := l.movesOf(planner)
	l.fail(planner, "its path", err)
	froms := map[*catalog.Release][]version.Version{}
	for _, m := range moves {
		froms[m.to] = append(froms[m.to], m.from)
	}
	for release, from := range froms {
		images, err := l.imagesOf(planner, release, from)
		l.fail(planner, release.Version.String(), err)
		for _, name := range images {
			l.add(name, mirrors.Of(name), release)
		}
	}
}

func (l *lister) add(name, mirror string, release *catalog.Release) {
	if l.images[name] == nil {
		l.images[name] = &Image{Image: name}
	}
	image := l.images[name]
	image.Releases = with(image.Releases, release.Product.Name+" "+release.Version.String())
	if mirror != name {
		image.Mirrors = with(image.Mirrors, mirror)
	}
}

// with adds a text to a sorted set.
func with(set []string, text string) []string {
	if at, has := slices.BinarySearch(set, text); !has {
		return slices.Insert(set, at, text)
	}
	return set
}

func (l *lister) warn(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

func (l *lister) fail(planner plan.Planner, what string, err error) {
	if err != nil && l.faults[err.Error()] == nil {
		l.faults[err.Error()] = fmt.Errorf("%s in the cluster %s: the images of %s are missing\n%w",
			planner.Entry.Name, planner.Cluster.Name, what, err)
	}
}
