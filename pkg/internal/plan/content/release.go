// Package content says what a release and an entry are made of in git, so that what a cluster ran can be compared with
// what another is to get. It renders nothing and needs no key, so an agent and promote come to the same digests.
package content

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Index works out the contents of one repository, each only once. It is safe for concurrent use.
type Index struct {
	*catalog.Repository
	releases memo.Table[*catalog.Release, Release]
	entries  memo.Table[catalog.Origin, *Entry]
}

// NewIndex returns an index that has read nothing yet.
func NewIndex(repository *catalog.Repository) *Index { return &Index{Repository: repository} }

// Release is what a release is made of, whatever the cluster.
type Release struct {
	// Digest stands for the spec, and for every file that rendering may read. It leaves out the fields that only affect
	// paths, the notes, and supports.
	Digest string
	// Shared has the files of components that lie outside the release's folder. Own is Digest without them.
	Shared []string
	Own    string
	// Actions stands, by the name of its step, for each action that an upgrade may run.
	Actions map[string]string
	// SeesCluster is set if a template may read the cluster's name or labels.
	SeesCluster bool
}

// Release returns what a release is made of.
func (x *Index) Release(release *catalog.Release) Release {
	found, _ := x.releases.Get(release, func() (Release, error) { return readRelease(x.Files(), release), nil })
	return found
}

func readRelease(files fs.FS, release *catalog.Release) Release {
	t := tree.New(files)
	spec := release.Spec
	spec.Notes = ""
	spec.Supports = api.Supports{}
	spec.ExtraImages = nil
	spec.Withdrawn = ""
	spec.UpgradeFrom = ""
	spec.DowngradeTo = ""

	r := Release{Actions: map[string]string{}}
	var actionFiles []string
	addStep := func(step string, actions []api.Action, isOfUpgrade bool) {
		names := filesOfActions(release, actions)
		actionFiles = append(actionFiles, names...)
		if isOfUpgrade && len(actions) > 0 {
			r.Actions[step] = object.DigestOf([]any{actions, idsOf(t, names)})
		}
	}
	for _, a := range spec.Actions {
		runs := catalog.RunsOn(a, catalog.Upgrade, version.Version{})
		addStep(StepOf(a), plan.Step{Verb: plan.Act, Action: a}.Actions(), runs)
	}
	for _, c := range spec.Components {
		addStep(plan.Key{Kind: plan.RolloutStep, Name: c.Name}.String(), plan.Step{Rollout: c.Rollout}.Actions(), true)
	}

	own := append(slices.Clone(actionFiles), path.Join(release.Dir, schema.File))
	for _, c := range spec.Components {
		for _, name := range render.ComponentFiles(t, release.Path(c.Path), release.Dir, actionFiles) {
			if strings.HasPrefix(name, release.Dir+"/") {
				own = append(own, name)
			} else {
				r.Shared = append(r.Shared, name)
			}
		}
	}
	r.Own = object.DigestOf([]any{spec, idsOf(t, own)})
	r.Digest = object.DigestOf([]any{r.Own, idsOf(t, r.Shared)})
	r.SeesCluster = seesCluster(t, spec, slices.Concat(own, r.Shared))
	return r
}

// StepOf returns the name of an action's step.
func StepOf(a api.Action) string { return plan.Key{Kind: plan.ActionStep, Name: a.Name}.String() }

// With returns the release with an entry's migrations among its actions.
func (r Release) With(entry *Entry) Release {
	r.Actions = maps.Clone(r.Actions)
	maps.Copy(r.Actions, entry.Migrations)
	return r
}

func filesOfActions(release *catalog.Release, actions []api.Action) (names []string) {
	for _, a := range actions {
		if name := catalog.FileOf(a); name != "" {
			names = append(names, release.Path(name))
		}
	}
	return names
}

func idsOf(t *tree.Tree, names []string) map[string]string {
	ids := map[string]string{}
	for _, name := range names {
		ids[name] = t.ID(name)
	}
	return ids
}

// seesCluster reports whether a spec, or a template among some files, names the cluster.
func seesCluster(t *tree.Tree, spec any, files []string) bool {
	text, _ := json.Marshal(spec) // It was read from YAML.
	namesCluster := func(text []byte) bool { return bytes.Contains(text, []byte(".Cluster")) }
	return namesCluster(text) || slices.ContainsFunc(files, func(name string) bool {
		if !template.IsTemplate(name) {
			return false
		}
		text, _ := t.Read(name) // Rendering reports a file that cannot be read.
		return namesCluster(text)
	})
}

// Of returns the content of a cluster's entry at a release.
func (x *Index) Of(cluster *catalog.Cluster, entry *catalog.Entry, release *catalog.Release) api.Content {
	c := api.Content{Version: release.Version.String(), Files: x.Release(release).Digest, Entries: map[string]string{}}
	for _, file := range cluster.Files {
		entries, _ := x.EntriesOf(file) // The cluster was read from these files.
		if own := catalog.Find(entries, entry.Name); own != nil {
			c.Entries[file] = x.Entry(own).Digest
		}
	}
	return c
}
