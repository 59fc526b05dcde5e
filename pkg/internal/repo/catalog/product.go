package catalog

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// nearVersion matches 1.2.x, 1,2 and v1, but not common, 00-base or 3rdparty.
var nearVersion = regexp.MustCompile(`^\s*[vV]?\.?\d+\s*($|[.,_-]\d|[.,]\s*([\dxX*]|$))`)

// ProductNames lists, in order, the folders under releases/ that have a product.yaml or a release.
func (r *Repository) ProductNames() ([]string, error) {
	entries, err := fs.ReadDir(r.files, releasesDir)
	names := slices.DeleteFunc(r.folders(releasesDir, entries), func(name string) bool {
		inside, err := fs.ReadDir(r.files, path.Join(releasesDir, name))
		return err == nil && !slices.ContainsFunc(inside, func(e fs.DirEntry) bool {
			return isOwnFile(e, "product") || nearVersion.MatchString(e.Name())
		})
	})
	return names, ignoreAbsence(err)
}

// Product returns a product with all its releases. A fault in any release is a fault of the product, since every
// release can affect the path.
func (r *Repository) Product(name string) (*Product, error) {
	return r.products.Get(name, func() (*Product, error) { return r.loadProduct(name) })
}

func (r *Repository) loadProduct(name string) (*Product, error) {
	dir := path.Join(releasesDir, name)
	if path.Base(dir) != name || path.Dir(dir) != releasesDir {
		return nil, r.noSuchProduct(name)
	}
	entries, err := fs.ReadDir(r.files, dir)
	var faults report
	if errors.Is(err, fs.ErrNotExist) {
		return nil, r.noSuchProduct(name)
	} else if err != nil {
		faults.addRead(dir, err)
	}
	field{name: "the product's name", place: Place{File: dir}, report: &faults}.checkName(name)

	file := faults.root(r.ownFile(&faults, dir, entries, "Product"))
	p := newProduct(name, file)
	for _, folder := range r.folders(dir, entries) {
		if v, err := version.Parse(folder); err == nil {
			p.Releases = append(p.Releases, r.loadRelease(p, v, path.Join(dir, folder), file))
		} else if nearVersion.MatchString(folder) {
			faults.add(Place{File: path.Join(dir, folder)}, err.Error(), "rename the folder; "+
				"one that holds shared files needs a name unlike a version")
		} else if rest, named := strings.CutPrefix(folder, name+"-"); named &&
			strings.Contains(rest, ".") && nearVersion.MatchString(rest) {
			faults.add(Place{File: path.Join(dir, folder)}, "this folder is not a release, so a path would skip it",
				"rename it to "+rest+"; one that holds shared files needs a name unlike a version")
		}
	}
	p.sortReleases(&faults)
	if err := faults.err(); err != nil {
		return nil, err
	}
	return p, nil
}

func (r *Repository) noSuchProduct(name string) error {
	remedy := "add a folder " + releasesDir + "/" + name + "/VERSION that holds its manifests"
	if known, _ := r.ProductNames(); len(known) > 0 {
		remedy = Suggest(name, known)
	}
	return Errors{{Message: "there is no product " + quote(name) + " in " + releasesDir + "/", Remedy: remedy}}
}

func newProduct(name string, f field) *Product {
	spec := decode[api.Product](f)
	p := &Product{
		Name: name, Namespace: name, MaxMinors: f.maxMinors(spec),
		EveryMinor: spec.EveryMinor, EveryMajor: spec.EveryMajor, LatestPatchFirst: spec.LatestPatchFirst, AnyVersion: spec.AnyVersion,
		Upstream: spec.Upstream, channels: spec.Channels, source: f.node, implied: &memo.Table[version.Version, *Release]{},
	}
	f.checkDefaults(spec)
	if spec.Upstream != nil {
		f.key("upstream").checkUpstream(*spec.Upstream)
	}
	if spec.Namespace != "" {
		p.Namespace = spec.Namespace
		f.key("namespace").checkName(spec.Namespace)
	}
	for i, text := range spec.Stops {
		at := f.key("stops").item(i)
		stop := Stop{Range: at.parseRange(text), Place: at.place}
		if stop.Range.HasGaps() {
			at.fail("the stop %q is more than one interval; give each its own entry", text)
		}
		p.Stops = append(p.Stops, stop)
	}
	for channel, want := range spec.Channels {
		at := f.key("channels").key(channel)
		if _, err := version.Parse(channel); err == nil {
			at.fail("the channel %s is named like a release; give it a name such as stable", channel)
		} else if want != latest {
			at.parseRange(want)
		}
	}
	return p
}

func (f field) maxMinors(spec api.Product) uint64 {
	switch {
	case spec.MaxMinors == nil && spec.EveryMinor:
		return 1
	case spec.MaxMinors == nil:
		return 0
	case *spec.MaxMinors < 1:
		f.key("maxMinors").fail("maxMinors is %d, so no hop could leave a minor version; write 1 or more, or remove it", *spec.MaxMinors)
		return 0
	case *spec.MaxMinors > 1 && spec.EveryMinor:
		f.key("maxMinors").fail("maxMinors lets a hop skip a minor version, and everyMinor forbids that; remove one of them")
	}
	return uint64(*spec.MaxMinors)
}

// Place says where a field of product.yaml, such as "channels.stable", is written.
func (p *Product) Place(field string) Place { return p.source.find(field) }

func (p *Product) sortReleases(faults *report) {
	slices.SortStableFunc(p.Releases, func(a, b *Release) int { return a.Version.Compare(b.Version) })
	for i := 1; i < len(p.Releases); i++ {
		a := p.Releases[i-1]
		b := p.Releases[i]
		if a.Version == b.Version {
			faults.add(Place{File: b.Dir}, "this is the same version as "+a.Dir, "remove one of the folders")
		}
	}
}
