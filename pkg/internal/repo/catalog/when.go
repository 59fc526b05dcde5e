package catalog

import (
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// The words that an action may list under when.
const (
	Install   = "install"
	Upgrade   = "upgrade"
	Change    = "change"
	Uninstall = "uninstall"
	// Irreversible is any hop that cannot be undone.
	Irreversible = "irreversible"
)

// RunsOn reports whether a checked action runs on the occasion when, if the version from is installed. If nothing is
// installed, the action's own from field is ignored.
func RunsOn(a api.Action, when string, from version.Version) bool {
	runsByDefault := len(a.When) == 0 && when == Upgrade
	if !slices.Contains(a.When, when) && !runsByDefault {
		return false
	}
	return from.IsZero() || Range(a.From).Contains(from)
}

// Range returns the range of a field that was checked when it was read. An
// empty field holds every version.
func Range(checked string) version.Range {
	if checked == "" {
		return version.Range{}
	}
	r, _ := version.ParseRange(checked)
	return r
}

// Migrates reports whether an action may change the product's data. No path may skip such an action, and
// it cannot be undone.
func Migrates(a api.Action) bool {
	return a.Job != "" || a.Patch != nil || a.Delete != nil || a.StorageVersion != nil
}

// ComesAfter reports whether an action comes after a component, as a verify does unless it says otherwise.
func ComesAfter(a api.Action) bool { return a.After != "" || (a.Verify != nil && a.Before == "") }

// FileOf returns the file that an action names, or "".
func FileOf(a api.Action) string {
	if a.Create != nil {
		return a.Create.File
	}
	return a.Job
}

// BacksUp reports whether an action is a Job that runs only before a point of no return. Such a Job is taken to read the
// product's data and not to change it, so it bars no way back.
func BacksUp(a api.Action) bool { return a.Job != "" && slices.Equal(a.When, []string{Irreversible}) }

// FilesOf returns the files that some actions name, with those of the actions in their rollouts.
func FilesOf(actions []api.Action) (names []string) {
	for _, a := range actions {
		if FileOf(a) != "" {
			names = append(names, FileOf(a))
		}
		names = append(names, filesOfRollout(a.Rollout)...)
	}
	return names
}

func filesOfRollout(r *api.Rollout) []string {
	if r == nil {
		return nil
	}
	return FilesOf(slices.Concat(r.BeforeEach, r.AfterEach))
}

// ActionFiles returns the files that the release's actions and rollouts name, as they are written.
func (r *Release) ActionFiles() []string {
	names := FilesOf(r.Spec.Actions)
	for _, c := range r.Spec.Components {
		names = append(names, filesOfRollout(c.Rollout)...)
	}
	return names
}

// Paths returns the files and folders that the release's components and actions name, from the top of the repository.
func (r *Release) Paths() (paths []string) {
	names := r.ActionFiles()
	for _, c := range r.Spec.Components {
		names = append(names, c.Path)
	}
	for _, name := range names {
		paths = append(paths, r.Path(name))
	}
	return paths
}
