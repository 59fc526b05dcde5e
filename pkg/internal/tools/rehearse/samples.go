package rehearse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Sample is an object such as a user would have, which an upgrade must not lose.
type Sample struct {
	doc    *manifest.Doc
	object *object.Object
	used   bool
}

// ReadSamples reads a file of manifests, or a folder of them.
func ReadSamples(path string) ([]*Sample, error) {
	var samples []*Sample
	err := filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		isManifest := file == path || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))
		if err != nil || entry.IsDir() || !isManifest {
			return err
		}
		data, err := yamlfile.Read(os.DirFS(filepath.Dir(file)), filepath.Base(file))
		if err != nil {
			return err
		}
		docs, err := manifest.Parse(file, data)
		for _, doc := range docs {
			samples = append(samples, &Sample{doc: doc})
			err = errors.Join(err, doc.Check(false))
		}
		return err
	})
	if err == nil && len(samples) == 0 {
		err = fmt.Errorf("%s has no objects\n  give --samples a file of manifests, or a folder of them", path)
	}
	return samples, err
}

// place sets the sample's namespace. A namespaced sample that names no namespace gets the product's namespace.
func (s *Sample) place(ctx context.Context, client *cluster.Client, scope *footprint) error {
	served, err := client.Kinds.Served(ctx)
	if err != nil {
		return err
	}
	kind := s.doc.GroupVersionKind()
	namespaced, known := served.Namespaced[kind]
	for _, d := range crd.Definitions(slices.Collect(maps.Values(scope.objects))) {
		if d.Kind == kind.GroupKind() {
			namespaced = d.Scope == "Namespaced"
			known = true
		}
	}
	if known && !namespaced {
		s.doc.SetNamespace("")
	} else if s.doc.GetNamespace() == "" {
		s.doc.SetNamespace(scope.namespace)
	}
	s.object, err = s.doc.Freeze()
	return err
}

// createSamples creates the samples. It leaves out a sample whose API the installed release does not have yet, or any
// more.
func (r *Rehearsal) createSamples(ctx context.Context, result *Result) ([]*unstructured.Unstructured, error) {
	if _, err := r.Client.Kinds.Refresh(ctx); err != nil {
		return nil, err
	}
	var created []*unstructured.Unstructured
	for _, sample := range r.Samples {
		o := sample.object
		if o.ID.Namespace != "" {
			if err := r.Client.CreateNamespace(ctx, o.ID.Namespace); err != nil {
				return nil, err
			}
		}
		u, err := r.Client.Patch(ctx, o.Content(), types.ApplyPatchType, o.JSON,
			metav1.PatchOptions{FieldManager: "sample", Force: new(true)})
		switch {
		case cluster.Unserved(err):
			result.Notes = append(result.Notes,
				fmt.Sprintf("the sample %s was left out, as %s has no %s", o.ID, result.From, o.GVK().GroupVersion()))
		case err != nil:
			return nil, fmt.Errorf("%s: creating the sample %s: %w", o.Source, o.ID, err)
		default:
			sample.used = true
			created = append(created, u)
		}
	}
	return created, nil
}

// checkSamples reports the samples that the upgrade has lost. A sample may change, as a migration may change it on
// purpose.
func (r *Rehearsal) checkSamples(ctx context.Context, created []*unstructured.Unstructured, result *Result) error {
	for _, sample := range created {
		now, err := r.Client.Read(ctx, object.IDOf(sample), "")
		if err != nil {
			return err
		}
		if now == nil || now.GetUID() != sample.GetUID() || now.GetDeletionTimestamp() != nil {
			result.Faults = append(result.Faults, fmt.Sprintf("lost sample: %s", object.IDOf(sample)))
		}
	}
	return nil
}

func (r *Rehearsal) unusedSamples(starts int) error {
	for _, sample := range r.Samples {
		if o := sample.object; !sample.used && starts > 0 {
			return fmt.Errorf("%s: the sample %s was never created, so it tested nothing\n"+
				"  check its apiVersion and kind", o.Source, o.ID)
		}
	}
	return nil
}
