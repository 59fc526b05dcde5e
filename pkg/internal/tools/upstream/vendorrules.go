package upstream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

// OfferedRules returns the release.yaml of another catalog's release, by its path in the repository. For any other
// upstream it returns nothing, as only a fetch could tell.
func (f *Feed) OfferedRules(wanted version.Version) (map[string][]byte, error) {
	rules := map[string][]byte{}
	if f.vendor == nil {
		return rules, nil
	}
	release := f.vendor.product.Release(wanted)
	for _, name := range f.vendor.ruleFiles(release) {
		if isReleaseFile(name) {
			content, err := fs.ReadFile(f.vendor.files, release.Path(name))
			rules[path.Join("releases", f.product.Name, wanted.String(), name)] = content
			return rules, err
		}
	}
	return rules, nil
}

// MergeRules merges the rules of another catalog: its product.yaml, its shared files, and the rules of the releases that
// the repository has. The result is empty for any other upstream.
func (f *Feed) MergeRules() (rulemerge.Result, error) {
	v := f.vendor
	if v == nil {
		return rulemerge.Result{}, nil
	}
	var published rulemerge.Published
	places, err := v.sharedFiles()
	for _, release := range v.product.Releases {
		published.Offered = append(published.Offered, release.Version)
	}
	for _, own := range f.product.Releases {
		at := slices.Index(published.Offered, own.Version)
		if at < 0 {
			published.Needed = append(published.Needed, own.Paths()...)
			continue
		}
		for _, name := range v.ruleFiles(v.product.Releases[at]) {
			places[v.product.Releases[at].Path(name)] = path.Join(path.Base(own.Dir), name)
		}
	}
	d := newDraft()
	if err == nil {
		err = d.copy(tree.New(v.files), slices.Collect(maps.Keys(places)), func(name string) string { return places[name] })
	}
	if err != nil {
		return rulemerge.Result{}, fmt.Errorf("%s: %w", v.origin.Source, err)
	}
	published.Files = d.files
	return rulemerge.Merge(f.files, f.product.Name, published)
}

// sharedFiles returns, for product.yaml and each file that belongs to no release, its path in the product's folder.
func (v *vendor) sharedFiles() (map[string]string, error) {
	names, err := tree.New(v.files).List(v.dir(), func(name string, _ fs.FileInfo) bool {
		isRelease := slices.ContainsFunc(v.product.Releases, func(r *catalog.Release) bool { return r.Dir == name })
		isHidden := path.Dir(name) == v.dir() && strings.HasPrefix(path.Base(name), ".")
		return isRelease || isHidden || isNotCopied(name)
	})
	places := map[string]string{}
	for _, name := range names {
		places[name] = strings.TrimPrefix(name, v.dir()+"/")
	}
	if file := v.product.Place("").File; places[file] != "" {
		places[file] = rulemerge.ProductFile
	}
	return places, err
}

// CheckRules returns an error if a product cannot be read once newer rules are merged into it.
func CheckRules(merged fs.FS, product string) error {
	if _, err := catalog.Open(merged).Product(product); err != nil {
		return fmt.Errorf("the newer rules do not fit your own, so nothing is changed; merged, they have this fault:\n%w\n"+
			"  take back your edit that clashes with them, and make it again afterwards", err)
	}
	return nil
}

// CheckInUse returns an error if newer rules would break or move a release that a cluster asks for.
func CheckInUse(ctx context.Context, before, after fs.FS, product string) error {
	err := offline.StillRenders(ctx, before, after, product, offline.WithAnyObjects)
	if _, isBroken := errors.AsType[offline.RegressionError](err); isBroken {
		err = fmt.Errorf("%w\n  correct that if it is in your own files, and otherwise tell the product's makers", err)
	}
	if err != nil {
		return fmt.Errorf("nothing is changed, because with the newer rules %w", err)
	}
	return nil
}
