package chart

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	helm "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// addCRDs adds the objects of crds/. Of two objects with the same name it keeps the first, as Helm creates only what is
// not there yet.
func (r *Result) addCRDs(c *helm.Chart, in Input) error {
	var errs []error
	taken := map[object.ID]*manifest.Doc{}
	for _, crd := range c.CRDObjects() {
		file := inRepository(in.Path, filepath.ToSlash(crd.Filename))
		docs, err := in.parseOnce(file, string(crd.File.Data),
			func() ([]*manifest.Doc, error) { return parse(file, crd.File.Data) })
		errs = append(errs, err)
		for _, doc := range docs {
			id := object.IDOf(&doc.Unstructured)
			if first := taken[id]; first == nil {
				taken[id] = doc
				r.Docs = append(r.Docs, doc)
			} else if !reflect.DeepEqual(first.Object, doc.Object) {
				r.Warnings = append(r.Warnings,
					fmt.Sprintf("%s: %s is left out, as Helm would install the one in %s, which differs", doc.Source, id, first.Source))
			}
		}
	}
	return errors.Join(errs...)
}

// parseOnce gives a shared chart the docs that the same text of a file gave before.
func (in Input) parseOnce(file, text string, parse func() ([]*manifest.Doc, error)) ([]*manifest.Doc, error) {
	if !in.Shared {
		return parse()
	}
	return remember(file, text, parse)
}

func isNotes(name string) bool { return strings.HasSuffix(name, "NOTES.txt") }

func parse(file string, data []byte) ([]*manifest.Doc, error) {
	roots, err := yamlfile.ParseLastWins(file, data)
	if err != nil {
		return nil, err
	}
	return manifest.FromNodes(file, roots)
}

func (r *Result) addOutputs(outputs map[string]string, in Input) error {
	var docs []*manifest.Doc
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if isNotes(name) {
			continue
		}
		file := inRepository(in.Path, name)
		more, err := in.parseOnce(file, outputs[name], func() ([]*manifest.Doc, error) { return parseOutput(file, outputs[name]) })
		docs = append(docs, more...)
		errs = append(errs, err)
		if len(docs) > manifest.MaxObjects {
			return manifest.TooMany(in.Path)
		}
	}
	slices.SortStableFunc(docs, compareKinds)
	r.Docs = append(r.Docs, docs...)
	return errors.Join(errs...)
}

// parseOutput splits documents as Helm does, which forgives more than YAML does.
func parseOutput(file, output string) ([]*manifest.Doc, error) {
	if len(output) > yamlfile.MaxSize {
		return nil, fmt.Errorf("%s: the template's output exceeds the limit of %d MiB; "+
			"make it print less", file, yamlfile.MaxSize>>20)
	}
	var docs []*manifest.Doc
	parts := splitDocuments(output)
	for i := range len(parts) {
		// Helm ends each document with one newline, which a block that keeps its newlines shows.
		more, err := parse(file, []byte(strings.TrimSpace(parts["manifest-"+strconv.Itoa(i)])+"\n"))
		if err != nil {
			return nil, fmt.Errorf("%w (lines count from the start of document %d of the template's output)", err, i+1)
		}
		docs = append(docs, more...)
		if len(docs) > manifest.MaxObjects {
			return nil, manifest.TooMany(file)
		}
	}
	for _, doc := range docs {
		doc.Source = file
	}
	return docs, nil
}

// splitDocuments spares a text of one document Helm's regular expression, which is slow.
func splitDocuments(output string) map[string]string {
	text := strings.TrimSpace(output)
	if text == "" || strings.HasPrefix(text, "---") || strings.Contains(text, "\n---") {
		return releaseutil.SplitManifests(output)
	}
	return map[string]string{"manifest-0": text}
}

// compareKinds gives Helm's order, which has the kinds that it does not know last.
func compareKinds(a, b *manifest.Doc) int {
	rank := func(d *manifest.Doc) uint { return uint(slices.Index(releaseutil.InstallOrder, d.GetKind())) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.GetKind(), b.GetKind()))
}
