package catalog

import (
	"cmp"
	"io/fs"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Place says where a field such as "upgradeFrom" or "actions.NAME" is written, which may be in product.yaml. For a
// field that is not written anywhere, it returns the release's file or folder.
func (r *Release) Place(field string) Place {
	return cmp.Or(r.source.find(field), Place{File: r.Dir})
}

func (r *Repository) loadRelease(p *Product, v version.Version, dir string, product field) *Release {
	entries, err := fs.ReadDir(r.files, dir)
	if err != nil {
		product.report.addRead(dir, err)
	}
	return newRelease(p, v, dir, r.ownFile(product.report, dir, entries, "Release"), product)
}

// newRelease merges a release's own file over the defaults that product.yaml has for its version. The node own is nil
// if the release's file cannot be read.
func newRelease(p *Product, v version.Version, dir string, own *node, product field) *Release {
	release := &Release{Product: p, Version: v, Dir: dir, source: own}
	if own == nil {
		return release
	}
	if defaults := defaultsOf(product.node, v); defaults != nil {
		release.source = mergeRelease(defaults, own)
	}
	f := product.report.root(release.source)
	release.Spec = decode[api.Release](f)
	release.fillIn()
	// With product.yaml unreadable, a release would seem to lack what its defaults give it.
	if product.place != (Place{}) {
		f.checkRelease(release)
	}
	return release
}

func (r *Release) fillIn() {
	if len(r.Spec.Components) == 0 {
		r.Spec.Components = []api.Component{{Name: r.Product.Name}}
	}
	for i := range r.Spec.Components {
		r.Spec.Components[i].Path = cmp.Or(r.Spec.Components[i].Path, ".")
	}
	// As text, "withdrawn: false" would withdraw the release.
	if n := r.source.get("withdrawn"); n != nil {
		switch value, _ := yamlfile.Value(n.yaml); value {
		case false:
			r.Spec.Withdrawn = ""
		case true:
			r.Spec.Withdrawn = "no reason given"
		}
	}
}
