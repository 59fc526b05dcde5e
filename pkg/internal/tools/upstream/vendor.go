package upstream

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

// vendor is a product in another Hopwise catalog, at one commit.
type vendor struct {
	// origin has what all its releases have in common.
	origin  Origin
	source  *source.Source
	files   fs.FS
	product *catalog.Product
}

func openVendor(ctx context.Context, address string, spec api.UpstreamCatalog, own *catalog.Product) (*vendor, error) {
	_, name, err := chooseReader(Request{Source: address})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", own.Place("upstream.catalog.url"), err)
	}
	dir := path.Clean(cmp.Or(strings.TrimLeft(spec.Path, "/"), "releases/"+own.Name))
	options := source.Options{Repo: strings.TrimPrefix(address, "git+"), Ref: spec.Ref, Wrap: withRetries}
	if top := path.Dir(path.Dir(dir)); top != "." {
		options.Path = top
	}
	v := &vendor{origin: Origin{Source: name, Path: dir}}
	if v.source, err = source.Open(options); err != nil {
		return nil, fmt.Errorf("%s: %w", own.Place("upstream.catalog"), err)
	}
	snapshot, err := v.source.Pull(ctx)
	if err == nil {
		v.files = snapshot.Files
		v.origin.Commit = snapshot.Commit
		v.product, err = catalog.Open(v.files).Product(path.Base(dir))
	}
	if err != nil {
		_ = v.source.Close() // It only removes temporary files.
		return nil, fmt.Errorf("the catalog at %s cannot be read: %w\n"+
			"  check url, ref and path at %s; a fault in its files is for its makers to mend, or needs a newer Hopwise",
			name, err, own.Place("upstream.catalog"))
	}
	return v, nil
}

func (v *vendor) dir() string { return path.Join("releases", v.product.Name) }

func (v *vendor) offers() (offers []Offer) {
	for _, release := range v.product.Releases {
		offers = append(offers, Offer{Version: release.Version})
	}
	return offers
}

// ruleFiles returns a release's release.yaml, and the files of its actions that are in its folder, by their paths there.
func (v *vendor) ruleFiles(release *catalog.Release) (names []string) {
	entries, _ := fs.ReadDir(v.files, release.Dir) // The catalog has read it.
	for _, entry := range entries {
		if isReleaseFile(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	for _, name := range release.ActionFiles() {
		if _, err := fs.Stat(v.files, release.Path(name)); err == nil && fs.ValidPath(path.Clean(name)) {
			names = append(names, path.Clean(name))
		}
	}
	return names
}

// fromVendor copies a release's folder as it is.
func (f *Feed) fromVendor(ctx context.Context, wanted version.Version) (*Draft, error) {
	if _, err := f.offer(ctx, 0, wanted); err != nil {
		return nil, err
	}
	v := f.vendor
	release := v.product.Release(wanted)
	d := newDraft()
	files := tree.New(v.files)
	names, err := listFiles(files, release.Dir)
	if err == nil {
		err = d.copy(files, names, func(name string) string { return strings.TrimPrefix(name, release.Dir+"/") })
	}
	rules := map[string][]byte{}
	manifests := Draft{files: d.SourceFiles()}
	for _, name := range v.ruleFiles(release) {
		rules[path.Join(wanted.String(), name)] = d.files[name]
		delete(manifests.files, name)
	}
	d.needs = v.outsidePaths(release, f.product.Name)
	d.untouched = rulemerge.Remember(f.product.Name, rules)
	d.Origin = v.origin
	d.Origin.Digest = manifests.digest() // The rules are kept current, so only the rest counts as a change.
	return d, err
}

// outsidePaths returns what a release names that is neither its own nor shared, as paths in the follower's repository.
func (v *vendor) outsidePaths(release *catalog.Release, follower string) (paths []string) {
	for _, name := range release.Paths() {
		isSiblingWithIt := func(r *catalog.Release) bool { return r != release && within(name, r.Dir) }
		if slices.ContainsFunc(v.product.Releases, isSiblingWithIt) {
			paths = append(paths, path.Join("releases", follower, strings.TrimPrefix(name, v.dir())))
		} else if !within(name, v.dir()) {
			paths = append(paths, name)
		}
	}
	return paths
}
