package changeset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Loss is data that a hop deletes, or that it leaves behind while it starts on empty volumes.
type Loss struct {
	// Data is a claim, or another object that holds data. Without a cluster, it may be a claim template.
	Data object.ID
	// Holder is the object or claim template whose leaving causes the loss. It may be the data itself. It is zero if
	// the loss has another cause, such as an action.
	Holder  object.ID
	Deleted bool
	// LeftAt is set for the reverse of a loss: the hop returns to data that was left behind at this other version.
	LeftAt version.Version
}

// Request returns the request for the approval of a hop's losses.
func Request(hop plan.Hop, losses []Loss) approval.Request {
	request := hop.Request(approval.Data)
	for _, loss := range losses {
		request.Leaving = append(request.Leaving, loss.Holder)
		request.Shown = append(request.Shown, fmt.Sprint(loss.Data, loss.Deleted, loss.LeftAt))
	}
	slices.Sort(request.Shown)
	// Only the leaving behind of data follows from which objects leave. For all else, the approval is for the whole release.
	if slices.ContainsFunc(losses, func(l Loss) bool { return l.Deleted || l.Holder == object.ID{} }) {
		request.Leaving = nil
	}
	return request
}

// maxNamed keeps a status within its bounds.
const maxNamed = 40

// Describe says what some losses are.
func Describe(losses []Loss) string {
	var deleted, left []object.ID
	var old []string
	for _, loss := range losses {
		id := loss.Data
		if id.GroupKind() == object.Claim && strings.HasSuffix(id.Name, "-") {
			id.Name += "*"
		}
		switch {
		case !loss.LeftAt.IsZero():
			old = append(old, fmt.Sprintf("%s (%s)", id, loss.LeftAt))
		case loss.Deleted:
			deleted = append(deleted, id)
		default:
			left = append(left, id)
		}
	}
	some := func(ids []object.ID) string {
		return object.Some(slices.Compact(slices.SortedFunc(slices.Values(ids), object.ID.Compare)), maxNamed)
	}
	var parts []string
	if len(deleted) > 0 {
		parts = append(parts, "it would delete the data of "+some(deleted))
	}
	if len(left) > 0 {
		parts = append(parts, "it would start on empty volumes, and leave behind the data of "+some(left))
	}
	if len(old) > 0 {
		parts = append(parts, "it would start on data that was left at another version, and skip the hops in between: "+terminal.Some(old, maxNamed))
	}
	return strings.Join(parts, "; ")
}

// Deletion returns the losses of a departure, where its deletion needs an approval. That is in an uninstall: a prune
// deletes data only by a rule that says so.
func (d Departure) Deletion(kind plan.Kind) (losses []Loss) {
	if kind != plan.Uninstall {
		return nil
	}
	for _, data := range d.Fate.Takes {
		losses = append(losses, Loss{Data: data, Holder: d.Object.ID, Deleted: true})
	}
	return losses
}

func lossesOf(hop plan.Hop, departures []Departure, source Source) (losses []Loss, err error) {
	switch hop.Kind {
	case plan.Uninstall:
		for _, d := range departures {
			losses = append(losses, d.Deletion(hop.Kind)...)
		}
		return losses, nil
	case plan.Rollback, plan.Refresh, plan.CatchUp: // These return to, or stay at, the volumes that were in use.
		return nil, nil
	}
	if hop.Fresh() {
		return nil, nil
	}
	left, err := leftBehind(hop.Release.Objects(), departures, source)
	if err != nil {
		return nil, err
	}
	deleted, err := scaledAway(hop.Release, source)
	return append(left, deleted...), err
}

// scaledAway returns the claims that a StatefulSet's retention policy deletes, because the release scales it down.
func scaledAway(release *render.Release, source Source) (losses []Loss, err error) {
	for _, o := range release.Objects() {
		before := source.InUse(o.ID)
		if !plan.DeletesClaimsByScale(release, before, o) {
			continue
		}
		first, end := object.Ordinals(o.Content())
		for _, template := range o.ClaimTemplates() {
			claims, err := source.Claims(template)
			if err != nil {
				return nil, err
			}
			for _, claim := range claims {
				if n, numbered := claim.Ordinal(); !numbered || n < first || n >= end {
					losses = append(losses, Loss{Data: claim, Deleted: true})
				}
			}
		}
	}
	return losses, nil
}

// HasData reports whether a product with these objects may store something. Its Namespaces and CRDs do not count. Only a
// cluster could tell what a custom resource of an unknown kind owns, so such a resource counts.
func HasData(ctx context.Context, objects []*object.Object) bool {
	return slices.ContainsFunc(objects, func(o *object.Object) bool {
		if o.ID.Custom() {
			return rules.IsData(o.Content()) || !rules.HasBuiltIn(ctx, o.Content())
		}
		return o.ID.GroupKind() == object.Claim || len(o.ClaimTemplates()) > 0 || len(mountsOf(o)) > 0
	})
}

// Keys returns the Secrets that a release's charts have generated, if the product may have data. The release may be nil.
func Keys(ctx context.Context, release *render.Release) sets.Set[object.ID] {
	if release == nil {
		return nil
	}
	if generated := release.Generated(); len(generated) > 0 && HasData(ctx, release.Objects()) {
		return sets.New(generated...)
	}
	return nil
}
