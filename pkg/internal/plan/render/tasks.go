package render

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// All that runs a repository's templates, charts, kustomizations, patches or schemas is a task of a child process.
var (
	fillTask      = child.Define("fill", time.Minute, fillInChild)
	schemaTask    = child.Define("schema", time.Minute, checkInChild)
	chartTask     = child.Define("chart", time.Minute, renderChartInChild)
	readsTask     = child.Define("reads", time.Minute, readsInChild)
	overlayTask   = child.Define("overlay", time.Minute, patchInChild)
	kustomizeTask = child.Define("kustomize", 5*time.Minute, buildInChild) // Kustomize's time grows faster than its input.
)

// ErrLimit matches the error of a rendering that was too slow or too large, or that crashed.
var ErrLimit = child.ErrLimit

// OnSlow returns a context under which notify is called when a rendering has become slow.
func OnSlow(ctx context.Context, notify func()) context.Context { return child.OnSlow(ctx, notify) }

// Waiting tells the function of OnSlow if a wait for a server makes a rendering slow. Call its result when the wait is over.
func Waiting(ctx context.Context) (done func()) { return child.Waiting(ctx) }

func init() { child.Serve() }

type schemaCheck struct {
	File    string
	Data    []byte
	Values  map[string]any
	Unknown reads.Unknown
}

func checkInChild(_ *child.Parent, c schemaCheck) (struct{}, error) {
	return struct{}{}, schema.Check(c.File, c.Data, c.Values, c.Unknown)
}

type chartRequest struct {
	chart.Input
	CanLookUp bool
	// MayReuse is set if the parent answers outputQuestion.
	MayReuse bool
}

// lookupQuestion has a lookup's apiVersion, kind, namespace and name.
const lookupQuestion = child.Question[[4]string, map[string]any]("lookup")

// outputQuestion asks whether the parent has the objects of a chart's output already.
const outputQuestion = child.Question[string, bool]("output")

// sharedGCPercent keeps the garbage collector from scanning a child's cache again for each small chart. The memory
// limit still holds.
const sharedGCPercent = 300

func renderChartInChild(parent *child.Parent, r chartRequest) (*chart.Result, error) {
	if r.Shared {
		debug.SetGCPercent(sharedGCPercent)
	}
	r.Tree = parentTree{parent}
	r.At = parent.At
	if r.CanLookUp {
		r.Lookup = func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			return lookupQuestion.Ask(parent, [4]string{apiVersion, kind, namespace, name})
		}
	}
	result, err := chart.Render(r.Input)
	if err == nil && r.MayReuse {
		if known, _ := outputQuestion.Ask(parent, result.Output); known {
			result.Docs = nil
		}
	}
	return result, err
}

// readsRequest asks what a chart, or else some templates, can read.
type readsRequest struct {
	Chart     *chart.Input
	Templates map[string]string
	Focus     chart.Focus
}

func readsInChild(parent *child.Parent, r readsRequest) (reads.Result, error) {
	if r.Chart != nil {
		r.Chart.Tree = parentTree{parent}
		return chart.Reads(*r.Chart, r.Focus)
	}
	var all reads.Result
	for name, text := range r.Templates { // Each of Hopwise's own templates has its own definitions.
		result, _ := reads.Parse(map[string]string{name: text}).Reads(reads.Query{Names: []string{name}, Line: r.Focus.Line})
		all.Values = append(all.Values, result.Values...)
	}
	return all, nil
}

type buildRequest struct {
	Dir   string
	Scope template.Scope
}

type built struct {
	Docs        []*manifest.Doc
	Reads, Sees []string
}

func buildInChild(parent *child.Parent, r buildRequest) (b built, err error) {
	files := parentTree{parent}
	filler := &template.Filler{Scope: r.Scope}
	b.Docs, b.Reads, err = kustomize.Build(files, r.Dir, func(name string, data []byte, isYAML bool) ([]byte, error) {
		if template.IsTemplate(name) {
			parent.At(name)
			defer parent.At(kustomize.File(files, r.Dir))
		}
		return filler.File(name, data, isYAML)
	})
	b.Sees = filler.Seen()
	return b, err
}

func build(ctx context.Context, t *tree.Tree, read func(string) ([]byte, error), dir string, scope template.Scope) (built, error) {
	return kustomizeTask.Run(ctx, withFiles(kustomize.File(t, dir), t, read), buildRequest{dir, scope})
}

// KustomizationReads returns each path that the kustomization in dir reads or looks for.
func KustomizationReads(ctx context.Context, t *tree.Tree, dir string) ([]string, error) {
	b, err := build(ctx, t, t.Read, dir, nil)
	return b.Reads, err
}

type patchRequest struct {
	Patches []api.KustomizePatch
	Images  []api.Image
	Docs    []*manifest.Doc
}

// patched holds the patched docs, and the indexes of the patches that matched. A doc that was deleted or could not be
// patched has no Object.
type patched struct {
	Docs    []*manifest.Doc
	Matched []int
}

func patchInChild(parent *child.Parent, r patchRequest) (patched, error) {
	overlay, err := kustomize.NewOverlay(r.Patches, r.Images)
	if err != nil {
		return patched{}, err
	}
	p := patched{Docs: r.Docs}
	for _, doc := range r.Docs {
		parent.At(doc.Source + ": the cluster's patches")
		matched, fault := overlay.Apply(doc)
		p.Matched = append(p.Matched, matched...)
		if fault != nil {
			doc.Object = nil
			err = errors.Join(err, fault)
		}
	}
	return p, err
}
