package render

import (
	"context"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// knowsReads reports whether the rendering works out what its templates can read. A hop or a review needs that.
func (r *renderer) knowsReads() bool {
	return (r.Live != nil || r.Compared) && !r.Steady && r.shadow == nil
}

// noteReads notes in a new draft the files that it can read, and the values that it cannot.
func (r *renderer) noteReads(d *draft) {
	d.Memo.Unread = nil
	d.Memo.Files = nil
	if d.IsChart() {
		d.Memo.Files = reads.Everything.Files
	}
	if r.knowsReads() && d.seesValues() {
		d.Memo.Files = r.allReadsOf(d.source, d.Reads).Files
		d.Memo.Unread = r.unreadBy(d.source, d.Reads)
	}
}

func (r *renderer) unreadBy(s *source, files []string) []string {
	return reads.Names(r.allReadsOf(s, files).Unread(reads.Leaves(s.values)))
}

func (r *renderer) allReadsOf(s *source, files []string) reads.Result {
	if s.reads == nil {
		result, err := r.readsOf(s, files, chart.Focus{})
		if err != nil { // Rendering reports what is wrong with the files.
			result = reads.Everything
		}
		s.reads = &result
	}
	return *s.reads
}

// readsOf returns what a component's chart, or the templates among its files, can read.
func (r *renderer) readsOf(s *source, files []string, focus chart.Focus) (reads.Result, error) {
	if s.format == helmChart {
		in := r.chartInput(s)
		ask := func() (reads.Result, error) {
			return readsTask.Run(r.ctx, withFiles(s.path, r.tree, r.readChartFile), readsRequest{Chart: &in, Focus: focus})
		}
		if r.Cache == nil {
			return ask()
		}
		return r.Cache.reads.Get(digest(in.Content, focus, chart.ValuesThatRead(in.Values)), ask)
	}
	templates := map[string]string{}
	for _, name := range files {
		if template.IsTemplate(name) {
			data, _ := r.read(name) // A kustomization lists the files that it has looked for, too.
			text, _ := yamlfile.Text(data)
			templates[name] = string(text)
		}
	}
	return readsTask.Run(r.ctx, child.Call{Place: s.path}, readsRequest{Templates: templates, Focus: focus})
}

// ChartReads returns what the chart in a folder can read, with some values.
func ChartReads(ctx context.Context, files fs.FS, dir string, values api.Values) (reads.Result, error) {
	t := tree.New(files)
	names, err := chart.Files(t, dir, secret.None)
	if err != nil {
		return reads.Result{}, err
	}
	return readsTask.Run(ctx, withFiles(dir, t, t.Read), readsRequest{Chart: &chart.Input{Path: dir, Files: names, Values: values}})
}

// specReads returns what the release's actions, checks and rules, and the values of its components, can read.
func (r *renderer) specReads() (all reads.Result, err error) {
	spec := r.release.Spec
	parts, _ := asJSON(map[string]any{"all": []any{spec.Actions, spec.Checks, spec.Components, r.out.Rules, r.out.Jobs}})
	templates := map[string]string{}
	for _, text := range append(secret.Texts(parts), secret.Keys(parts)...) {
		all.Values = append(all.Values, reads.OfCondition(text).Values...)
		if strings.Contains(text, "{{") {
			templates[strconv.Itoa(len(templates))] = text
		}
	}
	if len(templates) == 0 {
		return all, nil
	}
	more, err := readsTask.Run(r.ctx, child.Call{Place: r.Release.Dir}, readsRequest{Templates: templates})
	all.Add(more)
	return all, err
}

// noteUnread notes which of the entry's values nothing in the release can read.
func (r *renderer) noteUnread() error {
	if !r.knowsReads() {
		return nil
	}
	given := reads.Leaves(catalog.MergeAsHelm(r.layers[r.firstOwn:]...))
	unread := slices.Clone(given)
	isStored := r.Installed == nil || r.Installed.Inputs != r.out.Inputs || r.out.KnowsMore(r.Installed)
	for i, c := range r.out.Components {
		if c.seesValues() && r.sources[i].inherits() {
			mayBeOlder := c.Memo.Unread == nil && c.Memo.Content == "" // Hopwise 0.2.0 did not note what is unread.
			if mayBeOlder && isStored && r.Live != nil && len(unread) > 0 {
				c.Memo.Unread = r.unreadBy(r.sources[i], c.Reads)
			}
			own := sets.New(c.Memo.Unread...)
			unread = slices.DeleteFunc(unread, func(leaf reads.Path) bool { return !own.Has(leaf.String()) })
		}
	}
	if len(unread) == 0 {
		return nil
	}
	spec, err := r.specReads()
	r.out.Unread = orNil(spec.Unread(unread))
	leaves := map[string]int{}
	for _, leaf := range given {
		leaves[leaf[0]]++
	}
	for _, leaf := range r.out.Unread {
		if leaves[leaf[0]]--; leaves[leaf[0]] == 0 {
			r.out.Ignored = append(r.out.Ignored, leaf[0])
		}
	}
	return err
}
