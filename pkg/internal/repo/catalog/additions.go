package catalog

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
)

// Additions names what a cluster's entry adds to a release.
type Additions struct {
	Components []string `json:"components,omitempty"`
	Checks     []string `json:"checks,omitempty"`
	Actions    []string `json:"actions,omitempty"`
}

// Extend returns a release with the entry's own components, checks and actions added. The entry's actions surround the
// release's: they are first among the actions that come before a component, and last among those that come after.
func (e *Entry) Extend(r *Release) *Release {
	own := e.Spec
	if len(own.Components)+len(own.Checks)+len(own.Actions) == 0 {
		return r
	}
	extended := *r
	source := *cmp.Or(r.source, emptyMap(Place{}))
	spec := &extended.Spec
	names := &extended.FromCluster
	spec.Components = slices.Concat(spec.Components, own.Components)
	spec.Checks = slices.Concat(spec.Checks, own.Checks)
	var before, after []api.Action
	for _, a := range own.Actions {
		names.Actions = append(names.Actions, a.Name)
		if ComesAfter(a) {
			after = append(after, a)
		} else {
			before = append(before, a)
		}
	}
	spec.Actions = slices.Concat(before, spec.Actions, after)
	for _, c := range own.Components {
		names.Components = append(names.Components, c.Name)
	}
	for _, c := range own.Checks {
		names.Checks = append(names.Checks, c.Name)
	}
	extended.source = &source
	source.fields = maps.Clone(source.fields)
	for _, list := range []string{"components", "checks", "actions"} {
		if added := e.source.get(list); added != nil {
			source.fields[list] = &node{place: r.Place(list), items: slices.Concat(source.get(list).list(), added.items)}
		}
	}
	return &extended
}

// Clashes refuses a component or action of the entry that has the same name as a component or action of the release,
// because the two could be confused.
func (e *Entry) Clashes(r *Release) error {
	var faults report
	clash := func(list, name string) {
		faults.add(e.Place(list+"."+name), fmt.Sprintf("%s has %s among its own %s", r.Dir, name, list),
			"give the cluster's another name")
	}
	for _, c := range e.Spec.Components {
		if slices.ContainsFunc(r.Spec.Components, func(other api.Component) bool { return other.Name == c.Name }) {
			clash("components", c.Name)
		}
	}
	for _, a := range e.Spec.Actions {
		if slices.ContainsFunc(r.Spec.Actions, func(other api.Action) bool { return other.Name == a.Name }) {
			clash("actions", a.Name)
		}
	}
	return faults.err()
}

// Path turns the path of a component, or of an action's file, into a path from the top of the repository.
func (r *Release) Path(name string) string {
	if fromTop, isFromCluster := strings.CutPrefix(name, "/"); isFromCluster {
		return fromTop
	}
	return path.Join(r.Dir, name)
}

// locateAdditions checks an entry's components, checks and actions, and makes their paths start at the top of the repository.
func (r *Repository) locateAdditions(f field, e *api.Entry) {
	f.key("checks").checkChecks(e.Checks)
	components := map[string]Place{}
	actions := map[string]Place{}
	for i := range e.Components {
		at := f.key("components").item(i)
		c := &e.Components[i]
		at.checkUnique(c.Name, components)
		at.checkComponent(*c, path.Dir(at.place.File))
		r.locate(at.key("path"), &c.Path)
		r.locateRollout(at.key("rollout"), c.Rollout)
	}
	for i := range e.Actions {
		at := f.key("actions").item(i)
		at.checkUnique(e.Actions[i].Name, actions)
		at.checkAction(e.Actions[i], site{dir: path.Dir(at.place.File), absent: []string{"object", "unit"}})
		r.locateAction(at, &e.Actions[i])
	}
}

func (r *Repository) locateAction(f field, a *api.Action) {
	r.locate(f.key("job"), &a.Job)
	if a.Create != nil {
		r.locate(f.key("create").key("file"), &a.Create.File)
	}
	r.locateRollout(f.key("rollout"), a.Rollout)
}

func (r *Repository) locateRollout(f field, rollout *api.Rollout) {
	if rollout == nil {
		return
	}
	for list, actions := range map[string][]api.Action{"beforeEach": rollout.BeforeEach, "afterEach": rollout.AfterEach} {
		for i := range actions {
			r.locateAction(f.key(list).item(i), &actions[i])
		}
	}
}

func (r *Repository) locate(f field, name *string) {
	if file := path.Join(path.Dir(f.place.File), *name); *name != "" && fs.ValidPath(file) && r.exists(f, file) {
		*name = "/" + file
	}
}
