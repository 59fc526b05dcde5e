package histories

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// oracle goes through a timeline, and notes each broken promise. The product's data begins when web first has
// an image that can start. It lasts as long as the claim, so an uninstall does not let a later install skip anything.
type oracle struct {
	catalog       *catalog
	story, faults []string

	// web is the version that the Deployment was last given, and highest the highest that it ever had.
	web, highest version
	// healthy is set once web has been healthy at its version, and uninstalled while Hopwise has it deleted.
	healthy, uninstalled bool
	// upgraded is set if web came to its version by an upgrade to a new highest one, so that approvals were due.
	upgraded bool
	settings version
	// passed has the stops that the data is through.
	passed   map[int]bool
	approved map[string]bool
	// runs has the last run of each migration, and succeeded those that ever did.
	runs      map[string]*run
	succeeded map[string]bool
	asked
}

// asked is what people have asked for since the product was last at rest.
type asked struct {
	restedAt  version
	uninstall bool
	// waysBack counts the commits that ask for a lower version or an uninstall.
	waysBack int
	retries  int
	commits  int
	// repeats counts, for each migration, the runs that needed one of those.
	repeats map[string]int
}

// judge ends the test if a promise has been broken so far.
func (p *player) judge() {
	p.T.Helper()
	o := &oracle{
		catalog: p.catalog, passed: map[int]bool{}, approved: map[string]bool{},
		runs: map[string]*run{}, succeeded: map[string]bool{}, asked: asked{repeats: map[string]int{}},
	}
	for _, c := range p.timeline.UpToNow() {
		o.see(c, p)
	}
	for _, r := range p.Requests() {
		holdsData := slices.Contains([]string{"persistentvolumeclaims", "customresourcedefinitions", "widgets"}, r.Resource)
		if r.IsWrite() && (r.Name == "stranger" || (holdsData && strings.HasPrefix(r.Verb, "delete"))) {
			o.fault("Hopwise sent: %s %s/%s", r.Verb, r.Resource, r.Name)
		}
	}
	p.story = strings.Join(o.story, "\n") + "\n"
	if len(o.faults) > 0 {
		p.T.Fatal("broken promise: " + strings.Join(o.faults, "\nbroken promise: "))
	}
}

func (o *oracle) say(format string, args ...any) {
	o.story = append(o.story, "      "+fmt.Sprintf(format, args...))
}

func (o *oracle) fault(format string, args ...any) {
	o.faults = append(o.faults, fmt.Sprintf(format, args...))
	o.say("BROKEN: "+format, args...)
}

func (o *oracle) committed(back, absent bool) {
	o.commits++
	o.uninstall = o.uninstall || absent
	if back {
		o.waysBack++
	}
}

func (o *oracle) retried() { o.retries++ }

func (o *oracle) rested() { o.asked = asked{restedAt: o.web, repeats: map[string]int{}} }

func (o *oracle) see(c change, p *player) {
	if c.Object == nil {
		if c.Text != "" {
			o.story = append(o.story, "  "+strings.ReplaceAll(c.Text, "\n", "\n    "))
		}
		if c.Tell != nil {
			c.Tell(o)
		}
		return
	}
	uid := c.Object.GetUID()
	deleted := c.Verb == watch.Deleted
	switch {
	case c.Resource == h.Jobs:
		o.seeJob(c)
	case deleted && p.removedByHand[uid]:
	case p.strangers[uid]:
		if c.Verb != watch.Added {
			o.fault("the stranger's %s was %s", c.Name(), strings.ToLower(string(c.Verb)))
		}
	case c.Resource == h.Claims:
		if deleted || c.Object.GetDeletionTimestamp() != nil {
			o.fault("the claim was deleted")
		}
	case deleted:
		o.seeDeletion(c.Name())
	case c.Name() == "web":
		o.seeWeb(c.Object)
	case c.Name() == "settings":
		o.seeSettings(versionIn(h.Field(c.Object, "data.release")))
	}
}

func (o *oracle) seeSettings(v version) {
	if v == o.settings {
		return
	}
	o.say("settings is of %s", v)
	if v.below(o.settings) {
		o.wantNoRunningJob("the product went back to " + v.String())
	}
	o.settings = v
}

func (o *oracle) seeWeb(u *unstructured.Unstructured) {
	image := h.Field(u, h.Image)
	if o.web == (version{}) && strings.HasPrefix(image, "never-starts") {
		return
	}
	if v := versionIn(image); v != o.web {
		o.say("web is of %s", v)
		o.moveWeb(v)
	}
	o.uninstalled = false
	if isHealthy(u) && !o.healthy {
		o.say("web is healthy")
		o.healthy = true
		o.passed[o.web.major] = true
		for major := o.web.major + 1; major <= o.highest.major; major++ { // After a downgrade, they are due again.
			o.passed[major] = false
		}
	}
}

func isHealthy(web *unstructured.Unstructured) bool {
	for _, count := range []string{"replicas", "updatedReplicas", "availableReplicas"} {
		if h.Field(web, "status."+count) != "1" {
			return false
		}
	}
	return h.Field(web, "status.observedGeneration") == h.Field(web, "metadata.generation")
}

func (o *oracle) moveWeb(v version) {
	o.upgraded = false
	switch {
	case o.web == version{}:
		for major := 1; major <= v.major; major++ {
			o.passed[major] = true
		}
	case v.below(o.web):
		if o.waysBack == 0 && (!o.catalog.rollback || o.web == o.restedAt) {
			o.fault("web went from %s down to %s, and no commit asked for that", o.web, v)
		}
	default:
		o.wantStopsBelow(v)
		o.wantMigrationsUpTo(v)
		o.upgraded = o.highest.below(v) && !o.uninstalled
	}
	o.web = v
	o.healthy = false
	if o.highest.below(v) {
		o.highest = v
	}
	if strings.HasPrefix(o.catalog.release(v).approveAt, "before") {
		o.wantApproval("web was changed")
	}
}

func (o *oracle) wantStopsBelow(v version) {
	for _, stop := range o.catalog.stops {
		if o.web != (version{}) && o.web.major < stop && stop < v.major && !o.passed[stop] {
			o.fault("the stop %d.x was skipped on the way from %s to %s", stop, o.web, v)
		}
	}
	if stop := o.web.major; stop < v.major && slices.Contains(o.catalog.stops, stop) && !o.passed[stop] {
		o.fault("the stop %d.x was left for %s before it was healthy", stop, v)
	}
}

func (o *oracle) wantApproval(what string) {
	if id := o.web.String() + "/confirm"; o.upgraded && !o.approved[id] {
		o.fault("%s without the approval %s", what, id)
	}
}

// seeDeletion wants an uninstall, or a hop that has otherwise succeeded, to a release that lacks the object.
func (o *oracle) seeDeletion(name string) {
	o.say("%s is deleted", name)
	r := o.catalog.release(o.web)
	switch {
	case o.uninstall:
		// The data is left at this version, as after a first install of it.
		if slices.ContainsFunc(lasting, func(l object) bool { return l.name == name }) {
			o.uninstalled = true
			o.upgraded = false
			o.passed[o.web.major] = true
		}
	case r == nil || !o.healthy || o.settings != o.web:
		o.fault("%s was pruned before the hop had succeeded", name)
	case r.has(name):
		o.fault("%s was pruned, though %s runs and has it", name, o.web)
	case r.approveAt != "":
		o.wantApproval(name + " was pruned")
	}
}
