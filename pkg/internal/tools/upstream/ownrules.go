package upstream

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

var manifestName = regexp.MustCompile(`(?i)\.(yaml|yml|json|tmpl)$`)

// MayShipRules reports whether any of the upstream's releases could bring a release.yaml.
func (f *Feed) MayShipRules() bool {
	return f.vendor != nil || slices.ContainsFunc(f.Sources, reachesTop)
}

// reachesTop reports whether a source could put a release.yaml into the release's folder.
func reachesTop(s api.UpstreamSource) bool {
	names := s.Paths
	if len(names) == 0 {
		names = []string{s.URL}
	}
	return !s.ListOnly && path.Clean(s.Into) == "." && slices.ContainsFunc(names, func(name string) bool {
		isFolder := !manifestName.MatchString(name) || path.Base(name) == indexFile
		return isReleaseFile(path.Base(name)) || isArchiveName(name) || (isFolder && len(names) == 1)
	})
}

// ShipsRules reports whether a release brings a release.yaml. It keeps nothing of what it fetches to find out, as there
// may be hundreds of releases.
func (f *Feed) ShipsRules(ctx context.Context, v version.Version) (bool, error) {
	if f.vendor != nil {
		return len(f.vendor.ruleFiles(f.vendor.product.Release(v))) > 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for i, s := range f.Sources {
		if !reachesTop(s) {
			continue
		}
		request, err := f.request(ctx, i, v)
		if err != nil {
			return false, err
		}
		request.bare = true
		ships, err := f.inspected.Get(request.content, func() (bool, error) {
			d, err := download(ctx, request)
			return err == nil && d.hasOwnRules(), err
		})
		if _, isMissing := errors.AsType[missingPath](err); err != nil && !isMissing {
			return false, fmt.Errorf("%s may ship a migration that no path may skip, and cannot be fetched: %w\n"+
				"  to do without it, take it out of upstream.versions, as with !=%[1]s", v, err)
		} else if ships {
			return true, nil
		}
	}
	return false, nil
}
