package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"
)

// Resources that many tests name.
const (
	ConfigMaps  = "v1/configmaps"
	Secrets     = "v1/secrets"
	Pods        = "v1/pods"
	Namespaces  = "v1/namespaces"
	Claims      = "v1/persistentvolumeclaims"
	Deployments = "apps/v1/deployments"
	Jobs        = "batch/v1/jobs"
	CRDs        = "apiextensions.k8s.io/v1/customresourcedefinitions"
)

// Resource returns the client for APIVERSION/PLURAL in a namespace, which is "" for the whole cluster.
func (w *World) Resource(resource, namespace string) dynamic.ResourceInterface {
	resource = w.Expand(resource)
	at := strings.LastIndex(resource, "/")
	version, err := schema.ParseGroupVersion(resource[:at])
	w.Must(err)
	return w.Client.Resource(version.WithResource(resource[at+1:])).Namespace(w.Expand(namespace))
}

// place reads NAME as in the namespace NS, NAMESPACE/NAME as it says, and /NAME as in none.
func (w *World) place(resource, name string) (dynamic.ResourceInterface, string) {
	namespace, name, qualified := strings.Cut(w.Expand(name), "/")
	if !qualified {
		name = namespace
		namespace = w.NS
	}
	return w.Resource(resource, namespace), name
}

// Find returns an object, or nil. The name is NAME, NAMESPACE/NAME or /NAME.
func (w *World) Find(resource, name string) *unstructured.Unstructured {
	w.T.Helper()
	client, name := w.place(resource, name)
	u, err := client.Get(context.Background(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	w.Must(err)
	return u
}

// Get returns an object that must exist.
func (w *World) Get(resource, name string) *unstructured.Unstructured {
	w.T.Helper()
	u := w.Find(resource, name)
	if u == nil {
		w.T.Fatalf("%s %s does not exist", resource, name)
	}
	return u
}

// Gone fails the test if one of the objects exists.
func (w *World) Gone(resource string, names ...string) {
	w.T.Helper()
	for _, name := range names {
		if w.Find(resource, name) != nil {
			w.T.Fatalf("%s %s exists", resource, name)
		}
	}
}

// List returns the objects of the namespace NS.
func (w *World) List(resource string) []unstructured.Unstructured {
	w.T.Helper()
	list, err := w.Resource(resource, w.NS).List(context.Background(), metav1.ListOptions{})
	w.Must(err)
	return list.Items
}

// Field returns, as text, the value at a path such as spec.template.spec.containers.0.image, or "".
func Field(u *unstructured.Unstructured, path string) string {
	if u == nil {
		return ""
	}
	var node any = u.Object
	for key := range strings.SplitSeq(path, ".") {
		switch parent := node.(type) {
		case map[string]any:
			node = parent[key]
		case []any:
			node = nil
			if len(key) == 1 && int(key[0]-'0') < len(parent) {
				node = parent[key[0]-'0']
			}
		default:
			node = nil
		}
	}
	if node == nil {
		return ""
	}
	return fmt.Sprint(node)
}

// Has fails the test unless an object's field has a value.
func (w *World) Has(resource, name, path, want string) {
	w.T.Helper()
	if got := Field(w.Get(resource, name), path); got != w.Expand(want) {
		w.T.Fatalf("%s of %s %s is %q, want %q", path, resource, name, got, want)
	}
}

// AwaitField waits until an object's field has a value. A missing object's fields are "".
func (w *World) AwaitField(resource, name, path, want string) {
	w.T.Helper()
	w.Eventually(func() error {
		if got := Field(w.Find(resource, name), path); got != want {
			return fmt.Errorf("%s of %s %s is %q, want %q", path, resource, name, got, want)
		}
		return nil
	})
}

// Create creates objects as someone else, with their namespace, which is NS by default.
func (w *World) Create(manifests ...string) {
	w.T.Helper()
	for _, manifest := range manifests {
		u := &unstructured.Unstructured{}
		w.Must(yaml.Unmarshal([]byte(w.Expand(manifest)), u))
		resource, _ := meta.UnsafeGuessKindToResource(u.GroupVersionKind())
		if namespaced(u.GetKind()) {
			u.SetNamespace(cmp.Or(u.GetNamespace(), w.NS))
			if w.Find(Namespaces, "/"+u.GetNamespace()) == nil {
				w.Create("{apiVersion: v1, kind: Namespace, metadata: {name: " + u.GetNamespace() + "}}")
			}
		}
		// An apply, as the server holds back a create for two seconds while its CRD is new.
		w.Eventually(func() error {
			client := w.Client.Resource(resource).Namespace(u.GetNamespace())
			_, err := client.Apply(context.Background(), u.GetName(), u, metav1.ApplyOptions{FieldManager: "someone"})
			if !apierrors.IsNotFound(err) {
				w.Must(err)
			}
			return err
		})
	}
}

// namespaced knows the kinds that the tests create.
func namespaced(kind string) bool {
	return !slices.Contains([]string{"Namespace", "CustomResourceDefinition", "StorageClass", "PersistentVolume"}, kind) &&
		!strings.HasPrefix(kind, "ClusterRole") && !strings.HasSuffix(kind, "Configuration")
}

// Patch merges YAML into an object as someone else, or into a subresource of it.
func (w *World) Patch(resource, name, patch string, subresource ...string) {
	w.T.Helper()
	client, name := w.place(resource, name)
	data, err := yaml.YAMLToJSON([]byte(w.Expand(patch)))
	w.Must(err)
	_, err = client.Patch(context.Background(), name, types.MergePatchType, data, metav1.PatchOptions{FieldManager: "someone"}, subresource...)
	w.Must(err)
}

// Delete deletes an object as someone else.
func (w *World) Delete(resource, name string) {
	w.T.Helper()
	client, name := w.place(resource, name)
	w.Must(client.Delete(context.Background(), name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}))
}
