package rehearse

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// footprint is what a rehearsal may create, and so may delete.
type footprint struct {
	product   *catalog.Product
	namespace string
	// objects has the objects of every release, and the samples. None of them existed at the start.
	objects map[object.ID]*object.Object
	// namespaces has the Namespaces that did not exist at the start.
	namespaces []*object.Object
	// installed names the cluster's other installations.
	installed []string
}

// keepInstalled keeps only the entry that is rehearsed and the entries that are already installed.
func (s *footprint) keepInstalled(entries []*catalog.Entry, rehearsed *catalog.Entry) []*catalog.Entry {
	return slices.DeleteFunc(entries,
		func(e *catalog.Entry) bool { return e != rehearsed && !slices.Contains(s.installed, e.Name) })
}

// survey works out what the rehearsal may create. It refuses a cluster that has the product, or any object of the
// product, as cleaning up would delete that.
func (r *Rehearsal) survey(ctx context.Context, planner *plan.Planner, product *catalog.Product) (*footprint, error) {
	s := &footprint{product: product, namespace: r.Entry.Namespace(product), objects: map[object.ID]*object.Object{}}
	const remedy = "\n  rehearse installs and deletes the product many times: give it a scratch cluster"
	installations, err := r.store.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, i := range installations {
		s.installed = append(s.installed, i.Name)
		if i.Name == r.Entry.Name || i.Spec.Product == product.Name {
			return nil, fmt.Errorf("this cluster has the installation %s of %s%s", i.Name, product.Name, remedy)
		}
	}
	s.add(namespaceObject(s.namespace))
	for _, release := range product.Releases {
		if rendered, err := planner.Render(release); err == nil { // A release that does not render fails later.
			s.add(rendered.Objects()...)
			s.add(slices.DeleteFunc(rendered.Hooks(), func(o *object.Object) bool { return o.ID.Name == "" })...)
		}
	}
	for _, sample := range r.Samples {
		if err := sample.place(ctx, r.Client, s); err != nil {
			return nil, err
		}
		s.add(sample.object)
	}
	r.footprint = s
	if earlier, err := r.labelled(ctx); err != nil {
		return nil, err
	} else if len(earlier) > 0 {
		return nil, fmt.Errorf("this cluster has %s%s", object.IDOf(earlier[0]), remedy)
	}
	found, err := r.Client.ReadAll(ctx, slices.Collect(maps.Values(s.objects)))
	for _, id := range slices.SortedFunc(maps.Keys(s.objects), object.ID.Compare) {
		if found[id] != nil && !id.Shared() {
			return nil, fmt.Errorf("this cluster has %s%s", id, remedy)
		}
		if id.GroupKind() == object.Namespace && found[id] == nil {
			s.namespaces = append(s.namespaces, s.objects[id])
		}
		if id.Shared() {
			delete(s.objects, id)
		}
	}
	return s, err
}

func (s *footprint) add(objects ...*object.Object) {
	for _, o := range objects {
		s.objects[o.ID] = o
		if o.ID.Namespace != "" {
			s.add(namespaceObject(o.ID.Namespace))
		}
	}
}

func namespaceObject(name string) *object.Object {
	return &object.Object{ID: object.ID{Kind: object.Namespace.Kind, Name: name}, Version: "v1"}
}

// labelled returns the objects that carry the installation's label, of any kind that a release or an action makes.
func (r *Rehearsal) labelled(ctx context.Context) ([]*unstructured.Unstructured, error) {
	kinds := map[schema.GroupKind]bool{object.Job: true}
	for id := range r.footprint.objects {
		kinds[id.GroupKind()] = true
	}
	if _, err := r.Client.Kinds.Refresh(ctx); err != nil {
		return nil, err
	}
	var all []*unstructured.Unstructured
	for kind := range kinds {
		items, err := r.Client.All(ctx, kind.WithVersion(""), "", object.InstallationLabel+"="+r.Entry.Name)
		if err != nil {
			return nil, err
		}
		for _, u := range items {
			// Controllers copy labels, and another state namespace may have an installation of this name.
			owner := u.GetAnnotations()[object.OwnerAnnotation]
			ours := owner == r.Engine.Namespace+"/"+r.Entry.Name || (owner == "" && r.footprint.made(&u))
			if ours && metav1.GetControllerOf(&u) == nil {
				all = append(all, &u)
			}
		}
	}
	return all, nil
}

// made reports whether an object is a hook or a Job of this rehearsal.
func (s *footprint) made(u *unstructured.Unstructured) bool {
	return u.GetAnnotations()[object.RunAnnotation] != "" && (u.GetNamespace() == s.namespace || s.objects[object.IDOf(u)] != nil)
}
