package review

import (
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// locate finds the installed version, and renders nothing. That is the version that the cluster reports, or else the
// version that the base asks for, or else the version that the head adopts.
func (r *reviewer) locate(cluster string, in *installation) {
	if was := in.before.Entry; was != nil && !was.Spec.Absent {
		target, err := in.before.Target(version.Version{})
		in.given = target.Version
		in.running = target.Release
		in.baseErr = err
		if err != nil {
			in.given, _ = version.Parse(was.Spec.Version)
		}
		in.after.From = in.given
		in.origin = in.before
	}
	if at, known := r.report(cluster, in.name); known {
		in.takeReport(at)
	}
	entry := in.after.Entry
	mayBeInstalled := !in.after.From.IsZero() || in.baseErr != nil
	adopts := entry != nil && entry.Err == nil && entry.Spec.Adopt != ""
	wasUninstalled := in.before.Entry != nil && in.before.Entry.Spec.Absent
	if mayBeInstalled || !adopts || wasUninstalled {
		return
	}
	in.adopted = true
	in.origin = in.after
	in.after.From, _ = version.Parse(entry.Spec.Adopt)
	product, err := r.head.Product(entry.Spec.Product)
	in.err = err
	if err != nil {
		return
	}
	in.running = product.Release(in.after.From)
	if in.running == nil {
		in.err = catalog.Error{
			Place:   entry.Place("adopt"),
			Message: "the catalog lacks " + entry.Spec.Adopt + ", which adopt names",
			Remedy:  "add that release",
		}
	}
}

// report calls Reported, from one goroutine at a time.
func (r *reviewer) report(cluster, installation string) (at version.Version, known bool) {
	if r.Reported == nil {
		return at, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.Reported(cluster, installation)
}

// takeReport takes the reported version as the installed version. If the base has that release, it is rendered from the
// base, as the cluster will have done.
func (in *installation) takeReport(at version.Version) {
	in.reported = true
	if at.Equal(in.given) && in.baseErr == nil {
		return
	}
	in.after.From = version.Version{}
	in.origin = plan.Planner{}
	in.running = nil
	if at.IsZero() {
		in.baseErr = nil
		return
	}
	edited := in.before
	edited.Repository = in.after.Repository
	for _, p := range []plan.Planner{in.before, edited, in.after} {
		if release := releaseOf(p, at); release != nil && p.Entry.Err == nil {
			in.origin = p
			in.running = release
			in.baseErr = nil
			break
		}
	}
	in.after.From = at
}

// revertsUnfinishedUpgrade reports whether both the reported version and the new target are below the base's version.
func (o *outcome) revertsUnfinishedUpgrade() bool {
	if o.plan == nil || o.plan.To.IsZero() {
		return false
	}
	return o.after.From.Compare(o.given) < 0 && o.plan.To.Compare(o.given) < 0
}

// describeReport says where the cluster's report differs from the base, or is missing.
func (o *outcome) describeReport() {
	switch from := o.after.From; {
	case o.Reported == nil, o.reported && (o.adopted || from.Equal(o.given)):
	case !o.reported:
		if o.touched() {
			o.remark("The cluster has no report of it, so it is taken to be as the base has it.")
		}
	case from.IsZero():
		o.remark("The cluster reports that it is not installed, though the base gives it %s.", o.given)
	case o.given.IsZero():
		o.remark("The cluster reports %s, though the base does not install it.", from)
	case o.revertsUnfinishedUpgrade():
		o.remark(
			"The cluster reports %s, so it has not finished the upgrade to %s. "+
				"A hop that is under way goes back, unless it has begun an irreversible step.",
			from,
			o.given,
		)
	default:
		o.remark("The cluster reports %s, though the base gives it %s.", from, o.given)
	}
}
