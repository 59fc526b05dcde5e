package histories

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// run is one Job of a migration.
type run struct {
	uid   types.UID
	image string
	// end is "succeeded", "failed" or "was deleted", and empty while it runs.
	end string
}

// id is the same for two Jobs that do the same work on the data.
func (m migration) id(v version) string {
	if m.once > 0 {
		return m.name
	}
	return m.name + " of " + v.String()
}

func (o *oracle) seeJob(c change) {
	image := h.Field(c.Object, h.Image)
	v := versionIn(image)
	migrations := o.catalog.release(v).migrations
	name := c.Object.GetLabels()[migrationLabel]
	id := migrations[slices.IndexFunc(migrations, func(m migration) bool { return m.name == name })].id(v)
	if c.Verb == watch.Added {
		o.say("%s starts, with the image %s", id, image)
		o.wantStopsBelow(v)
		o.wantCauseToRun(id, image)
		o.runs[id] = &run{uid: c.Object.GetUID(), image: image}
	}
	r := o.runs[id]
	if r.uid != c.Object.GetUID() || r.end != "" {
		return
	}
	switch {
	case h.Field(c.Object, "status.succeeded") != "":
		r.end = "succeeded"
		o.succeeded[id] = true
	case h.Field(c.Object, "status.failed") != "":
		r.end = "failed"
	case c.Verb == watch.Deleted:
		r.end = "was deleted"
	default:
		return
	}
	o.say("%s %s", id, r.end)
}

// wantCauseToRun lets each way back repeat a migration once, and each retry repeat one that did not succeed.
// Which commit the agent had seen at which moment is not known, so it counts them since the last rest.
func (o *oracle) wantCauseToRun(id, image string) {
	last := o.runs[id]
	if last == nil {
		return
	}
	if last.end == "" {
		o.fault("%s was started while it was still running", id)
		return
	}
	if last.end != "succeeded" && last.image != image {
		return // It is a fix.
	}
	repeat := id + " ran again after it " + last.end
	o.repeats[repeat]++
	if o.repeats[repeat] > o.allowedRepeats(last) {
		o.fault("%s, and nobody asked for that", repeat)
	}
}

func (o *oracle) allowedRepeats(last *run) int {
	allowed := 0
	v := versionIn(last.image)
	canGoBack := slices.ContainsFunc(o.catalog.releases, func(r *release) bool { return !r.below(v) && r.downgradeTo > 0 })
	if canGoBack || o.uninstall {
		allowed = o.waysBack
	}
	if canGoBack && o.catalog.rollback && o.restedAt.below(v) { // A hop that was rolled back starts again after either.
		return allowed + o.retries + o.commits
	}
	if last.end != "succeeded" {
		allowed += o.retries
	}
	return allowed
}

// wantMigrationsUpTo wants those of every release above the highest version so far, up to v. A later release's
// migration of the same name stands in for a skipped release's, but an earlier one's never does for a later one's.
func (o *oracle) wantMigrationsUpTo(v version) {
	between := slices.DeleteFunc(slices.Clone(o.catalog.releases), func(r *release) bool {
		return !o.highest.below(r.version) || v.below(r.version)
	})
	for i, r := range between {
		for _, m := range r.migrations {
			due := m.once == 0 || o.highest.major < m.once
			if due && !slices.ContainsFunc(between[i:], func(by *release) bool { return o.succeeded[m.id(by.version)] }) {
				o.fault("%s was skipped on the way from %s to %s", m.id(r.version), o.web, v)
			}
		}
	}
}

func (o *oracle) wantNoRunningJob(what string) {
	for _, id := range slices.Sorted(maps.Keys(o.runs)) {
		if o.runs[id].end == "" {
			o.fault("%s while %s was running", what, id)
		}
	}
}
