package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// Memo lets Render tell that a component can be used again, without parsing it.
type Memo struct {
	// Recipe is a digest of what the component was made from, the other components aside.
	Recipe string `json:"recipe"`
	// Content is a chart's Recipe without the files that rendering does not read. Files has the patterns by which the
	// chart's templates read files. Both are empty in the records of Hopwise 0.2.0.
	Content string   `json:"content,omitempty"`
	Files   []string `json:"files,omitempty"`
	// Unread has the values that the component is given, and cannot read.
	Unread []string `json:"unread,omitempty"`
	// Random has a fingerprint of each value that a chart makes anew each time. It is the same for as long as the
	// value is made in the same way, of the same things.
	Random []string `json:"random,omitempty"`
	// Sees has the names in the scope that the component's templates could read.
	Sees []string `json:"sees,omitempty"`
	// Vars has the variables that the component names, if the entry substitutes.
	Vars []string `json:"vars,omitempty"`
	// Asked lists the APIs that the component's chart asked about.
	Asked []string `json:"asked,omitempty"`
	// Platform has the answers to Asked, and the version of Kubernetes. It is zero in the records of Hopwise 0.1.0.
	Platform Platform `json:"platform,omitzero"`
	// Revision is the chart's .Release.Revision.
	Revision int `json:"revision,omitempty"`
	// Warnings are the warnings from rendering the component.
	Warnings []string `json:"warnings,omitempty"`
	// Traced is set if Derived is known. Derived lists the texts in the component's objects that change when a secret
	// value changes.
	Traced  bool     `json:"traced,omitempty"`
	Derived []string `json:"derived,omitempty"`
	// TracedFor is a digest of the secret values of that time.
	TracedFor string `json:"tracedFor,omitempty"`
	// Encrypted lists the component's files that SOPS has encrypted.
	Encrypted []string `json:"encrypted,omitempty"`
	// Defines lists the component's CRDs.
	Defines []manifest.Definition `json:"defines,omitempty"`
	// Patched holds the indexes of the cluster's patches that matched in the component.
	Patched []int `json:"patched,omitempty"`
	// Repeats has the hash of each object that the component left to an earlier component.
	Repeats []string `json:"repeats,omitempty"`
	// Fixed is set if the chart is known to have used no random value, no clock and no lookup.
	Fixed bool `json:"fixed,omitempty"`
	// Observed is known only without a cluster, and is never stored.
	Observed chart.Observed `json:"-"`
	// Steady, likewise, has the objects and hooks of a chart that uses chance or the clock, as a steady rendering has them.
	Steady []*object.Object `json:"-"`
}

// recipe returns a function that digests s as it is now, based on what c read and saw when it was rendered. For a
// chart, the digest also depends on a platform, and on the CRDs of the other components.
func (r *renderer) recipe(s *source, c *Component) func(Platform, []manifest.Definition) string {
	return r.recipeOf(s, c, c.Reads, c.Memo.Content != "")
}

// contentRecipe is recipe for a chart, without the files that rendering does not read.
func (r *renderer) contentRecipe(s *source, c *Component) func(Platform, []manifest.Definition) string {
	read := slices.DeleteFunc(slices.Clone(s.files), func(name string) bool {
		return name != s.path && !chart.IsRead(strings.TrimPrefix(name, s.path+"/"), c.Memo.Files)
	})
	return r.recipeOf(s, c, read, true)
}

// recipeOf leaves out the nulls for a chart that Hopwise 0.2.0 rendered without them, so that it stays as it is until a commit
// changes it.
func (r *renderer) recipeOf(s *source, c *Component, files []string, withNulls bool) func(Platform, []manifest.Definition) string {
	parts := []any{s.format, s.path, files, r.ids(files), r.out.Scope.Namespace, orNil(r.out.Patches), orNil(r.out.Images)}
	parts = append(parts, r.varsFor(c.Memo.Vars)...)
	if len(r.out.Mirrors) > 0 {
		parts = append(parts, r.out.Mirrors)
	}
	scope := r.out.Scope.with(s.values)
	for _, name := range c.Memo.Sees {
		parts = append(parts, name, scope[name])
	}
	if s.format != helmChart {
		return func(Platform, []manifest.Definition) string { return digest(parts...) }
	}
	if withNulls && s.nulls != nil {
		parts = append(parts, s.nulls)
	}
	digestWith := object.DigestAfter(append(parts, s.values, r.releaseName(s)))
	return func(on Platform, others []manifest.Definition) string {
		// The chart's own CRDs count as installed, so that installing them changes nothing.
		return digestWith(on.Kubernetes, on.apis().With(others).With(c.Memo.Defines).Answers(c.Memo.Asked))
	}
}

// ids identifies the content of each file.
func (r *renderer) ids(files []string) []string {
	ids := make([]string, len(files))
	_ = parallel.Compute(len(ids), func(i int) error {
		ids[i] = r.tree.ID(files[i])
		return nil
	})
	return ids
}

// madeFrom reports whether s would give c again. With a cluster, it compares on the platform that c was rendered for,
// because a change of the platform is not a commit. Refresh finds what c would render on the present platform.
func (r *renderer) madeFrom(s *source, c *Component, others []manifest.Definition) bool {
	if s.format == helmChart && c.Memo.Content != "" {
		on := r.platform
		if r.Live != nil {
			on = c.Memo.Platform
		}
		return r.contentRecipe(s, c)(on, others) == c.Memo.Content
	}
	if s.format != kustomization && !slices.Equal(c.Reads, s.files) && !r.hasOnlyGainedStrays(s, c) {
		return false
	}
	recipe := r.recipe(s, c)
	switch {
	case r.Live == nil || s.format != helmChart:
		return recipe(r.platform, others) == c.Memo.Recipe
	case !c.lacksPlatform():
		return recipe(c.Memo.Platform, others) == c.Memo.Recipe
	}
	// With no platform on record, the cluster is taken as it is now.
	if recipe(r.platform, others) != c.Memo.Recipe {
		return false
	}
	c.Memo.Platform = r.platform.asked(c.Memo.Asked)
	return true
}

// hasOnlyGainedStrays reports whether rendering reads none of the files that a chart has gained since Hopwise 0.2.0 recorded it.
func (r *renderer) hasOnlyGainedStrays(s *source, c *Component) bool {
	recorded := sets.New(c.Reads...)
	if s.format != helmChart || r.Live == nil || !c.IsChart() || !recorded.HasAny(s.files...) {
		return false
	}
	return !slices.ContainsFunc(s.files, func(name string) bool {
		return !recorded.Has(name) && chart.IsRead(strings.TrimPrefix(name, s.path+"/"), r.allReadsOf(s, s.files).Files)
	})
}

func orNil[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}

// reuse returns the first earlier component that s would give again, or nil.
func (r *renderer) reuse(s *source, others []manifest.Definition) *draft {
	for _, earlier := range r.Earlier {
		if earlier == nil {
			continue
		}
		for _, c := range earlier.Components {
			if r.madeFrom(s, &c, others) {
				return &draft{Component: c, source: s, reused: true}
			}
		}
	}
	return r.fromCache(s, others)
}

// inputsFrom returns the component's Inputs, given a digest of what it is made from.
func (c Component) inputsFrom(content string) string {
	return digest(content, c.Memo.Repeats, clusterScopedKinds(c.Objects))
}

// content returns a digest of what the component is made from. Only a chart can give other objects from the same files and
// values. So any other component is judged by its objects, which are the same under a new key for SOPS.
func (c Component) content() string {
	if c.IsChart() {
		return cmp.Or(c.Memo.Content, c.Memo.Recipe)
	}
	return digest(hashesOf(c.All()), c.hookSettings())
}

func (c Component) hookSettings() (settings [][]string) {
	for _, h := range c.Hooks {
		settings = append(settings, h.Events, h.DeletePolicies)
	}
	return settings
}

func hashesOf(objects []*object.Object) (hashes []string) {
	for _, o := range objects {
		hashes = append(hashes, o.Hash)
	}
	return hashes
}

// KnowsMore reports whether a release has memos that are worth storing in place of those of the installed release, which has
// the same Inputs.
func (r *Release) KnowsMore(installed *Release) bool {
	if installed.LacksPlatform() {
		return !r.LacksPlatform()
	}
	if !maps.Equal(r.SecretVars, installed.SecretVars) {
		return true
	}
	if installed.Sources != nil && (!maps.Equal(r.Sources, installed.Sources) || !slices.Equal(r.Secrets, installed.Secrets)) {
		return true
	}
	return !slices.EqualFunc(r.Components, installed.Components, func(a, b Component) bool {
		return a.Memo.Recipe == b.Memo.Recipe || len(a.Memo.Encrypted) > 0 // A new key for SOPS changes nothing, not even the record.
	})
}
