// Package kustomize builds kustomizations in memory, from the repository alone,
// and applies a cluster's patches and images as a kustomization would.
package kustomize

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"hopwise.dev/hopwise/pkg/internal/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/render/template"
	"hopwise.dev/hopwise/pkg/internal/render/tree"
)

// schemaLock guards kustomize's OpenAPI schema, which is global and which a kustomization may replace.
var schemaLock sync.Mutex

// File returns the kustomization in dir, or "" if there is none.
func File(t *tree.Tree, dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		for _, file := range []string{path.Join(dir, name), path.Join(dir, name+template.Suffix)} {
			if t.Has(file) {
				return file
			}
		}
	}
	return ""
}

// Build returns the objects of the kustomization in dir, and each path that it read or looked for.
func Build(t *tree.Tree, dir string, filler *template.Filler) (docs []*manifest.Doc, reads []string, err error) {
	schemaLock.Lock()
	defer schemaLock.Unlock()
	f := newFiles(t, filler)
	defer func() {
		if f.ownSchema {
			openapi.ResetOpenAPI()
		}
	}()
	docs, err = f.build(dir)
	return docs, slices.Sorted(maps.Keys(f.reads)), err
}

func (f *files) build(dir string) (docs []*manifest.Doc, err error) {
	file := File(f.tree, dir)
	defer survive(file, &err)
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	if data, err := f.tree.Read(file); err == nil && strings.Contains(string(data), "sortOptions") {
		options.Reorder = krusty.ReorderOptionUnspecified
	}
	built, err := krusty.MakeKustomizer(options).Run(f, path.Join(mount, dir))
	if len(f.faults) > 0 {
		return nil, errors.Join(f.faults...)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", file, brief(err))
	}
	for _, r := range built.Resources() {
		doc := &manifest.Doc{Source: f.sourceOf(r, file)}
		if doc.Object, err = content(r); err != nil {
			return nil, fmt.Errorf("%s: %s %s: %s", doc.Source, r.GetKind(), r.GetName(), brief(err))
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

// survive turns a panic of kustomize, which some malformed input causes, into an error.
func survive(place string, err *error) {
	if recover() != nil {
		*err = fmt.Errorf("%s: kustomize cannot handle this input; look for a field of the wrong type", place)
	}
}

// quoted matches the start of the content that kustomize's errors quote, which may be a Secret's.
var quoted = regexp.MustCompile(`(?s)(\n|\[patch: |map\[|\{|"apiVersion|literal sources? |invalid utf8 bytes|node contents).*`)

// noise matches a plugin's configuration, and the failed attempts to read a folder as a file or a file as a folder.
var noise = regexp.MustCompile("(?s) with config: `.*?\n`|" +
	`accumulating resources: |accumulation err='(accumulating resources from '[^']*': open [^']*': )?|': must build at directory.*`)

func brief(err error) string {
	message := noise.ReplaceAllString(strings.ReplaceAll(err.Error(), mount+"/", ""), "")
	return strings.TrimRight(quoted.ReplaceAllStringFunc(message, func(rest string) string {
		if strings.HasPrefix(rest, "literal") {
			return "a literal is not KEY=VALUE, or repeats a key"
		}
		return ""
	}), ": ")
}
