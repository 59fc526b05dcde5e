package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// maxListed is how many faults of one sort a refusal lists.
const maxListed = 10

// HopCheck is the preflight of the next hop, against the live cluster.
type HopCheck struct {
	plan.Hop
	// Steps are the steps that are still to run.
	Steps []plan.Step
	// ChangeSet is what those steps do, and Writes has its writes with their policies.
	ChangeSet changeset.ChangeSet
	Writes    []applier.Change
	Checks    []api.Check
	Vars      expr.Vars
	Record    *record.Record
	Ownership
	// AcceptsLoss is set if what the hop's CRDs do to existing objects is approved.
	AcceptsLoss bool

	changes  []change
	warnings []string
	// redefined has, by kind, the step that changes its CRD.
	redefined map[schema.GroupKind]int
	// updates has what is known of the changed CRDs without the server's work.
	updates map[object.ID]knownUpdate
	// blocked has the objects that need something that a leaving object holds, and so have no dry run.
	blocked map[object.ID]bool
	claims  map[object.ID][]string
}

// change is an object that the hop will write, and the index of the step that writes it.
type change struct {
	applier.Change
	step int
}

// Run returns warnings, and all the reasons to refuse the hop. It writes nothing.
func (h *HopCheck) Run(ctx context.Context) ([]string, error) {
	h.placeWrites()
	h.redefined = h.findRedefined()
	wanted := h.ChangeSet.Written()
	for _, shared := range h.ChangeSet.LeftToOthers {
		wanted = append(wanted, shared.Object) // The object is a conflict unless it can be shared.
		if shared.Warning != "" {
			h.warnings = append(h.warnings, shared.Warning)
		}
	}
	errs := parallel.Together(
		func() error { return h.checks(ctx) },
		func() error { return h.checkHop(ctx, h.Hop, wanted) },
		func() error { return h.checkHooks(ctx) },
		func() error { return h.permissions(ctx, h.hopRights) },
		func() (err error) {
			h.updates, err = h.judgeUpdates(ctx)
			return err
		},
	)
	if err := refusal(errs...); err != nil { // The later checks would only repeat these errors.
		return nil, err
	}
	earlyRefusal := refusal(h.storageVersions(ctx), h.checkLeaving(ctx))
	// The first list of a custom kind waits for the server's cache, so the dry run goes on meanwhile.
	errs = parallel.Together(
		func() error { return refusal(h.definitions(ctx), earlyRefusal) },
		func() error {
			if earlyRefusal != nil {
				return nil
			}
			return h.dryRunAll(ctx)
		},
	)
	return slices.Compact(h.warnings), cmp.Or(errs...)
}

func (h *HopCheck) dryRunAll(ctx context.Context) error {
	if h.Fresh() {
		return refusal(h.dryRun(ctx), h.dryRunJobs(ctx))
	}
	return refusal(h.dryRun(ctx), h.dryRunJobs(ctx), h.dryRunPatches(ctx), h.dryRunCreates(ctx))
}

// refusal joins errors. A transient error is returned alone, so that the check is tried again.
func refusal(errs ...error) error {
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if at := slices.IndexFunc(errs, cluster.Transient); at >= 0 {
		return errs[at]
	}
	if len(errs) > maxListed {
		errs = append(errs[:maxListed], errors.New(terminal.More(len(errs)-maxListed)))
	}
	return errors.Join(errs...)
}

// placeWrites finds the step of each write.
func (h *HopCheck) placeWrites() {
	steps := map[object.ID]int{}
	for i, s := range slices.Backward(h.Steps) {
		for _, o := range s.Objects {
			steps[o.ID] = i
		}
	}
	for _, write := range h.Writes {
		h.changes = append(h.changes, change{write, steps[write.Object.ID]})
	}
}

func (h *HopCheck) checks(ctx context.Context) error {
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
