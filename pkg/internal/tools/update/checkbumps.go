package update

import (
	"context"
	"errors"
	"fmt"
	"os"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// checkBumps refuses edits that would send a cluster to a release that does not render with its entry, be that the
// target or a hop on the way.
func checkBumps(ctx context.Context, root string, drafts []*upstream.Draft, edits map[string][]byte) error {
	if len(edits) == 0 {
		return nil
	}
	files := overlay.New(os.DirFS(root)).Apply(edits)
	for _, d := range drafts {
		files.Apply(d.Content())
	}
	before := catalog.Open(os.DirFS(root))
	after := offline.Open(files)
	names, err := after.ClusterNames()
	if err != nil {
		return err
	}
	var cache offline.Cache
	for _, name := range names {
		was, errBefore := before.Cluster(name)
		cluster, errAfter := after.Cluster(name)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return err
		}
		for _, entry := range cluster.Entries {
			old := catalog.Find(was.Entries, entry.Name)
			if old == nil || entry.Spec.Absent || old.Spec.Version == entry.Spec.Version {
				continue
			}
			from, _ := (&plan.Planner{Repository: before, Entry: old}).Target(version.Version{}) // Zero gives a first install.
			planner := plan.Planner{Context: ctx, Repository: after, Cluster: cluster, Entry: entry, From: from.Version}
			if err := checkHops(&cache, planner); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkHops(cache *offline.Cache, planner plan.Planner) error {
	found, err := cache.Plan(planner)
	if err != nil {
		return nil //nolint:nilerr // The way up was found before, and a way down has its warning.
	}
	for _, hop := range found.Hops {
		if hop.Err == nil {
			continue
		}
		product, _ := planner.Product() // The plan was made from it.
		_, err := cache.RenderInCluster(planner, product.Release(hop.To))
		if _, mayWorkInCluster := errors.AsType[render.GuessError](err); err != nil && !mayWorkInCluster {
			return fmt.Errorf("%s %s does not render for the cluster %s, so nothing is changed\n%w\n"+
				"  run update without --bump to get the releases, correct what is named above, and then bump",
				planner.Entry.Name, hop.To, planner.Cluster.Name, err)
		}
	}
	return nil
}
