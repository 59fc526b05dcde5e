// Package kustomize builds kustomizations in memory, from the repository alone,
// and applies a cluster's patches and images as a kustomization would.
package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// File returns the kustomization in dir, or "" if there is none.
func File(t tree.Reader, dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		for _, file := range []string{path.Join(dir, name), path.Join(dir, name+template.Suffix)} {
			if t.Has(file) {
				return file
			}
		}
	}
	return ""
}

// Fill fills in a file that is a template, and returns any other file as it is.
type Fill func(name string, data []byte, isYAML bool) ([]byte, error)

// Build returns the objects of the kustomization in dir, and each path that it read or looked for.
// Kustomize has global state, and ends the program on some input, so this is for a child process.
func Build(t tree.Reader, dir string, fill Fill) (docs []*manifest.Doc, reads []string, err error) {
	f := newFiles(t, fill)
	docs, err = f.build(dir)
	if f.ownSchema {
		// Kustomize adds a schema to what earlier builds have loaded, so only a build from nothing is repeatable.
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
		f = newFiles(t, fill)
		docs, err = f.build(dir)
	}
	return docs, slices.Sorted(maps.Keys(f.reads)), err
}

func (f *files) build(dir string) (docs []*manifest.Doc, err error) {
	file := File(f.tree, dir)
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(f, path.Join(mount, dir))
	if len(f.faults) > 0 {
		return nil, errors.Join(f.faults...)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", file, explain(err))
	}
	for _, r := range built.Resources() {
		doc := &manifest.Doc{Source: f.sourceOf(r, file)}
		if doc.Object, err = content(r); err != nil {
			return nil, fmt.Errorf("%s: %s %s: %s; "+
				"look for a value that JSON cannot hold", doc.Source, r.GetKind(), r.GetName(), brief(err))
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

func (f *files) sourceOf(r *resource.Resource, kustomization string) string {
	if sources := f.sources[r.GetKind()+"/"+r.GetName()]; len(sources) == 1 {
		return sources[0]
	}
	return kustomization
}

func content(r *resource.Resource) (fields map[string]any, err error) {
	data, err := r.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return fields, kjson.Unmarshal(data, &fields)
}
