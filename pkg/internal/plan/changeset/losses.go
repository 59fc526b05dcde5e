package changeset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Loss is data that a hop deletes, or that it leaves behind while it starts on empty volumes.
type Loss struct {
	// Data is a claim, or another object that holds data. Without a cluster, it may be a claim template.
	Data object.ID
	// Holder is the object or claim template whose leaving or deletion causes the loss. It may be the data itself.
	Holder  object.ID
	Deleted bool
	// ByAction is set if an action or a hook deletes the holder.
	ByAction bool
}

// Request returns the request for the approval of a hop's losses.
func Request(hop plan.Hop, losses []Loss) approval.Request {
	request := hop.Request(approval.Data)
	for _, loss := range losses {
		request.Leaving = append(request.Leaving, loss.Holder)
		request.Shown = append(request.Shown, fmt.Sprint(loss.Data, loss.Deleted))
	}
	slices.Sort(request.Shown)
	// What an action selects does not follow from the release's objects, so the approval is for the whole release.
	if slices.ContainsFunc(losses, func(l Loss) bool { return l.ByAction }) {
		request.Leaving = nil
	}
	return request
}

// maxNamed keeps a status within its bounds.
const maxNamed = 40

// Describe says what some losses are.
func Describe(losses []Loss) string {
	var deleted, left []object.ID
	for _, loss := range losses {
		id := loss.Data
		if id.GroupKind() == object.Claim && strings.HasSuffix(id.Name, "-") {
			id.Name += "*"
		}
		if loss.Deleted {
			deleted = append(deleted, id)
		} else {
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
	return leftBehind(hop.Release.Objects(), departures, source)
}

// leftBehind returns the data that goes out of use, if the release starts on empty volumes in its place. A release that
// only drops a part of the product, with its data, starts on none.
func leftBehind(release []*object.Object, departures []Departure, source Source) ([]Loss, error) {
	losses, err := ofDroppedTemplates(release, source)
	if err != nil {
		return nil, err
	}
	startsEmpty := len(losses) > 0
	for _, d := range departures {
		if source.InUse(d.Object.ID) == nil {
			continue
		}
		for _, data := range d.Leaves {
			if data.GroupKind() == object.Claim || data.Custom() {
				losses = append(losses, Loss{Data: data, Holder: d.Object.ID, Deleted: slices.Contains(d.Fate.Takes, data)})
			}
		}
	}
	for _, o := range release {
		if len(losses) == 0 || startsEmpty {
			break
		}
		if startsEmpty, err = replacesData(o, losses, source); err != nil {
			return nil, err
		}
	}
	if !startsEmpty {
		return nil, nil
	}
	return losses, nil
}

// ofDroppedTemplates returns the claims of the templates that a StatefulSet loses, while the StatefulSet itself stays.
func ofDroppedTemplates(release []*object.Object, source Source) (losses []Loss, err error) {
	for _, o := range release {
		if o.ID.GroupKind() != object.StatefulSet {
			continue
		}
		before := source.InUse(o.ID)
		if before == nil || before.Hash == o.Hash {
			continue
		}
		for _, template := range before.ClaimTemplates() {
			if slices.Contains(o.ClaimTemplates(), template) {
				continue
			}
			claims, err := source.Claims(template)
			if err != nil {
				return nil, err
			}
			for _, claim := range claims {
				if !slices.Contains(mounted(o), claim) {
					losses = append(losses, Loss{Data: claim, Holder: template})
				}
			}
		}
	}
	return losses, nil
}

// replacesData reports whether an object of the release starts without the data that goes out of use: it is storage that
// does not exist yet, or a workload that stops mounting one of those claims.
func replacesData(o *object.Object, losses []Loss, source Source) (bool, error) {
	before := source.InUse(o.ID)
	if before != nil && before.Hash == o.Hash {
		return false, nil
	}
	for _, template := range o.ClaimTemplates() {
		if before != nil && slices.Contains(before.ClaimTemplates(), template) {
			continue
		}
		if claims, err := source.Claims(template); len(claims) == 0 {
			return true, err
		}
	}
	if before != nil {
		was := mounted(before)
		is := mounted(o)
		return slices.ContainsFunc(losses, func(l Loss) bool { return slices.Contains(was, l.Data) && !slices.Contains(is, l.Data) }), nil
	}
	sameKind := slices.ContainsFunc(losses, func(l Loss) bool { return l.Holder.GroupKind() == o.ID.GroupKind() })
	newResource := o.ID.Custom() && (sameKind || rules.IsData(o.Content()))
	if !newResource && !isEmptyClaim(o) {
		return false, nil
	}
	exists, err := source.Exists(o.ID)
	return !exists, err
}

// isEmptyClaim reports whether an object is a claim that names neither a volume nor a source of data.
func isEmptyClaim(o *object.Object) bool {
	if o.ID.GroupKind() != object.Claim {
		return false
	}
	content := o.Content().Object
	return object.Text(content, "spec", "volumeName")+object.Text(content, "spec", "dataSource", "name")+
		object.Text(content, "spec", "dataSourceRef", "name") == ""
}

// mounted returns the claims that a workload's pods name.
func mounted(o *object.Object) (claims []object.ID) {
	if !o.ID.HasPods() {
		return nil
	}
	for _, volume := range object.Maps(object.PodTemplate(o.Content()), "spec", "volumes") {
		if name := object.Text(volume, "persistentVolumeClaim", "claimName"); name != "" {
			claims = append(claims, object.ID{Kind: object.Claim.Kind, Namespace: o.ID.Namespace, Name: name})
		}
	}
	return claims
}

// HasData reports whether a product with these objects may store something. Its Namespaces and CRDs do not count. Only a
// cluster could tell what a custom resource of an unknown kind owns, so such a resource counts.
func HasData(ctx context.Context, objects []*object.Object) bool {
	return slices.ContainsFunc(objects, func(o *object.Object) bool {
		if o.ID.Custom() {
			return rules.IsData(o.Content()) || !rules.HasBuiltIn(ctx, o.Content())
		}
		return o.ID.GroupKind() == object.Claim || len(o.ClaimTemplates()) > 0 || len(mounted(o)) > 0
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
