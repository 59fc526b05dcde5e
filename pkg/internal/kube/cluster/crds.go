package cluster

import (
	"context"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	typed "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// CRDs returns a client that reads CRDs as protobuf. A CRD can be a megabyte, and JSON costs both sides several times as much.
func (c *Client) CRDs() (typed.CustomResourceDefinitionInterface, error) {
	config := rest.CopyConfig(c.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	client, err := typed.NewForConfigAndClient(config, c.HTTP)
	if err != nil {
		return nil, err
	}
	return client.CustomResourceDefinitions(), nil
}

// ToCache returns the source of a resource's objects for the cache. It leaves out the schemas of CRDs.
func (c *Client) ToCache(resource schema.GroupVersionResource) (Source, error) {
	if resource != apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions") {
		return c.Dynamic.Resource(resource), nil
	}
	client, err := c.CRDs()
	return outlines{client}, err
}

// outlines lists and watches CRDs without their schemas.
type outlines struct {
	client typed.CustomResourceDefinitionInterface
}

func (o outlines) List(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	page, err := o.client.List(ctx, options)
	if err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{}
	list.SetResourceVersion(page.ResourceVersion)
	list.SetContinue(page.Continue)
	for i := range page.Items {
		list.Items = append(list.Items, *outlineOf(&page.Items[i]))
	}
	return list, nil
}

func (o outlines) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	events, err := o.client.Watch(ctx, options)
	if err != nil {
		return nil, err
	}
	return watch.Filter(events, func(event watch.Event) (watch.Event, bool) {
		if crd, ok := event.Object.(*apiextensionsv1.CustomResourceDefinition); ok {
			event.Object = outlineOf(crd)
		}
		return event, true
	}), nil
}

func outlineOf(crd *apiextensionsv1.CustomResourceDefinition) *unstructured.Unstructured {
	for i := range crd.Spec.Versions {
		crd.Spec.Versions[i].Schema = nil
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(crd) // Every value of an API type has a JSON form.
	u := &unstructured.Unstructured{Object: content}
	u.SetGroupVersionKind(object.CRD.WithVersion("v1"))
	return u
}
