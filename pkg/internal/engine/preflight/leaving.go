package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// checkLeaving finds a new object that needs something that a leaving object holds. The leaving object is deleted only
// by the prune, and the prune runs only once the new object is healthy.
func (h *HopCheck) checkLeaving(ctx context.Context) error {
	h.blocked = map[object.ID]bool{}
	leaving := slices.DeleteFunc(slices.Clone(h.ChangeSet.Departures), func(d changeset.Departure) bool { return !rules.MayHold(d.Object.ID) })
	if len(leaving) == 0 || h.Kind == plan.Uninstall {
		return nil
	}
	var holders []*unstructured.Unstructured
	for _, departure := range leaving {
		item, err := h.Applier.Cache.Get(ctx, departure.Object.ID, departure.Object.Version)
		if err != nil {
			return err
		}
		if item != nil && item.GetDeletionTimestamp() == nil {
			holders = append(holders, item.Unstructured)
		}
	}
	var errs []error
	for _, c := range h.changes {
		if len(holders) > 0 && rules.MayHold(c.Object.ID) {
			errs = append(errs, h.checkConflicts(ctx, c, holders))
		}
	}
	return refusal(errs...)
}

func (h *HopCheck) checkConflicts(ctx context.Context, c change, holders []*unstructured.Unstructured) error {
	next := c.Object.Content()
	for _, old := range holders {
		hold, contested := rules.Contested(next, old, h.accessModes())
		if !contested {
			continue
		}
		id := object.IDOf(old)
		if h.touchedBefore(ctx, c.step, id, false) {
			h.blocked[c.Object.ID] = true
			continue
		}
		message := fmt.Sprintf("%s needs %s that %s has until the prune\nto clear the way, add to release.yaml: actions: [%s]",
			c.Object.ID, hold.What, id, h.deleteActionFor(h.Steps[c.step], old))
		if hold.Sure {
			return fmt.Errorf("%s: %s", c.Object.Source, message)
		}
		h.warnings = append(h.warnings, strings.Replace(message, " needs ", " may need ", 1))
	}
	return nil
}

// deleteActionFor returns the action that deletes an object just before a step.
func (h *HopCheck) deleteActionFor(s plan.Step, old *unstructured.Unstructured) string {
	selector := fmt.Sprintf("apiVersion: %s, kind: %s, name: %s", old.GetAPIVersion(), old.GetKind(), old.GetName())
	if namespace := old.GetNamespace(); namespace != "" && namespace != h.Release.Scope.Namespace {
		selector += ", namespace: " + namespace
	}
	when := ""
	if h.Kind != plan.Upgrade {
		when = fmt.Sprintf(" when: [%s],", h.Kind)
	}
	return fmt.Sprintf("{name: make-way, before: %s,%s optional: true, delete: {select: {%s}}}", s.Key.Name, when, selector)
}

// accessModes returns the access modes of the release's claims.
func (h *HopCheck) accessModes() map[object.ID][]string {
	if h.claims == nil {
		h.claims = map[object.ID][]string{}
		for _, o := range h.Release.Objects() {
			if o.ID.GroupKind() == object.Claim {
				h.claims[o.ID], _, _ = unstructured.NestedStringSlice(o.Content().Object, "spec", "accessModes")
			}
		}
	}
	return h.claims
}
