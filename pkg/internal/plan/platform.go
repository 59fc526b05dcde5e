package plan

import (
	"errors"
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// CheckPlatform checks a release's requirements against the version that the API server reports, and against the
// version of Hopwise.
func CheckPlatform(release *render.Release, kubernetes string, hopwise version.Version) error {
	var errs []error
	if wanted := release.Requires.Kubernetes; wanted != "" {
		if have, err := version.ParseKubernetes(kubernetes); err != nil {
			errs = append(errs, fmt.Errorf("the server's version: %w", err))
		} else if !catalog.Range(wanted).Contains(have) {
			errs = append(
				errs,
				fmt.Errorf(
					"%s requires Kubernetes %s, and the cluster has %s\nchoose a version that suits the cluster, "+
						"or correct requires: 1.30 means that minor alone, and \">=1.30\" any later one too",
					release.Scope.Version,
					wanted,
					kubernetes,
				),
			)
		}
	}
	if wanted := release.Requires.Hopwise; wanted != "" && !catalog.Range(wanted).Contains(hopwise) {
		errs = append(errs, fmt.Errorf("%s requires Hopwise %s, and this is %s\n"+
			"upgrade Hopwise first", release.Scope.Version, wanted, hopwise))
	}
	return errors.Join(errs...)
}
