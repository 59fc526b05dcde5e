// Package probe answers the gates' questions about the live cluster. Its clients refuse every write but a dry run.
package probe

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/changes"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/preflight"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// Cluster is one installation's cluster, in one pass.
type Cluster struct {
	pass    *work.Pass
	view    *owned.View
	changes changes.Finder
	desired decide.Desired
	served  func(context.Context) (*cluster.Served, error)
}

var errReadOnly = errors.New("a gate does not write")

// New returns a probe that sees what a view sees.
func New(view owned.View, memory *drift.Memory, desired decide.Desired, served func(context.Context) (*cluster.Served, error)) Cluster {
	refuse := func() error { return errReadOnly }
	pass := *view.Pass
	applier := *view.Applier
	applier.Client = applier.Client.Restricted(refuse)
	applier.Observer = applier.Observer.Restricted(refuse)
	pass.Client = applier.Client
	pass.Observer = applier.Observer
	pass.Save = func(context.Context) error { return errReadOnly }
	view.Pass = &pass
	view.Applier = &applier
	finder := changes.Finder{View: &view, Checker: drift.NewChecker(&view, memory)}
	return Cluster{pass: &pass, view: &view, changes: finder, desired: desired, served: served}
}

// Served returns the APIs that the cluster serves now.
func (c Cluster) Served(ctx context.Context) (*cluster.Served, error) { return c.served(ctx) }

// Installed looks for the release that the entry's adopt names.
func (c Cluster) Installed(ctx context.Context) (adopt.Found, error) {
	return adopt.Claim{View: c.view, Desired: c.desired}.Inspect(ctx)
}

// Stragglers looks at the units that a catch-up would move.
func (c Cluster) Stragglers(ctx context.Context, catchUp plan.Hop, next version.Version) (step.Outcome, bool, error) {
	return rollout.Stragglers(ctx, c.pass, catchUp, next, func(ctx context.Context, unit rollout.Unit) (*unstructured.Unstructured, error) {
		return c.view.LiveOrContent(ctx, unit.Content)
	})
}

// Preflight tests a hop's remaining steps, and its checks, against the cluster.
func (c Cluster) Preflight(ctx context.Context, hop plan.Hop, steps []plan.Step, checks []api.Check) ([]string, error) {
	c.pass.Announce("checking " + hop.String())
	set, err := c.changes.Of(ctx, hop, objectsOf(steps))
	if err != nil {
		return nil, err
	}
	writes, err := c.view.ChangesOf(ctx, hop, set.Written())
	if err != nil {
		return nil, err
	}
	check := preflight.HopCheck{
		Hop: hop, Steps: steps, ChangeSet: set, Writes: writes,
		Vars: c.pass.GuardVars(hop), Record: c.pass.Record, Ownership: c.view.Ownership(),
		Checks:      slices.DeleteFunc(slices.Clone(checks), func(check api.Check) bool { return c.pass.Skips(check.Expect) }),
		AcceptsLoss: c.pass.Approvals().Has(hop.Request(approval.CRDs)),
	}
	return check.Run(ctx)
}

// Losses returns the data that a hop would delete or leave behind.
func (c Cluster) Losses(ctx context.Context, hop plan.Hop, steps []plan.Step) ([]changeset.Loss, error) {
	return c.changes.Losses(ctx, hop, steps)
}

// DroppedValues returns the entry's values that lose their effect in a hop.
func (c Cluster) DroppedValues(hop plan.Hop) []reads.Path {
	return c.desired.From(hop.Previous).DroppedValues(hop)
}

// RenamedTooEarly returns the keys that have left the entry, and that a hop still needs.
func (c Cluster) RenamedTooEarly(hop plan.Hop) []reads.Path {
	return c.desired.From(hop.Previous).RenamedTooEarly(hop)
}

// objectsOf returns each object that some steps apply, once.
func objectsOf(steps []plan.Step) []*object.Object {
	var objects []*object.Object
	listed := map[object.ID]bool{}
	for _, s := range steps {
		for _, o := range s.Objects {
			if !listed[o.ID] {
				listed[o.ID] = true
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// KeptData returns the existing objects in which a release would find data, each with the mark of its version or "".
func (c Cluster) KeptData(ctx context.Context, release *render.Release) (map[object.ID]string, []string, error) {
	observer := c.view.Applier.Observer
	var ids []object.ID
	for _, o := range release.Objects() {
		if o.ID.Custom() || (o.ID.HoldsData() && !o.ID.Shared()) {
			ids = append(ids, o.ID)
		}
	}
	found, err := observer.Probe(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	marks := map[object.ID]string{}
	for id, live := range found {
		if live.Annotations[object.KeptAnnotation] != "" {
			marks[id] = live.Annotations[object.KeptVersionAnnotation]
		}
	}
	if err := c.dropEmptyCRDs(ctx, release, marks); err != nil {
		return nil, nil, err
	}
	claims, err := observer.ClaimsOf(ctx, release.Objects())
	for _, claim := range claims {
		marks[object.IDOf(claim)] = claim.GetAnnotations()[object.KeptVersionAnnotation]
	}
	if apierrors.IsForbidden(err) {
		warning := "the claims of its StatefulSets cannot be listed, so it is not known whether an uninstall has left data in them"
		return marks, []string{warning}, nil
	}
	return marks, nil, err
}

func (c Cluster) dropEmptyCRDs(ctx context.Context, release *render.Release, marks map[object.ID]string) error {
	for _, o := range release.Objects() {
		if _, kept := marks[o.ID]; !kept || o.ID.GroupKind() != object.CRD {
			continue
		}
		hasObjects, err := c.view.Applier.Observer.Any(ctx, crd.Read(o).Kind)
		if workload.Unlistable(err) { // It may well have objects, and the install may bring their webhook back.
			continue
		}
		if err != nil {
			return err
		}
		if !hasObjects {
			delete(marks, o.ID)
		}
	}
	return nil
}
