package importer

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/recipe"
)

// fluxSuffix matches the digest or the commit that Flux adds to a chart's version.
var fluxSuffix = regexp.MustCompile(`\+[0-9a-f]{12}(\.\d+)?$`)

// reuse chooses the product and the version, and reports whether the catalog has that release.
func (im *importer) reuse(i *Imported, runs running) (bool, error) {
	product := im.Product
	givenVersion := im.Version
	if entry := im.listed(i); entry != nil {
		product = cmp.Or(product, entry.Spec.Product)
		givenVersion = cmp.Or(givenVersion, entry.Spec.Adopt)
	}
	repository := catalog.Open(im.files)
	chartReleases := im.releasesOf(repository, product, runs.name)
	published := fluxSuffix.ReplaceAllString(runs.version, "")
	own, _ := version.ParseWritten(published) // It is zero for a version such as 0.1.
	v, err := version.ParseWritten(cmp.Or(givenVersion, published))
	if givenVersion == "" {
		// The catalog may have the release under a version that someone chose, if the chart's own version is a
		// placeholder.
		same := slices.DeleteFunc(slices.Clone(chartReleases), func(r chartRelease) bool {
			if r.chartVersion != runs.version {
				return true
			}
			difference, otherDefaults := im.differenceFrom(r, runs)
			return difference != "" || otherDefaults
		})
		if len(same) > 0 && !slices.ContainsFunc(same, func(r chartRelease) bool { return r.Version == own }) {
			if len(same) > 1 {
				return false, fmt.Errorf("%s and %s both have its chart\n"+
					"  say with --version which one runs", same[0].Dir, same[1].Dir)
			}
			v = same[0].Version
			err = nil
		}
	}
	isNew := !slices.ContainsFunc(chartReleases, func(r chartRelease) bool { return r.chartVersion == runs.version })
	if givenVersion == "" && isNew && runs.content != nil && goesByAppVersion(runs.name, chartReleases) {
		if app, notAVersion := version.ParseWritten(runs.content.AppVersion()); notAVersion == nil {
			v = app
			err = nil
		}
	}
	if err != nil {
		return false, fmt.Errorf("the version of the chart %s is %q, which is not three numbers\n"+
			"  give the version that runs with --version", runs.name, runs.version)
	}
	if at := slices.IndexFunc(chartReleases, func(r chartRelease) bool { return r.Version == v }); len(chartReleases) > 0 {
		exact := slices.IndexFunc(chartReleases, func(r chartRelease) bool { return r.Version == v && r.chartVersion == runs.version })
		// Flux may add a digest to a chart's version. That reaches labels, so such a chart cannot stand for another.
		otherSuffix := at >= 0 && exact < 0 && strings.Contains(runs.version+chartReleases[at].chartVersion, "+")
		if otherSuffix && product == "" {
			product = asName(runs.name + "-" + i.Installation)
		} else {
			product = chartReleases[max(at, exact, 0)].Product.Name
		}
	}
	i.product = cmp.Or(product, asName(runs.name))
	i.version = v
	im.startEntry(i)
	return im.has(repository, i, runs)
}

// goesByAppVersion reports whether a chart's releases are named for its appVersion: by the upstream of the product that
// has the chart, or with no such product by its recipe.
func goesByAppVersion(chart string, known []chartRelease) bool {
	if len(known) == 0 {
		return recipe.GoesByAppVersion(chart)
	}
	first := known[0]
	if u := first.Product.Upstream; u != nil && len(u.Sources) > 0 {
		return u.Sources[0].AppVersion
	}
	return first.chartVersion != first.Version.String() && recipe.GoesByAppVersion(chart)
}

// has reports whether the catalog has the release. It fails if the release of that name is another chart.
func (im *importer) has(repository *catalog.Repository, i *Imported, runs running) (bool, error) {
	i.Dir = path.Join("releases", i.product, i.version.String())
	if _, err := fs.Stat(im.files, path.Dir(i.Dir)); err != nil {
		return false, nil //nolint:nilerr // The product is new.
	}
	product, err := repository.Product(i.product)
	if err != nil {
		return false, err
	}
	at := slices.IndexFunc(product.Releases, func(r *catalog.Release) bool { return r.Version == i.version })
	if at < 0 {
		if len(product.Releases) > 0 && len(im.releasesOf(repository, i.product, runs.name)) == 0 && im.Product == "" {
			return false, fmt.Errorf("%s has no release of the chart %s, and may be another product\n"+
				"  give --product a name of its own, or this one to add it there", path.Dir(i.Dir), runs.name)
		}
		return false, nil
	}
	i.Dir = product.Releases[at].Dir
	difference, otherDefaults := im.differenceFrom(im.chartOf(product.Releases[at]), runs)
	if otherDefaults {
		i.note("%s has other defaults than the chart that runs", path.Join(i.Dir, "values.yaml"))
	}
	if difference != "" {
		return false, fmt.Errorf("%s is not the chart that runs: %s\n"+
			"  give the version that runs with --version, or another product's name with --product", i.Dir, difference)
	}
	return true, nil
}

// chartRelease is a release of the catalog, with its chart. The chart's fields are empty unless exactly one of the
// release's components is a chart's folder.
type chartRelease struct {
	*catalog.Release
	chartDir, chartName, chartVersion string
}

func (im *importer) chartOf(release *catalog.Release) chartRelease {
	found := chartRelease{Release: release}
	for _, component := range release.Spec.Components {
		var metadata struct{ Name, Version string }
		dir := release.Path(component.Path)
		if data, err := fs.ReadFile(im.files, path.Join(dir, "Chart.yaml")); err != nil || yaml.Unmarshal(data, &metadata) != nil {
			continue
		}
		if found.chartDir != "" {
			return chartRelease{Release: release}
		}
		found = chartRelease{release, dir, metadata.Name, metadata.Version}
	}
	return found
}

// releasesOf returns the releases that have a chart of that name, in one product or in all products.
func (im *importer) releasesOf(repository *catalog.Repository, only, chart string) (found []chartRelease) {
	names, _ := repository.ProductNames() // A fault is reported if it is in the product that is chosen.
	for _, name := range names {
		if only != "" && name != only {
			continue
		}
		if product, err := repository.Product(name); err == nil {
			for _, release := range product.Releases {
				if r := im.chartOf(release); r.chartName == chart {
					found = append(found, r)
				}
			}
		}
	}
	return found
}

func (im *importer) differenceFrom(r chartRelease, runs running) (difference string, otherDefaults bool) {
	if r.chartDir == "" {
		return "it is not one chart's folder", false
	}
	loaded, err := loadChart(im.files, r.chartDir)
	if err != nil {
		return err.Error(), false
	}
	return runs.differenceFrom(loaded), runs.hasOtherDefaults(loaded)
}
