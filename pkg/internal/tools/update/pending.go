package update

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// pending is all that an update has yet to write.
type pending struct {
	root   string
	drafts []*upstream.Draft
	edits  map[string][]byte
}

// after returns the repository as it will be.
func (w *pending) after() overlay.FS {
	files := overlay.New(os.DirFS(w.root)).Apply(w.edits)
	for _, d := range w.drafts {
		files.Apply(d.Content())
	}
	return files
}

// write refuses to break a release that is in use, or to bump to one that is broken.
func (w *pending) write(ctx context.Context, changes []Change) error {
	if len(w.drafts)+len(w.edits) == 0 {
		return nil
	}
	before := os.DirFS(w.root)
	after := w.after()
	if err := upstream.CheckNeeds(before, w.drafts); err != nil {
		return err
	}
	for _, c := range changes {
		if len(c.Rules.Edits) == 0 {
			continue
		}
		if err := upstream.CheckInUse(ctx, before, after, c.Name); err != nil {
			return c.withWithdrawals(fmt.Errorf("%s: %w", c.Name, err))
		}
	}
	if slices.ContainsFunc(changes, func(c Change) bool { return len(c.Bumped) > 0 }) {
		if err := checkBumps(ctx, catalog.Open(before), offline.Open(after)); err != nil {
			return err
		}
	}
	return upstream.Write(ctx, w.root, w.drafts, w.edits)
}

// checkBumps refuses edits that would send a cluster to a release that does not render with its entry, be that the
// target or a hop on the way.
func checkBumps(ctx context.Context, before, after *catalog.Repository) error {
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
	found, err := cache.PlanFromCatalog(planner)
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
