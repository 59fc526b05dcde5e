package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// shown is how many faults of one sort a refusal lists.
const shown = 10

// Hop is the preflight of the next hop, against the live cluster.
type Hop struct {
	plan.Hop
	// Steps are those that are still to run.
	Steps  []plan.Step
	Checks []api.Check
	Vars   expr.Vars
	Record *record.Record
	Ownership
	// AcceptsLoss is set if what the hop's CRDs do to existing objects is approved.
	AcceptsLoss bool

	changes  []change
	warnings []string
	// redefined has, by kind, the step that changes its CRD.
	redefined map[schema.GroupKind]int
	// blocked has the objects that need what a leaving one holds, and so have no dry run.
	blocked map[object.ID]bool
	claims  map[object.ID][]string
}

// change is an object that the hop will write, and the place of the step that does.
type change struct {
	applier.Change
	step int
}

// Run returns warnings, and all the reasons to refuse the hop. It writes nothing.
func (h *Hop) Run(ctx context.Context) ([]string, error) {
	if err := h.findChanges(ctx); err != nil {
		return nil, err
	}
	h.redefined = h.findRedefined()
	changed := make([]*object.Object, len(h.changes))
	for i, c := range h.changes {
		changed[i] = c.Object
	}
	errs := parallel.Together(
		func() error { return h.checks(ctx) },
		func() error { return h.checkHop(ctx, h.Hop, changed) },
		func() error { return h.checkHooks(ctx) },
		func() error { return h.permissions(ctx, h.hopRights) },
	)
	if err := refusal(errs...); err != nil { // What follows would only repeat these in other words.
		return nil, err
	}
	known := refusal(h.storageVersions(ctx), h.checkLeaving(ctx))
	// The first list of a custom kind waits for the server's cache, so the dry run goes on meanwhile.
	errs = parallel.Together(
		func() error { return refusal(h.definitions(ctx), known) },
		func() error {
			if known != nil {
				return nil
			}
			return h.dryRunAll(ctx)
		},
	)
	return slices.Compact(h.warnings), cmp.Or(errs...)
}

func (h *Hop) dryRunAll(ctx context.Context) error {
	if h.Fresh() {
		return refusal(h.dryRun(ctx), h.dryRunJobs(ctx))
	}
	return refusal(h.dryRun(ctx), h.dryRunJobs(ctx), h.dryRunPatches(ctx), h.dryRunCreates(ctx))
}

// refusal joins errors. A passing trouble goes alone, so that it is tried again.
func refusal(errs ...error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if at := slices.IndexFunc(errs, cluster.Transient); at >= 0 {
		return errs[at]
	}
	if len(errs) > shown {
		errs = append(errs[:shown], fmt.Errorf("and %d more", len(errs)-shown))
	}
	return errors.Join(errs...)
}

func (h *Hop) findChanges(ctx context.Context) error {
	seen, scaled := map[object.ID]bool{}, plan.Scaled(h.Release)
	if h.Kind != plan.Uninstall {
		left, err := h.LeftToOthers(ctx, h.Release, h.Release.Objects())
		if err != nil {
			return err
		}
		for _, id := range slices.SortedFunc(maps.Keys(left), object.ID.Compare) {
			seen[id] = true
			if left[id] != "" {
				h.warnings = append(h.warnings, left[id])
			}
		}
	}
	for i, s := range h.Steps {
		for _, o := range s.Objects {
			if s.Verb == plan.Remove || h.Inventory.Get(o.ID).Holds(o) || seen[o.ID] {
				continue
			}
			policy, err := rules.For(ctx, h.Release.Rules, o, h.Vars)
			if err != nil {
				return err
			}
			seen[o.ID], h.changes = true, append(h.changes,
				change{applier.Change{Object: o, Policy: policy, Scaled: scaled[o.ID]}, i})
		}
	}
	return nil
}

func (h *Hop) checks(ctx context.Context) error {
	var errs []error
	for _, check := range h.Checks {
		holds, why, err := rules.Holds(ctx, check.Expect, h.Vars)
		if err != nil {
			errs = append(errs, fmt.Errorf("the check %s: %w", check.Name, err))
		} else if !holds {
			errs = append(errs, fmt.Errorf("the check %s does not hold: %s", check.Name, strings.TrimSpace(why+"\n"+check.Message)))
		}
	}
	return refusal(errs...)
}
