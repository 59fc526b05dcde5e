package render

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
)

// patchBatch is how many docs go to a child at a time.
const patchBatch = 100

// finisher gives docs their namespace, the cluster's patches, variables and mirrors, and freezes them.
type finisher struct {
	release *Release
	overlay *kustomize.Overlay
	kinds   kinds
	// vars is nil if nothing is to be substituted.
	vars *vars.Set
	// mayGenerate says whether a doc may have a generateName in place of a name.
	mayGenerate func(*manifest.Doc) bool
}

// finishAll returns an object for each doc, or nil for a doc that is faulty or that a patch deleted. It also returns
// the indexes of the patches that matched.
func (f finisher) finishAll(ctx context.Context, docs []*manifest.Doc) ([]*object.Object, []int, error) {
	objects := make([]*object.Object, len(docs))
	touched := make([]bool, len(docs))
	err := parallel.Compute(len(docs), func(i int) error {
		var err error
		if f.vars == nil {
			err = f.checkAndPlace(docs[i])
		} else { // Its name may be a variable, so it is checked once that is filled in.
			f.kinds.place(docs[i], f.release.Scope.Namespace)
		}
		touched[i] = err == nil && f.overlay.Touches(docs[i])
		switch {
		case err != nil, touched[i]:
		case f.vars == nil:
			objects[i], err = f.mirrored(docs[i], nil)
		default:
			objects[i], err = f.freeze(docs[i])
		}
		return err
	})
	var places []int
	for i := range docs {
		if touched[i] {
			places = append(places, i)
		}
	}
	batches := slices.Collect(slices.Chunk(places, patchBatch))
	matched := make([][]int, len(batches))
	err = errors.Join(err, parallel.Compute(len(batches), func(i int) (err error) {
		matched[i], err = f.patch(ctx, batches[i], docs, objects)
		return err
	}))
	return objects, slices.Compact(slices.Sorted(slices.Values(slices.Concat(matched...)))), err
}

// patch patches the docs at the given indexes, and stores the results at the same indexes of objects.
func (f finisher) patch(ctx context.Context, places []int, docs []*manifest.Doc, objects []*object.Object) ([]int, error) {
	request := patchRequest{Patches: f.release.Patches, Images: f.release.Images}
	for _, at := range places {
		request.Docs = append(request.Docs, docs[at])
	}
	result, err := overlayTask.Run(ctx, child.Call{Place: "the cluster's patches"}, request)
	for i, changed := range result.Docs {
		doc := docs[places[i]]
		doc.Object = changed.Object
		if doc.Object == nil {
			continue
		}
		var fault error
		objects[places[i]], fault = f.freeze(doc)
		err = errors.Join(err, fault)
	}
	return result.Matched, err
}

func (f finisher) checkAndPlace(doc *manifest.Doc) error {
	if err := doc.Check(f.mayGenerate(doc)); err != nil {
		return err
	}
	f.kinds.place(doc, f.release.Scope.Namespace)
	return nil
}

func withoutNil(objects []*object.Object) []*object.Object {
	return slices.DeleteFunc(objects, func(o *object.Object) bool { return o == nil })
}

// freeze makes the object of a doc that has had its patches.
func (f finisher) freeze(doc *manifest.Doc) (*object.Object, error) {
	var unknown vars.Unknown
	if f.vars != nil && f.vars.Open {
		text, _ := json.Marshal(doc.Object) // It was read from YAML.
		unknown = f.vars.Unknown(vars.Names(string(text)))
	}
	if f.vars != nil {
		written := *doc // A message names the object as it is written, since a variable may be secret.
		if err := f.vars.Fill(&doc.Unstructured); err != nil {
			return nil, written.Errorf("%v", err)
		}
	}
	if err := f.checkAndPlace(doc); err != nil {
		return nil, err
	}
	return f.mirrored(doc, unknown)
}

// mirrored leaves an image with a placeholder as it is, since nothing tells which mirror it has.
func (f finisher) mirrored(doc *manifest.Doc, unknown vars.Unknown) (*object.Object, error) {
	f.release.Mirrors.RewriteExcept(doc.Object, unknown.IsIn)
	return doc.Freeze()
}
