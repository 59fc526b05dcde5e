// Package adopt works out the inventory of a product that is already installed. It writes nothing.
package adopt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Claim is the adopt field of a cluster file's entry, which says that a release is already installed.
type Claim struct {
	View    *owned.View
	Desired decide.Desired
}

// Found is the result of inspecting a claim.
type Found struct {
	// Adoption has no entries if none of the release's objects exist.
	record.Adoption
	// Maybe is a later version that the objects also fit, and whose path includes a migration. It is zero if there is
	// no such version.
	Maybe version.Version
	// Differences says which fields the release would change. It is "" if there are none.
	Differences string
	// Reconciled is set if Flux or Argo CD may yet write or delete the objects.
	Reconciled error
	// Strangers names the owners that the objects' marks name, and that cannot be found. It is "" if there are none.
	Strangers string
}

// candidate is a release, with its objects as they are in the cluster.
type candidate struct {
	*render.Release
	// volatile has the objects that differ from one rendering to the next.
	volatile map[object.ID]bool
	current  map[object.ID]*unstructured.Unstructured
	// leftovers are the objects that Hopwise wrote for the product, and that the release lacks.
	leftovers []*record.Entry
}

// Inspect compares the claim with the cluster, and refuses a claim that the cluster contradicts. Otherwise an adopt
// that was left in a file would replay old hops after the record is lost.
func (c Claim) Inspect(ctx context.Context) (found Found, err error) {
	planner := c.Desired.From(nil)
	product, err := planner.Product()
	if product == nil {
		return found, err
	}
	claimed := product.Release(version.MustParse(c.View.Pass.Entry.Adopt))
	if claimed == nil {
		return found, fmt.Errorf("%s: adopt names %s, which the catalog lacks\n"+
			"add that release, so that Hopwise knows which objects it has",
			planner.Entry.Place("adopt"), c.View.Pass.Entry.Adopt)
	}
	reconcilers, err := gitops.All(ctx, c.View.Applier.Observer)
	if err != nil {
		return found, err
	}
	if planner.Revisions, err = helmRevisions(ctx, c.View.Applier.Observer, reconcilers, planner.Entry.Namespace(product)); err != nil {
		return found, err
	}
	release, err := c.loadCandidate(ctx, planner, claimed, nil)
	found.Release = release.Release
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Values(release.current)), installed) {
		return found, err
	}
	compared, err := c.compare(ctx, release, nil)
	if err != nil {
		return found, err
	}
	if len(compared.contradictions) > 0 {
		return found, fmt.Errorf("adopt says %s, but that is not what runs:\n%s\n"+
			"set adopt to the version that runs, with the values and images that it was installed with",
			claimed.Version, shortList(slices.Concat(compared.contradictions, compared.differences)))
	}
	if found.Maybe, err = c.alsoFits(ctx, release, claimed); err != nil {
		return found, err
	}
	if found.Adoption, err = c.adoption(ctx, release, compared.differing, reconcilers); err != nil {
		return found, err
	}
	found.Differences = shortList(compared.differences)
	return found, c.findOldOwners(ctx, &found, release, reconcilers)
}

// shortList joins lines into a list that is short enough to leave room for the remedy in a status.
func shortList(lines []string) string {
	const shown = 15
	var kept []string
	for _, line := range terminal.Few(lines, shown) {
		kept = append(kept, terminal.Clip(line, 220))
	}
	return strings.Join(kept, "\n")
}

// loadCandidate renders a release twice, to learn which objects have random values, and replaces those values with the
// live values. The search for leftovers also covers the kinds in beside, which may be nil.
func (c Claim) loadCandidate(
	ctx context.Context, planner *plan.Planner, release *catalog.Release, beside *render.Release,
) (found candidate, err error) {
	if found.Release, err = planner.Render(release); err != nil {
		return found, err
	}
	again, err := planner.Steady().Render(release)
	if err != nil {
		return found, err
	}
	stable := hashesOf(again)
	found.volatile = map[object.ID]bool{}
	for _, o := range found.Objects() {
		found.volatile[o.ID] = !stable[o.Hash]
	}
	if found.current, err = c.View.Applier.Observer.ReadAll(ctx, found.Objects()); err != nil {
		return found, err
	}
	kept, err := found.KeepRandom(again, found.current)
	if err != nil {
		return found, err
	}
	found.Release = kept
	if err := found.keepChecksums(planner, release); err != nil {
		return found, err
	}
	found.leftovers, err = c.leftovers(ctx, found, beside)
	return found, err
}

func hashesOf(release *render.Release) map[string]bool {
	hashes := map[string]bool{}
	if release != nil {
		for _, o := range release.Objects() {
			hashes[o.Hash] = true
		}
	}
	return hashes
}

func (c Claim) adoption(
	ctx context.Context,
	release candidate,
	differing map[object.ID]bool,
	reconcilers []gitops.Reconciler,
) (record.Adoption, error) {
	adoption := record.Adoption{Release: release.Release, Entries: release.leftovers}
	for stage, component := range release.Components {
		for _, o := range component.Objects {
			policy, err := c.View.Policy(ctx, release.Release, o)
			if err != nil {
				return record.Adoption{}, err
			}
			entry := record.Entry{Object: o, State: record.Adopting, Stage: stage, Prune: policy.Prune}
			if u := release.current[o.ID]; u != nil {
				if c.owner(u) != "" {
					continue
				}
				entry.UID = u.GetUID()
				entry.Differs = differing[o.ID] && o.ID.GroupKind() != object.Job // A Job would run again.
				adoption.Helm = cmp.Or(helmRecord(reconcilers, u), adoption.Helm)
				// Only an apply gives Hopwise the fields of a restored copy, so that a later release can drop them.
				restoredCopy := writtenByHopwise(u) && fields.Copied(u)
				safeToApply := !release.volatile[o.ID] && o.ID.GroupKind() != object.Job
				if restoredCopy && safeToApply {
					entry.State = record.Drifted
				}
			}
			adoption.Entries = append(adoption.Entries, &entry)
		}
	}
	return adoption, nil
}

func installed(u *unstructured.Unstructured) bool {
	return !object.IDOf(u).Shared() && !object.Kept(u)
}

// owner returns the other installation that has applied an object, or "".
func (c Claim) owner(u *unstructured.Unstructured) string {
	if !fields.Applied(u.GetManagedFields()) {
		return ""
	}
	return c.View.Others.Named(u.GetAnnotations()[object.OwnerAnnotation])
}
