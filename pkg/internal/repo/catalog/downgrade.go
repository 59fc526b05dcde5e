package catalog

import (
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// NoDowngrade is the downgradeTo of a release that nothing may go back from.
const NoDowngrade = "none"

// AllowsDowngrade reports whether a downgradeTo, which was checked when it was read, covers a version.
func AllowsDowngrade(downgradeTo string, to version.Version) bool {
	return downgradeTo != "" && downgradeTo != NoDowngrade && Range(downgradeTo).Contains(to)
}

// DowngradeTo returns that field for a version that runs. If the catalog no longer has the release, the value that was
// recorded with it counts, and where that is empty, the product's defaults. A default of none always counts.
func (p *Product) DowngradeTo(v version.Version, recorded string) string {
	if release := p.Release(v); release != nil {
		return release.Spec.DowngradeTo
	}
	if byDefault := defaultsOf(p.source, v).get("downgradeTo").text(); recorded == "" || byDefault == NoDowngrade {
		return byDefault
	}
	return recorded
}

func (f field) checkDowngradeTo(text string) {
	if text != NoDowngrade {
		f.checkOptionalRange(text)
	}
}
