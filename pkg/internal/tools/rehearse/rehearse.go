// Package rehearse tries, on a scratch cluster, the path from each older release, and compares the result with a fresh
// install.
package rehearse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/model/window"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Rehearsal tries the upgrades of one entry of a cluster, up to the entry's version.
type Rehearsal struct {
	// Client must be guarded by the lease.
	Client     *cluster.Client
	Engine     engine.Options
	Repository *catalog.Repository
	Cluster    *catalog.Cluster
	Entry      *catalog.Entry
	// From narrows the releases to start from.
	From    version.Range
	Samples []*Sample
	// Say reports progress.
	Say func(string)

	store     *store.Store
	footprint *footprint
}

// Result is the outcome of the upgrade from one starting release. The result of the fresh install has no From.
type Result struct {
	From    string   `json:"from"`
	To      string   `json:"to"`
	Path    []string `json:"path"`
	Seconds float64  `json:"seconds"`
	// Skipped is set for a start that could not be tried.
	Skipped bool `json:"skipped,omitempty"`
	// Faults fail the rehearsal, and Notes do not.
	Faults []string `json:"faults,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

// Run tries a fresh install, and then each upgrade. It leaves the cluster as it found it, even when ctx ends.
func (r *Rehearsal) Run(ctx context.Context) (results []Result, err error) {
	e, err := engine.New(ctx, r.Client, r.Engine)
	if err != nil {
		return nil, err
	}
	planner, err := e.Planner(ctx, &engine.Wanted{Repository: r.Repository, Cluster: r.Cluster}, r.Entry)
	if err != nil {
		return nil, err
	}
	target, err := planner.Target(version.Version{})
	if err != nil {
		return nil, err
	}
	starts := slices.DeleteFunc(slices.Clone(target.Release.Product.Releases), func(start *catalog.Release) bool {
		return start.Version.Compare(target.Version) >= 0 || !r.From.Contains(start.Version)
	})
	if r.store, err = store.New(r.Client, r.Engine.Namespace); err != nil {
		return nil, err
	}
	if r.footprint, err = r.survey(ctx, &planner, target.Release.Product); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.cleanUp(ctx, true)) }()

	var fresh snapshot
	for _, start := range append([]*catalog.Release{nil}, starts...) {
		result := Result{To: target.Version.String(), Path: []string{}}
		began := r.Engine.Now()
		if start == nil {
			fresh, err = r.install(ctx, &result)
		} else {
			result.From = start.Version.String()
			err = r.upgrade(ctx, &result, fresh)
		}
		if err != nil {
			result.Faults = append(result.Faults, err.Error())
		}
		result.Seconds = r.Engine.Now().Sub(began).Round(100 * time.Millisecond).Seconds()
		results = append(results, result)
		if fresh == nil || ctx.Err() != nil {
			return results, ctx.Err()
		}
		if err := r.cleanUp(ctx, false); err != nil {
			return results, err
		}
	}
	return results, r.unusedSamples(len(starts))
}

func (r *Rehearsal) install(ctx context.Context, result *Result) (snapshot, error) {
	r.Say("a fresh install of " + result.To)
	if err := r.apply(ctx, result.To); err != nil {
		return nil, err
	}
	return r.snapshot(ctx)
}

func (r *Rehearsal) upgrade(ctx context.Context, result *Result, fresh snapshot) error {
	r.Say("from " + result.From)
	if release := r.footprint.product.Release(version.MustParse(result.From)); release.Spec.Withdrawn != "" {
		result.Skipped = true
		result.Notes = []string{"it is withdrawn, so it cannot be installed"}
		return nil
	}
	if err := r.apply(ctx, result.From); err != nil {
		return fmt.Errorf("installing %s: %w", result.From, err)
	}
	created, err := r.createSamples(ctx, result)
	if err != nil {
		return err
	}
	err = r.apply(ctx, result.To)
	if installation, _ := r.store.Get(ctx, r.Entry.Name); installation != nil {
		for _, hop := range installation.Status.History {
			if hop.Kind == string(plan.Upgrade) && hop.Result == "Done" {
				result.Path = append(result.Path, hop.To)
			}
		}
	}
	if err != nil {
		return err
	}
	upgraded, err := r.snapshot(ctx)
	if err != nil {
		return err
	}
	compare(upgraded, fresh, result)
	return r.checkSamples(ctx, created, result)
}

// apply brings the product to a version, or uninstalls it if to is "". It does not wait for a person or for a time.
func (r *Rehearsal) apply(ctx context.Context, to string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	wanted, entries := r.Cluster.WithVersion([]*catalog.Entry{r.Entry}, to)
	spec := &entries[0].Spec
	wanted.Calendar = window.Calendar{}
	wanted.Entries = r.footprint.keepInstalled(wanted.Entries, entries[0])
	spec.Absent = to == ""
	spec.Paused = false
	spec.Adopt = ""
	spec.OnFailure = ""
	spec.Defer = nil
	spec.Hold = nil
	// The entry's checks and actions use the metrics and the backup tool of the real cluster.
	spec.Checks = nil
	spec.Actions = nil
	wanted.Reports = nil
	// A Namespace that was here before is not ours to delete. The other Namespaces are deleted at the very end.
	spec.Rules = append(slices.Clip(spec.Rules),
		api.Rule{Select: api.Selector{Kind: object.Namespace.Kind}, Prune: rules.PruneNever})
	options := r.Engine
	options.Unattended = true
	e, err := engine.New(ctx, r.Client, options)
	if err != nil {
		return err
	}
	reports, err := e.Apply(ctx, engine.Wanted{Repository: r.Repository, Cluster: wanted, Only: []string{r.Entry.Name}})
	for _, report := range reports {
		unfinished := !report.Phase.AtRest() && report.Phase != ""
		if err == nil && report.Name == r.Entry.Name && unfinished {
			err = fmt.Errorf("%s: %s", report.Phase, report.Message)
		}
	}
	return err
}
