package review

import (
	"cmp"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// describeUnsoaked flags a change that reaches the cluster of a promoted stream, though the earlier stream has not had it
// before. So the commit that promote makes has no such hazard.
func (o *outcome) describeUnsoaked() {
	goesDown := o.plan.To.Compare(o.after.From) < 0
	if len(o.group.Hops) == 0 || o.site.before == nil || o.after.Entry.Spec.Absent || goesDown {
		return
	}
	for _, p := range o.promotions() {
		if !p.IsLater(o.site.after) {
			continue
		}
		if what := o.unsoaked(p); len(what) > 0 {
			o.flag(hazard.Warning(hazard.Unsoaked, "this reaches the clusters of %s without a soak on %s: %s\n"+
				"change only what the earlier stream reads, and let hopwise promote move it",
				p.File, p.From, terminal.Some(what, namedValues)))
		}
	}
}

// unsoaked names the parts of the change that the base's earlier stream does not have.
func (o *outcome) unsoaked(p *catalog.Promotion) (what []string) {
	entries, _ := o.base.EntriesOf(p.From) // The review reports a file that cannot be read.
	counterparts := catalog.Counterparts(entries, o.after.Entry)
	if len(counterparts) == 0 && o.joinsStream(p) && len(o.earlySites(p)) == 0 {
		return []string{"the new product " + o.product}
	}
	if len(counterparts) == 0 {
		return nil
	}
	early := plan.Planner{Repository: o.base, Entry: counterparts[0]}
	if target, _ := early.Target(version.Version{}); o.plan.To != o.given && o.plan.To.Compare(target.Version) > 0 {
		what = append(what, "version "+o.plan.To.String())
	}
	for _, hop := range o.plan.Hops {
		was := releaseOf(early, hop.To)
		is := releaseOf(o.after, hop.To)
		if was != nil && is != nil && o.baseContent.Release(was).Digest != o.headContent.Release(is).Digest {
			what = append(what, "the files of "+hop.To.String())
		}
	}
	what = append(what, o.unsoakedVars(p)...)

	after := o.headContent.Entry(o.after.Entry)
	notOnEarly := content.Differences(o.baseContent.Entry(early.Entry), after, p.Keep)
	changed := content.Differences(o.baseContent.Entry(o.before.Entry), after, p.Keep)
	if o.movesWithStream(p, early.Entry) {
		return what
	}
	return append(what, slices.DeleteFunc(changed, func(path string) bool { return !slices.Contains(notOnEarly, path) })...)
}

// joinsStream reports whether the change adds the installation to the promoted stream.
func (o *outcome) joinsStream(p *catalog.Promotion) bool {
	isIn := func(side *catalog.Repository) bool {
		entries, _ := side.EntriesOf(p.File) // The review reports a file that cannot be read.
		entry := catalog.Find(entries, o.name)
		return entry != nil && !entry.Spec.Absent
	}
	return o.after.From.IsZero() && !isIn(o.base) && isIn(o.head)
}

// earlySites returns a planner for each counterpart of the entry that an early cluster has in the base.
func (o *outcome) earlySites(p *catalog.Promotion) (planners []plan.Planner) {
	for _, name := range o.listed[o.base] {
		cluster, err := o.base.Cluster(name)
		if err != nil || !p.IsEarly(cluster) {
			continue
		}
		for _, entry := range catalog.Counterparts(cluster.Entries, o.after.Entry) {
			planners = append(planners, plan.Planner{Repository: o.base, Cluster: cluster, Entry: entry})
		}
	}
	return planners
}

// unsoakedVars names the top-level variables that the installation reads, and that change to a value which no early cluster
// has in the base.
func (o *outcome) unsoakedVars(p *catalog.Promotion) (paths []string) {
	for _, name := range o.namedVars() {
		_, isOverridden := o.after.Entry.Spec.Vars[name]
		value := o.site.after.Vars[name]
		if isOverridden || value == o.site.before.Vars[name] || content.Keep(p.Keep).Has("vars."+name) {
			continue
		}
		hasSoaked := slices.ContainsFunc(o.earlySites(p), func(early plan.Planner) bool {
			return cmp.Or(early.Entry.Spec.Vars[name], early.Cluster.Vars[name]) == value
		})
		if !hasSoaked {
			paths = append(paths, "vars."+name)
		}
	}
	return paths
}

// namedVars returns the variables that the releases of the hops name, in order. It is empty unless the entry substitutes.
func (o *outcome) namedVars() (names []string) {
	for _, hop := range o.plan.Hops {
		if hop.Release != nil {
			names = append(names, hop.Release.NamedVars()...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// movesWithStream reports whether the entry changes only in that its stream takes what the earlier stream has.
func (o *outcome) movesWithStream(p *catalog.Promotion, early *catalog.Entry) bool {
	ownPart := func(side *content.Index, entry *catalog.Entry) (stream *content.Entry, own []string) {
		entries, _ := side.EntriesOf(p.File)
		stream = side.Entry(catalog.Find(entries, o.name))
		return stream, content.Differences(stream, side.Entry(entry), p.Keep)
	}
	before, ownBefore := ownPart(o.baseContent, o.before.Entry)
	after, ownAfter := ownPart(o.headContent, o.after.Entry)
	takesEarly := before.Digest != after.Digest && len(content.Lacking(o.baseContent.Entry(early), after, p.Keep)) == 0
	return takesEarly && slices.Equal(ownBefore, ownAfter)
}
