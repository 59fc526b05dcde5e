package review

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// An outcome is the group of one installation on one cluster, as it is being filled in.
type outcome struct {
	*reviewer
	*installation
	site  *site
	group Group
}

// describeSite returns a group for each installation of a cluster that the change touches.
func (r *reviewer) describeSite(ctx context.Context, s *site) []Group {
	if s.err != nil {
		return []Group{{Hops: []HopChanges{}, Hazards: []hazard.Hazard{hazard.Refusal(hazard.Broken, "%v", s.err)}}}
	}
	var groups []Group
	for _, in := range s.installations {
		if !r.wants(in) {
			continue
		}
		o := outcome{r, in, s, Group{
			Name: in.name, Product: in.product, From: in.after.From.String(), Hops: []HopChanges{}, Hazards: []hazard.Hazard{},
		}}
		o.describe(ctx)
		o.describeReport()
		if o.touched() {
			hazard.Sort(o.group.Hazards)
			groups = append(groups, o.group)
		}
	}
	return groups
}

func (o *outcome) touched() bool {
	return len(o.group.Hops)+len(o.group.Hazards)+len(o.group.Remarks) > 0
}

func (o *outcome) flag(hazards ...hazard.Hazard) {
	for _, h := range hazards {
		h.Message = o.show(h.Message)
		h.Point = o.show(h.Point)
		o.group.Hazards = append(o.group.Hazards, h)
	}
}

// show returns a text without its secrets, and with ${NAME} for each variable that only the cluster has.
func (o *outcome) show(text string) string {
	var unknown vars.Unknown
	for _, release := range o.releases() {
		if release != nil {
			unknown = append(unknown, release.UnknownVars...)
		}
	}
	return unknown.Unfill(o.secrets.Hide(text))
}

func (o *outcome) remark(format string, args ...any) {
	o.group.Remarks = append(o.group.Remarks, fmt.Sprintf(format, args...))
}

func (o *outcome) describe(ctx context.Context) {
	switch {
	case o.after.Entry == nil:
		o.describeDropped()
		return
	case o.err != nil:
		o.describeFailure()
		if o.after.Entry.Err == nil {
			o.describeEncrypted()
		}
		return
	}
	o.group.To = o.plan.To.String()
	o.describeBase()
	if o.adopted {
		o.remark("It is adopted at %s, which restarts nothing.", o.after.From)
	}
	o.describeStay()
	o.describeEdit()
	o.describeSettings()
	o.describeEncrypted()
	if o.baseErr != nil && o.after.From.IsZero() {
		// The plan is of a first install, which this may well not be.
		o.cannotRender(o.plan.Err())
		return
	}
	o.describeHops(ctx)
	o.describeUnknownImages()
	o.describeTurn()
	o.describeUnsoaked()
	o.describeBeyondRules()
	o.describeSupport()
}

// describeBeyondRules flags an upgrade into a minor version that the product's rules were not written for.
func (o *outcome) describeBeyondRules() {
	from := o.after.From
	to := o.plan.To
	if from.IsZero() || to.Compare(from) <= 0 || to.SameMinor(from) {
		return
	}
	if product, _ := o.after.Product(); product != nil && !product.Knows(to) {
		o.flag(hazard.Warning(hazard.BeyondRules, "%s", product.BeyondRules(to)))
	}
}

func (o *outcome) describeDropped() {
	if o.after.From.IsZero() && (o.reported || o.before.Entry.Spec.Absent) {
		return
	}
	cause := "its entry is dropped"
	if o.site.after == nil {
		cause = "the cluster's file is removed"
	}
	o.group.To = o.group.From
	o.flag(hazard.Warning(hazard.Dropped, "%s, so %s is left running and gets no more upgrades\n"+
		"to uninstall it, keep the entry and set absent: true", cause, o.name))
}

// describeStay reports what is new about an installation that keeps its version.
func (o *outcome) describeStay() {
	from := o.after.From
	if from.IsZero() || !o.plan.To.Equal(from) {
		return
	}
	if target, _ := o.after.Target(from); target.Version.Compare(from) < 0 {
		o.flag(hazard.Warning(hazard.Downgrade, "%s falls to %s, and the cluster stays at %s\n"+
			"to go down, name the version itself", o.after.Entry.Spec.Version, target.Version, from))
	}
	was := releaseOf(o.before, from)
	is := releaseOf(o.after, from)
	wasWithdrawn := was != nil && was.Spec.Withdrawn != ""
	switch {
	case is == nil && was != nil:
		o.flag(hazard.Warning(hazard.EditedRelease,
			"%s is removed, so the cluster runs it as recorded, and new values do not reach it", was.Dir))
	case is != nil && is.Spec.Withdrawn != "" && !wasWithdrawn:
		o.flag(hazard.Warning(hazard.Withdrawn, "the cluster stays at %s, which is withdrawn: %s", from, is.Spec.Withdrawn))
	}
}

func releaseOf(p plan.Planner, v version.Version) *catalog.Release {
	if p.Entry == nil {
		return nil
	}
	if product, _ := p.Product(); product != nil {
		return product.Release(v)
	}
	return nil
}

// describeEdit flags an edit to the release that is installed. It renders that release from the head's files with the
// base's entry, so that a change of values does not count as an edit.
func (o *outcome) describeEdit() {
	release := releaseOf(o.after, o.after.From)
	installed := o.after.Installed
	if release == nil || installed == nil || o.origin.Repository == o.head {
		return
	}
	p := o.origin
	p.Repository = o.head
	edited, err := o.cache.Render(p, release)
	if err == nil {
		sameInputs := edited.Inputs == installed.Inputs
		if sameInputs || sameEffect(o.cache.Steady(installed), o.cache.Steady(edited)) {
			return
		}
	}
	effect := "the edit is applied as a change, with no new version"
	if !o.plan.To.Equal(o.after.From) {
		effect = "the cluster leaves it without applying the edit"
	}
	o.flag(hazard.Warning(hazard.EditedRelease,
		"%s, or something that it shares, is edited while the cluster runs it: %s", release.Dir, effect))
}

// describeTurn checks the hops against what the cluster's other products require.
func (o *outcome) describeTurn() {
	if len(o.plan.Hops) == 0 || o.plan.Err() != nil {
		return
	}
	wait, err := o.site.turns.Turn(o.name)
	if err != nil {
		// An installation that cannot be rendered here has no hops, though it will have them in the cluster.
		mayBeMet := slices.ContainsFunc(o.site.installations, func(in *installation) bool {
			cause, _ := unsure(in.fault())
			return in.failed() && cause != ""
		})
		o.flag(hazard.Hazard{Kind: hazard.Requires, Message: err.Error(), Refused: !mayBeMet})
	} else if wait != "" {
		o.remark("It waits for another product: %s.", wait)
	}
}
