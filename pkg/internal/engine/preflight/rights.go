package preflight

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/action"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// rights has, for each right that is needed, the objects that it is needed for. An empty name stands for any object.
type rights struct {
	served  *cluster.Served
	defined []crd.Definition
	names   map[right][]string
}

func (r rights) need(kind schema.GroupKind, namespace, name string, verbs ...string) {
	needed := right{Group: kind.Group, Namespace: namespace}
	if mapping, err := r.served.Nearest(kind.WithVersion("")); err == nil {
		needed.Resource = mapping.Resource.Resource
		if !r.served.Namespaced[mapping.GroupVersionKind] {
			needed.Namespace = ""
		}
	} else if at := slices.IndexFunc(r.defined, func(d crd.Definition) bool { return d.Kind == kind }); at >= 0 {
		needed.Resource = r.defined[at].Plural
	} else {
		return
	}
	for _, verb := range verbs {
		needed.Verb, needed.Subresource, _ = strings.Cut(verb, " ")
		r.names[needed] = append(r.names[needed], name)
	}
}

func (h *HopCheck) needed(ctx context.Context, collect func(context.Context, rights) error) (map[right][]string, error) {
	served, err := h.Applier.Client.Kinds.Served(ctx)
	if err != nil {
		return nil, err
	}
	r := rights{served, crd.Definitions(h.Release.Objects()), map[right][]string{}}
	return r.names, collect(ctx, r)
}

func (h *HopCheck) hopRights(ctx context.Context, r rights) error {
	for _, c := range h.changes {
		id := c.Object.ID
		r.need(id.GroupKind(), id.Namespace, id.Name, "patch")
		if h.Inventory.Get(id) == nil {
			r.need(id.GroupKind(), id.Namespace, id.Name, "create")
		}
	}
	if absent, err := h.lacksNamespace(ctx); err != nil {
		return err
	} else if absent {
		r.need(object.Namespace, "", "", "create")
	}
	for _, c := range plan.CRDChanges(h.Previous, h.Release.Objects()) {
		if len(c.Before.Dropped(c.After)) > 0 {
			r.need(c.Before.Kind, "", "", "list", "update")
			r.need(object.CRD, "", c.Before.Object.ID.Name, "update status")
		}
	}
	for _, departure := range h.ChangeSet.Departures {
		if id := departure.Object.ID; departure.Deleted() && h.Inventory.Get(id).State != record.Kept {
			r.need(id.GroupKind(), id.Namespace, id.Name, "delete")
		}
	}
	for _, s := range h.Steps {
		h.stepRights(ctx, r, s)
	}
	return nil
}

// mayRecreate checks the rights that only a dry run shows the need for.
func (h *HopCheck) mayRecreate(ctx context.Context, ids []object.ID) error {
	if len(ids) == 0 {
		return nil
	}
	return h.permissions(ctx, func(_ context.Context, r rights) error {
		for _, id := range ids {
			r.need(id.GroupKind(), id.Namespace, id.Name, "delete")
		}
		return nil
	})
}

// lacksNamespace reports whether the hop will have to create the product's namespace.
func (h *HopCheck) lacksNamespace(ctx context.Context) (bool, error) {
	namespace := h.Release.Scope.Namespace
	if !slices.ContainsFunc(h.changes, func(c change) bool { return c.Object.ID.Namespace == namespace }) {
		return false, nil
	}
	found, err := h.Applier.Observer.Get(ctx, "v1", object.Namespace.Kind, "", namespace)
	return found == nil && err == nil, err
}

func (h *HopCheck) stepRights(ctx context.Context, r rights, s plan.Step) {
	for _, hook := range s.Hooks {
		r.need(hook.Object.ID.GroupKind(), hook.Object.ID.Namespace, hook.Object.ID.Name, "get", "create", "patch", "delete")
	}
	for _, a := range s.Actions() {
		if filled, err := h.Release.Fill(ctx, a, render.Moment{From: s.From}); err == nil {
			a = filled // A unit's action may need its unit, and is then taken as it is written.
		}
		h.actionRights(ctx, r, a)
	}
}

func (h *HopCheck) actionRights(ctx context.Context, r rights, a api.Action) {
	if catalog.FileOf(a) != "" {
		objects, _ := h.Release.File(ctx, a, render.Moment{From: h.From})
		for _, o := range objects {
			r.need(o.ID.GroupKind(), o.ID.Namespace, "", "get", "create")
			if a.Create != nil {
				continue
			}
			r.need(o.ID.GroupKind(), o.ID.Namespace, "", "patch")
			if o.ID.GroupKind() != object.Job && !o.ID.HoldsData() { // What comes with a Job goes at the end of the hop.
				r.need(o.ID.GroupKind(), o.ID.Namespace, "", "delete")
			}
		}
	}
	sel := plan.Selector(a, h.Release.Scope.Namespace)
	for _, d := range r.defined {
		if a.StorageVersion != nil && expr.MayMatch(sel, d.Object.ID) {
			r.need(d.Kind, "", "", "list", "update")
			r.need(object.CRD, "", d.Object.ID.Name, "update status")
		}
	}
	kind, err := action.KindOf(r.served, sel)
	if sel.Kind == "" || err != nil || strings.Contains(sel.Namespace, "{{") {
		return
	}
	verb := "patch"
	if a.Delete != nil {
		verb = "delete"
		if kind.GroupKind() == object.Pod {
			verb = "create eviction"
		}
	}
	r.need(kind.GroupKind(), strings.TrimPrefix(sel.Namespace, "*"), "", "list", "get", verb)
}
