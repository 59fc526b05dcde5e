package order

import (
	"bytes"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/cli-utils/pkg/object/dependson"

	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

var apiService = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}

func isWebhook(kind schema.GroupKind) bool {
	return kind.Group == "admissionregistration.k8s.io" &&
		(kind.Kind == "ValidatingWebhookConfiguration" || kind.Kind == "MutatingWebhookConfiguration")
}

// DependsOn returns what an object's depends-on annotation names.
func DependsOn(o *object.Object) ([]object.ID, error) {
	if !bytes.Contains(o.JSON, []byte(dependson.Annotation)) {
		return nil, nil
	}
	set, err := dependson.ReadAnnotation(o.Content())
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", o.Source, o.ID, err)
	}
	ids := make([]object.ID, len(set))
	for i, m := range set {
		ids[i] = object.ID{Group: m.GroupKind.Group, Kind: m.GroupKind.Kind, Namespace: m.Namespace, Name: m.Name}
	}
	return ids, nil
}

type builder struct {
	edges   []edge
	objects []*object.Object
	byID    map[object.ID]*object.Object
	defined map[schema.GroupKind]crd.Definition
}

// edgesOf returns the edges that the author declared, and then the inferred edges.
func edgesOf(objects []*object.Object) ([]edge, error) {
	b := &builder{nil, objects, make(map[object.ID]*object.Object, len(objects)), map[schema.GroupKind]crd.Definition{}}
	for _, o := range objects {
		b.byID[o.ID] = o
	}
	for _, definition := range crd.Definitions(objects) {
		b.defined[definition.Kind] = definition
	}
	for _, o := range objects {
		if err := b.declared(o); err != nil {
			return nil, err
		}
	}
	for _, o := range objects {
		b.inferred(o)
	}
	return b.edges, nil
}

func (b *builder) declared(o *object.Object) error {
	ids, err := DependsOn(o)
	for _, id := range ids {
		if first := b.byID[id]; first != nil {
			b.edges = append(b.edges, edge{o, first, true})
		}
	}
	return err
}

func (b *builder) prefer(o *object.Object, first ...*object.Object) {
	for _, f := range first {
		b.edges = append(b.edges, edge{o, f, false})
	}
}

func (b *builder) inferred(o *object.Object) {
	kind := o.ID.GroupKind()
	if definition, ok := b.defined[kind]; ok {
		b.prefer(o, definition.Object)
		b.prefer(o, b.backends(definition.Converter)...)
	}
	switch {
	case kind == apiService:
		content := o.Content().Object
		b.prefer(o, b.backends(serviceAt(content, "spec", "service"))...)
		b.guard(o, func(other *object.Object) bool { return other.ID.Group == object.Text(content, "spec", "group") })
	case isWebhook(kind):
		for _, hook := range object.Maps(o.Content().Object, "webhooks") {
			b.prefer(o, b.backends(serviceAt(hook, "clientConfig", "service"))...)
			b.guard(o, func(other *object.Object) bool { return b.intercepts(object.Maps(hook, "rules"), other) })
		}
	}
}

// guard puts objects after their gate, which is a webhook configuration or an APIService. Settings, and workloads of
// the core, apps and batch groups, never wait for a gate, since the gate's backend may need any of them.
func (b *builder) guard(gate *object.Object, guarded func(*object.Object) bool) {
	for _, o := range b.objects {
		if tier(o.ID.GroupKind()) == workloads && !slices.Contains([]string{"", "apps", "batch"}, o.ID.Group) && guarded(o) {
			b.prefer(o, gate)
		}
	}
}

func (b *builder) intercepts(rules []map[string]any, o *object.Object) bool {
	guess, _ := meta.UnsafeGuessKindToResource(o.GVK())
	resource := guess.Resource
	if definition, ok := b.defined[o.ID.GroupKind()]; ok {
		resource = definition.Plural
	}
	return slices.ContainsFunc(rules, func(rule map[string]any) bool {
		groups, _, _ := unstructured.NestedStringSlice(rule, "apiGroups")
		resources, _, _ := unstructured.NestedStringSlice(rule, "resources")
		return slices.Contains(groups, o.ID.Group) && slices.ContainsFunc(resources,
			func(r string) bool { return r == resource || r == "*" || r == "*/*" })
	})
}

func serviceAt(content map[string]any, path ...string) object.ID {
	return object.ID{
		Kind:      "Service",
		Namespace: object.Text(content, append(path, "namespace")...),
		Name:      object.Text(content, append(path, "name")...),
	}
}

// backends returns the workloads whose pods a Service selects.
func (b *builder) backends(id object.ID) []*object.Object {
	service := b.byID[id]
	if service == nil {
		return nil
	}
	selector, _, _ := unstructured.NestedStringMap(service.Content().Object, "spec", "selector")
	var found []*object.Object
	for _, o := range b.objects {
		if len(selector) > 0 && o.ID.Group == "apps" && o.ID.Namespace == id.Namespace {
			podLabels, _, _ := unstructured.NestedStringMap(o.Content().Object, "spec", "template", "metadata", "labels")
			if labels.SelectorFromSet(selector).Matches(labels.Set(podLabels)) {
				found = append(found, o)
			}
		}
	}
	return found
}

// OnlyAwaitsBackend reports whether an object is a webhook configuration whose author has not said what it waits for.
func OnlyAwaitsBackend(o *object.Object) bool {
	return isWebhook(o.ID.GroupKind()) && !bytes.Contains(o.JSON, []byte(dependson.Annotation)) &&
		!bytes.Contains(o.JSON, []byte(object.WaveAnnotation))
}

// BlocksBuiltIns reports whether a webhook configuration with no backend would refuse writes to Kubernetes' own kinds.
func BlocksBuiltIns(o *object.Object) bool {
	for _, hook := range object.Maps(o.Content().Object, "webhooks") {
		for _, rule := range object.Maps(hook, "rules") {
			groups, _, _ := unstructured.NestedStringSlice(rule, "apiGroups")
			builtIn := slices.ContainsFunc(groups,
				func(group string) bool { return group == "*" || !(object.ID{Group: group}).Custom() })
			if builtIn && hook["failurePolicy"] != "Ignore" {
				return true
			}
		}
	}
	return false
}
