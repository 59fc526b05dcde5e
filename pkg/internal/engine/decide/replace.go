package decide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// replace puts the highest release that fits in the place of the hop under way. If no release fits, it returns the
// decision otherwise.
func (s situation) replace(ctx context.Context, target *catalog.Release, otherwise Decision) Decision {
	hop := s.hop
	repairs := s.hop.Failed || s.withdrawalReason() != ""
	// A healthy hop is left to finish if it has begun to write what cannot be undone, or if it keeps the version.
	if !repairs && (hop.Barrier() != "" || hop.To.Equal(hop.From)) {
		return otherwise
	}
	whyNot := ""
	if starts := s.startVersions(); repairs && len(starts) > 0 && target.Version.Compare(hop.To) > 0 {
		if err := route.Allowed(target.Product, starts[0], target); err != nil {
			whyNot = s.whyNotReplaced(target, err)
		}
	}
	for _, candidate := range s.candidates(target) {
		d, err := s.replaceBy(ctx, candidate, target)
		if err == nil {
			d.Repairs = repairs
			d.Else = &otherwise
			return d
		}
		whyNot = fmt.Sprintf("%s cannot take its place: %v", candidate.Version, err)
	}
	return otherwise.remark(whyNot)
}

// whyNotReplaced explains why the catalog does not allow skipping the hop under way. It includes the remedy only if the
// hop's release is withdrawn, because the hop may then not finish.
func (s situation) whyNotReplaced(target *catalog.Release, refusal error) string {
	if s.withdrawalReason() != "" {
		return fmt.Sprintf("%s cannot take its place: %v", target.Version, refusal)
	}
	cause := refusal.Error()
	if r, ok := errors.AsType[route.Refusal](refusal); ok {
		cause = r.Cause
	}
	return fmt.Sprintf("this hop cannot be skipped on the way to %s: %s", target.Version, cause)
}

// replacedHops returns the hops whose place a replacement would take: the hop under way, after the hops that it has
// replaced.
func (s situation) replacedHops() []plan.ReplacedHop {
	replaced := s.hop.AsReplaced()
	replaced.Ran = replaced.Ran || s.Ran
	return append(slices.Clone(s.hop.Through), replaced)
}

// startVersions returns the versions whose data the cluster may hold. A replacement must be one hop from each of them.
func (s situation) startVersions() []version.Version {
	var versions []version.Version
	if !s.hop.From.IsZero() {
		versions = append(versions, s.hop.From)
	}
	for _, replaced := range s.replacedHops() {
		if replaced.Ran && !slices.Contains(versions, replaced.Version) {
			versions = append(versions, replaced.Version)
		}
	}
	return versions
}

// candidates returns the target, and the releases on the way to it, highest first, that can be reached from the hop's start.
func (s situation) candidates(target *catalog.Release) []*catalog.Release {
	starts := s.startVersions()
	if len(starts) == 0 || target.Version.Compare(s.hop.To) < 0 {
		return []*catalog.Release{target}
	}
	var found []*catalog.Release
	for _, c := range slices.Backward(target.Product.Releases) {
		between := c.Version.Compare(s.hop.To) > 0 && c.Version.Compare(target.Version) < 0 && !c.Version.IsPrerelease()
		if (c == target || between) && route.Allowed(target.Product, starts[0], c) == nil {
			found = append(found, c)
		}
	}
	return found
}

func (s situation) replaceBy(ctx context.Context, candidate, target *catalog.Release) (Decision, error) {
	hop, err := s.hopTo(candidate)
	if err != nil {
		return Decision{}, err
	}
	if rolledBack := s.Journal.RolledBack; rolledBack != nil && rolledBack.Inputs == hop.Release.Inputs {
		return Decision{}, errors.New("it has failed, and is being rolled back")
	}
	if at := s.versionTooFarBehind(hop.Release); !at.IsZero() {
		return Decision{}, fmt.Errorf("it could leave units at %s too far behind", at)
	}
	restart, err := s.carryOver(ctx, hop)
	if err != nil {
		return Decision{}, err
	}
	rest, err := s.inquiry.path(hop.Release, target)
	p := &plan.Plan{
		Name: s.entry.Name, Product: target.Product.Name, From: hop.From, To: target.Version,
		Hops: append([]plan.Hop{hop}, rest...),
	}
	return Decision{Kind: Replace, Plan: p, Checks: s.newChecks(hop), restart: restart}, err
}

// hopTo returns the hop from the same start to a candidate, which must also be one hop from each release that has run.
func (s situation) hopTo(candidate *catalog.Release) (plan.Hop, error) {
	hop, err := s.oneHop(s.Installed, candidate)
	if err != nil {
		return hop, err
	}
	hop.Through = s.replacedHops()
	for _, start := range s.startVersions() {
		switch {
		case start.Equal(s.hop.From):
		case start.Equal(s.hop.To):
			var later plan.Hop
			if later, err = s.oneHop(s.Target, candidate); hop.Kind == plan.Install {
				hop.Release = later.Release
				hop.Reason = later.Reason // Its charts see an upgrade.
			}
		default:
			err = route.Allowed(candidate.Product, start, candidate)
		}
		if err != nil {
			return hop, fmt.Errorf("%s has run: %w", start, err)
		}
	}
	return hop, nil
}

func (s situation) oneHop(from *render.Release, to *catalog.Release) (plan.Hop, error) {
	hops, err := s.inquiry.path(from, to)
	switch {
	case err != nil:
		return plan.Hop{}, err
	case len(hops) > 1: // The catalog's own refusal has a remedy.
		return plan.Hop{}, cmp.Or(route.Allowed(to.Product, hops[0].From, to), errors.New(hops[0].Reason))
	case hops[0].Unvouched != nil: // An approval is offered only for a product at rest.
		return plan.Hop{}, fmt.Errorf("the downgradeTo of %s does not cover %s", hops[0].From, to.Version)
	}
	return hops[0], hops[0].Err
}

// begunSteps returns the steps with actions that a replacement must have. These are the steps that the hop under way,
// or a hop that it replaced, has begun. A step that a change at the same version or a first install has finished is not
// needed again.
func (s situation) begunSteps(ctx context.Context) []plan.Key {
	var keys []plan.Key
	start := s.UnderWay().Start()
	for _, replaced := range s.replacedHops() {
		aboveStart := !start.IsZero() && replaced.Version.Compare(start) > 0
		for _, key := range replaced.Finished {
			if key.Kind == plan.ActionStep && aboveStart && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	steps, _ := s.UnderWay().Steps(ctx) // There is no error: the hop is already running these steps.
	for _, step := range steps {
		progress := s.hop.Steps[step.Key]
		if progress == nil || !step.Acts() || slices.Contains(keys, step.Key) {
			continue
		}
		if s.hop.Unproven != nil && step.Action.Job != "" && !progress.Done {
			continue // Its Job has not started.
		}
		rollsOutNewVersion := step.Verb == plan.RollOut && !s.hop.To.Equal(s.hop.From)
		if !progress.Done || rollsOutNewVersion {
			keys = append(keys, step.Key)
		}
	}
	return slices.DeleteFunc(keys, s.isSafeguard)
}

// isSafeguard reports whether a step is a backup, a verify or a cluster's own wait, which does not limit the path.
func (s situation) isSafeguard(key plan.Key) bool {
	if key.Kind != plan.ActionStep {
		return false
	}
	at := slices.IndexFunc(s.Target.Actions, func(a api.Action) bool { return a.Name == key.Name })
	if at < 0 { // An earlier replacement has already dropped the action.
		return true
	}
	a := s.Target.Actions[at]
	if a.Create != nil || a.Verify != nil {
		return true
	}
	return !catalog.Migrates(a) && slices.Contains(s.Target.FromCluster.Actions, a.Name)
}

// carryOver refuses a hop that lacks a step which has begun. It returns the patches and deletes
// that are part of the way through their targets, and that a hop from the replaced release would run too.
func (s situation) carryOver(ctx context.Context, hop plan.Hop) (restart []plan.Key, err error) {
	steps, err := hop.Steps(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range s.begunSteps(ctx) {
		runs := slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Key == key && step.Acts() })
		at := slices.IndexFunc(hop.Release.Actions,
			func(a api.Action) bool { return key.Kind == plan.ActionStep && a.Name == key.Name })
		if !runs && (at < 0 || !catalog.RunsOn(hop.Release.Actions[at], catalog.Upgrade, hop.Start())) {
			return nil, fmt.Errorf("it lacks the %s, which has begun", key)
		}
		if progress := s.hop.Steps[key]; at >= 0 && progress != nil && !progress.Done {
			a := hop.Release.Actions[at]
			patchesOrDeletes := a.Patch != nil || a.Delete != nil
			if patchesOrDeletes && catalog.RunsOn(a, catalog.Upgrade, s.hop.To) {
				restart = append(restart, key)
			}
		}
	}
	return restart, nil
}

// newChecks returns the checks of a replacement. It leaves out the checks that the hop under way has passed, because
// that hop may itself have made them false.
func (s situation) newChecks(hop plan.Hop) []api.Check {
	if !hop.Upgrades() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(hop.Release.Checks), func(c api.Check) bool {
		return s.UnderWay().Upgrades() &&
			slices.ContainsFunc(s.Target.Checks, func(old api.Check) bool { return old.Name == c.Name })
	})
}

// versionTooFarBehind returns a version that units may be at, and that is beyond the maxLag of a release which would
// replace the hop under way. No unit can catch up between the two hops. It returns zero if there is no such version.
func (s situation) versionTooFarBehind(release *render.Release) version.Version {
	to := release.Scope.Version
	var versions []version.Version
	for _, earlier := range s.Inventory.Lagging {
		versions = append(versions, earlier.Version)
	}
	if s.hop.From.Major() == to.Major() && s.hop.To.Minor() != to.Minor() {
		versions = append(versions, s.hop.From)
	}
	for _, c := range release.Components {
		for _, at := range versions {
			if mayLag(c) && !plan.WithinLag(c.Rollout.MaxLag, at, to) {
				return at
			}
		}
	}
	return version.Version{}
}
