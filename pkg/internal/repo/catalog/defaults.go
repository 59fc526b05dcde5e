package catalog

import (
	"maps"
	"path"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// defaultsOf merges a product's defaults with the items of its defaultsFor whose range contains v. It returns nil if
// there is nothing to merge.
func defaultsOf(product *node, v version.Version) (merged *node) {
	if defaults := product.get("defaults"); defaults.is(yaml.MappingNode) {
		merged = defaults
	}
	for _, item := range product.get("defaultsFor").list() {
		versions, err := version.ParseRange(item.get("versions").text())
		if err != nil || !versions.Contains(v) {
			continue
		}
		layer := *item
		layer.fields = maps.Clone(item.fields)
		delete(layer.fields, "versions")
		if merged == nil {
			merged = &layer
		} else {
			merged = mergeRelease(merged, &layer)
		}
	}
	return merged
}

// checkDefaults checks the parts of the defaults that can be checked without a release. The rest is checked with each
// release that the defaults are merged into.
func (f field) checkDefaults(spec api.Product) {
	hasComponents := len(spec.Defaults.Components) > 0
	f.key("defaults").key("downgradeTo").checkDowngradeTo(spec.Defaults.DowngradeTo)
	for i, layer := range spec.DefaultsFor {
		at := f.key("defaultsFor").item(i)
		if at.key("versions").present(layer.Versions) {
			at.key("versions").parseRange(layer.Versions)
		}
		at.key("upgradeFrom").checkOptionalRange(layer.UpgradeFrom)
		at.key("downgradeTo").checkDowngradeTo(layer.DowngradeTo)
		at.key("requires").checkRequires(layer.Requires)
		at.key("supports").key("kubernetes").checkOptionalRange(layer.Supports.Kubernetes)
		at.key("checks").checkChecks(layer.Checks)
		at.key("settle").checkDuration(string(layer.Settle))
		hasComponents = hasComponents || len(layer.Components) > 0
	}
	if spec.AnyVersion && !hasComponents {
		f.key("anyVersion").fail("a release with no folder has nothing to render; " +
			"give defaults its components, with paths such as ../common")
	}
}

// A Series is a range of versions of which product.yaml says what they support, whether or not the catalog has one.
type Series struct{ Versions, Kubernetes version.Range }

// Series returns those of defaultsFor, in its order.
func (p *Product) Series() (all []Series) {
	for _, item := range p.source.get("defaultsFor").list() {
		if supported := item.get("supports").get("kubernetes").text(); supported != "" {
			all = append(all, Series{Range(item.get("versions").text()), Range(supported)})
		}
	}
	return all
}

// imply returns the release that anyVersion makes for a version that has no folder.
func (p *Product) imply(v version.Version) (*Release, error) {
	return p.implied.Get(v, func() (*Release, error) {
		var faults report
		dir := path.Join(releasesDir, p.Name, v.String())
		release := newRelease(p, v, dir, emptyMap(p.Place("anyVersion")), faults.root(p.source))
		if err := faults.err(); err != nil {
			return nil, err
		}
		return release, nil
	})
}

// DefaultUpgradeFrom returns the upgradeFrom that product.yaml gives a version, or "".
func (p *Product) DefaultUpgradeFrom(v version.Version) string {
	return defaultsOf(p.source, v).get("upgradeFrom").text()
}
