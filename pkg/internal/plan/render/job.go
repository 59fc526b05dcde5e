package render

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// File renders an action's file. For a job action, it returns the file's other objects first, and then its one Job.
// That Job, and any object of a create action, has no name if it uses generateName.
func (r *Release) File(ctx context.Context, a api.Action, m Moment) ([]*object.Object, error) {
	name := catalog.FileOf(a)
	text, found := r.Jobs[name]
	if !found {
		return nil, fmt.Errorf("action %s: the release holds no file %q", a.Name, name)
	}
	objects, err := r.tracedJob(ctx, strings.TrimPrefix(name, "/"), []byte(text), a, m)
	r.Hider().AddObjects(objects)
	return objects, err
}

func (r *Release) tracedJob(ctx context.Context, file string, data []byte, a api.Action, m Moment) ([]*object.Object, error) {
	if !template.IsTemplate(file) {
		objects, err := r.job(ctx, file, data, a, m)
		return objects, r.report(err, nil)
	}
	return traced(r, m, func(r *Release, m Moment) ([]*object.Object, error) { return r.job(ctx, file, data, a, m) }, secret.DerivedIn)
}

func (r *Release) job(ctx context.Context, file string, data []byte, a api.Action, m Moment) ([]*object.Object, error) {
	filler, fillerErr := r.newActionFiller(ctx, a, m)
	overlay, overlayErr := kustomize.NewOverlay(r.Patches, r.Images)
	if err := errors.Join(fillerErr, overlayErr); err != nil {
		return nil, err
	}
	docs, err := parseFile(ctx, file, data, filler.action, new(atomic.Int64))
	if err != nil {
		return nil, err
	}
	for _, doc := range docs {
		if strings.Contains(doc.GetName()+doc.GetGenerateName()+doc.GetNamespace(), "{{") {
			return nil, doc.Errorf("its name or namespace holds {{, and the file is no template; " +
				"give the file a name that ends in .tmpl")
		}
	}
	f := finisher{
		release: r, overlay: overlay, kinds: r.kinds(),
		mayGenerate: func(doc *manifest.Doc) bool { return a.Create != nil || isJob(doc) },
	}
	objects, _, err := f.finishAll(ctx, slices.DeleteFunc(docs, (*manifest.Doc).IsLocal))
	if err != nil {
		return nil, err
	}
	objects = withoutNil(objects)
	if err := refuseCiphertext(objects); err != nil {
		return nil, err
	}
	if a.Create == nil {
		return jobLast(file, objects)
	} else if len(objects) == 0 {
		return nil, fmt.Errorf("%s: the file has no object to create; add one, or remove the action", file)
	}
	return objects, nil
}

func isJob(doc *manifest.Doc) bool { return doc.GroupVersionKind().GroupKind() == object.Job }

func jobLast(file string, objects []*object.Object) ([]*object.Object, error) {
	var jobs, others []*object.Object
	for _, o := range objects {
		if o.ID.GroupKind() == object.Job {
			jobs = append(jobs, o)
		} else {
			others = append(others, o)
		}
	}
	if len(jobs) != 1 {
		return nil, fmt.Errorf("%s: an action's file must have exactly one batch/v1 Job, and this has %d; "+
			"give each Job an action of its own", file, len(jobs))
	}
	return append(others, jobs[0]), nil
}

// kinds says which kinds are namespaced, as far as the release's own CRDs and objects show.
func (r *Release) kinds() kinds {
	k := newKinds(nil, r.definitions())
	for _, o := range r.Objects() {
		k[o.ID.GroupKind()] = o.ID.Namespace != ""
	}
	return k
}

func (r *Release) definitions() (crds []manifest.Definition) {
	for _, c := range r.Components {
		crds = append(crds, c.Memo.Defines...)
	}
	return crds
}

func (r *Release) jobsMention(kind string) bool {
	for _, text := range r.Jobs {
		if strings.Contains(text, kind) {
			return true
		}
	}
	return false
}
