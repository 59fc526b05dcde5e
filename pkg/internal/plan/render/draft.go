package render

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/hook"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// maxOutput is the most that a component's files may come to once filled in.
const maxOutput = 256 << 20

// draft is a component before the rest of the release is known. Either it is taken whole from an earlier rendering, or
// it has docs and hooks that are still to be finished.
type draft struct {
	Component
	source *source
	reused bool
	docs   []*manifest.Doc
	hooks  []hook.Hook
	// output is the digest of a shared chart's output.
	output string
	// draws has a chart's random texts. isRandom is set if it has used chance or the clock in any way.
	draws    []chart.Draw
	isRandom bool
	// random has a fingerprint of each random value of an object, by its place.
	random map[*object.Object]map[string]string
}

// newDraft returns what it could read even with an error, so that those objects are checked too.
// A chart sees the platform, with the CRDs of the release's other components.
func (r *renderer) newDraft(s *source, on Platform, others []manifest.Definition) (*draft, error) {
	chance, isDrawn := r.chances[s.spec.Name]
	if r.Steady {
		chance = chart.Chance{Steady: true}
	} else if !isDrawn {
		chance.Seed = []byte(rand.Text())
		r.chances[s.spec.Name] = chance
	}
	chance.StandIns = r.shadow != nil // An altered certificate could not be parsed.
	d, err := r.draftWith(s, on, others, chance)
	if err == nil {
		r.noteReads(d)
	}
	if s.format == helmChart {
		d.Memo.Content = r.contentRecipe(s, &d.Component)(on, others)
	}
	d.Memo.Recipe = r.recipe(s, &d.Component)(on, others)
	return d, err
}

// draftWith is newDraft for a given chance, and without the recipes.
func (r *renderer) draftWith(s *source, on Platform, others []manifest.Definition, chance chart.Chance) (*draft, error) {
	d := &draft{source: s, Component: Component{Reads: s.files}}
	scope := r.out.Scope.with(s.values)
	var err, hookErr error
	switch s.format {
	case manifests:
		f := &filler{scope: scope}
		d.docs, err = r.readManifests(s, f)
		d.Memo.Sees = f.sees
	case kustomization:
		var b built
		b, err = build(r.ctx, r.tree, r.read, s.path, scope)
		d.docs = b.Docs
		d.Reads = b.Reads
		d.Memo.Sees = b.Sees
	case helmChart:
		err = r.renderChart(d, on, others, chance)
		// Many charts refuse an upgrade unless they find their own Secret.
		if guessBehind(err) == chart.NothingFound && r.Installed != nil && !s.findsInstalled {
			s.findsInstalled = true
			err = r.renderChart(d, on, others, chance)
		}
	}
	if !d.reused {
		r.noteVars(d)
	}
	d.docs, d.hooks, hookErr = hook.Split(slices.DeleteFunc(d.docs, (*manifest.Doc).IsLocal), s.format == helmChart)
	r.noteEncrypted(d)
	if !d.reused {
		d.Memo.Defines = manifest.Definitions(d.docs)
	}
	return d, errors.Join(err, hookErr)
}

func (r *renderer) readManifests(s *source, f *filler) ([]*manifest.Doc, error) {
	perFile := make([][]*manifest.Doc, len(s.files))
	var objects, size atomic.Int64
	overLimit := func() error {
		if size.Load() > maxOutput {
			return fmt.Errorf("%s: the component's output exceeds the limit of %d MiB; split the product", s.path, maxOutput>>20)
		} else if objects.Load() > manifest.MaxObjects {
			return manifest.TooMany(s.path)
		}
		return nil
	}
	err := parallel.Compute(len(s.files), func(i int) error {
		if overLimit() != nil {
			return nil
		}
		if err := child.CheckHeap(s.path, size.Load()); err != nil {
			return err
		}
		data, err := r.read(s.files[i])
		if err == nil {
			perFile[i], err = parseFile(r.ctx, s.files[i], data, f, &size)
		}
		objects.Add(int64(len(perFile[i])))
		return err
	})
	if err := overLimit(); err != nil {
		return nil, err
	}
	return slices.Concat(perFile...), err
}

// parseFile adds the size of the filled-in text to size.
func parseFile(ctx context.Context, name string, data []byte, f *filler, size *atomic.Int64) ([]*manifest.Doc, error) {
	data, err := f.file(ctx, name, data)
	if err != nil {
		return nil, err
	}
	size.Add(int64(len(data)))
	docs, err := manifest.Parse(name, data)
	if template.IsTemplate(name) {
		err = onceFilledIn(err)
	}
	return docs, err
}

func (r *renderer) renderChart(d *draft, on Platform, others []manifest.Definition, chance chart.Chance) error {
	s := d.source
	call := withFiles(d.source.path, r.tree, r.readChartFile)
	request := chartRequest{Input: r.chartInput(s)}
	request.KubernetesVersion = on.Kubernetes
	request.APIs = on.apis().With(others)
	request.Chance = chance
	request.CanLookUp = r.Live != nil && r.Live.Lookup != nil
	if request.CanLookUp {
		lookupQuestion.Answer(&call, func(args [4]string) (map[string]any, error) { return r.lookup(s, args) })
	} else if s.findsInstalled {
		request.CanLookUp = true
		lookupQuestion.Answer(&call, func(args [4]string) (map[string]any, error) { return r.installedSecret(args, chance.Steady), nil })
	}
	request.MayReuse = r.Cache != nil && !s.redraft && !s.findsInstalled && !chance.Steady
	if request.MayReuse {
		outputQuestion.Answer(&call, func(output string) (bool, error) {
			if c, found := r.withOutput(s, output); found {
				d.Component = c
				d.reused = true
			}
			return d.reused, nil
		})
	}
	result, err := chartTask.Run(r.ctx, call, request)
	if err == nil {
		d.Chart = result.ID
		d.docs = result.Docs
		d.Reads = s.files
		d.output = result.Output
		d.draws = result.Draws
		d.isRandom = !result.Repeatable || s.findsInstalled
		if r.Live == nil {
			d.Memo.Observed = result.Observed
		}
		d.Memo.Fixed = result.Repeatable && len(result.LookedUp) == 0
		d.Memo.Asked = result.Asked
		d.Memo.Revision = result.Revision
		d.Memo.Warnings = result.Warnings
		d.Memo.Platform = on.asked(result.Asked)
	}
	return r.markGuess(err, result)
}

func (r *renderer) chartInput(s *source) chart.Input {
	in := chart.Input{
		Path: s.path, Files: s.files, Values: catalog.MergeAsHelm(s.values, s.nulls),
		ReleaseName: r.releaseName(s), Namespace: r.out.Scope.Namespace,
		Revisions: r.Installed.revisions(), Adopted: r.Revisions[r.releaseName(s)],
		Unchecked: r.Unchecked, Unknown: r.unknown(s.values), Offline: r.Live == nil, Shared: r.Cache != nil,
	}
	if in.Shared {
		in.Content = digest(s.path, s.files, r.ids(s.files))
	}
	return in
}

func (r *renderer) releaseName(s *source) string {
	return cmp.Or(s.spec.ReleaseName, r.Entry.Spec.ReleaseName, r.out.Scope.Name)
}
