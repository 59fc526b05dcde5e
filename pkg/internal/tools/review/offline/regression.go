package offline

import (
	"context"
	"fmt"
	"io/fs"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Strictness says what a change of a catalog must leave as it is.
type Strictness bool

// A release must always render as before, in the same namespace. It may also have to keep every object.
const (
	WithAnyObjects Strictness = false
	WithAllObjects Strictness = true
)

// RegressionError says that a release which was in use would no longer be what it was.
type RegressionError struct{ error }

// StillRenders returns an error if a change of a product's files breaks the release that some cluster asks for. With no
// such cluster, it tries the newest release.
func StillRenders(ctx context.Context, before, after fs.FS, name string, strictness Strictness) error {
	was := Open(before)
	is := Open(after)
	product, err := is.Product(name)
	if err != nil {
		return RegressionError{err}
	}
	var cache Cache
	for _, planner := range usersOf(ctx, was, name) {
		target, err := planner.Target(version.Version{})
		if err != nil || product.Release(target.Version) == nil {
			continue
		}
		subject := fmt.Sprintf("%s %s in the cluster %s", planner.Entry.Name, target.Version, planner.Cluster.Name)
		isInUse := planner.Cluster.File != ""
		from := planner.Entry.Namespace(target.Release.Product)
		if to := planner.Entry.Namespace(product); from != to && isInUse {
			return fmt.Errorf("%s would move from the namespace %s to %s\n  write namespace: %[2]s in its entry", subject, from, to)
		}
		old, err := cache.RenderInCluster(planner, target.Release)
		if err != nil { // It may need its cluster, so only what it names can be checked.
			if name := missingPath(after, product.Release(target.Version)); name != "" && missingPath(before, target.Release) == "" {
				return RegressionError{fmt.Errorf("%s would need %s, which is not there", subject, name)}
			}
			continue
		}
		planner.Repository = is
		rendered, err := cache.RenderInCluster(planner, product.Release(target.Version))
		if err != nil {
			return RegressionError{fmt.Errorf("%s would no longer render\n%w", subject, err)}
		}
		kept := plan.IDs(rendered)
		lost := slices.IndexFunc(old.Objects(), func(o *object.Object) bool { return !kept[o.ID] })
		if strictness == WithAllObjects && lost >= 0 && isInUse {
			return RegressionError{fmt.Errorf("%s would lose %s", subject, old.Objects()[lost].ID)}
		}
	}
	return nil
}

// missingPath returns a file or folder that a release names and that is not there, or "".
func missingPath(files fs.FS, release *catalog.Release) string {
	for _, name := range release.Paths() {
		if _, err := fs.Stat(files, name); err != nil {
			return name
		}
	}
	return ""
}

// usersOf returns a planner for each entry of a product, or else for the product with its defaults.
func usersOf(ctx context.Context, repository *catalog.Repository, product string) (planners []plan.Planner) {
	names, _ := repository.ClusterNames() // What could not be read before is no regression.
	for _, name := range names {
		cluster, err := repository.Cluster(name)
		if err != nil {
			continue
		}
		for _, entry := range cluster.Entries {
			if entry.Spec.Product == product && !entry.Spec.Absent {
				planners = append(planners, plan.Planner{Context: ctx, Repository: repository, Cluster: cluster, Entry: entry})
			}
		}
	}
	if cluster, entry := catalog.DefaultCluster(product); len(planners) == 0 {
		planners = append(planners, plan.Planner{Context: ctx, Repository: repository, Cluster: cluster, Entry: entry})
	}
	return planners
}
