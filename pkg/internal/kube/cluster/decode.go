package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Quickly makes a serializer for unstructured objects decode an answer in a single pass. client-go's own serializers
// read the JSON three or four times: for its kind, for its items, and for its content. BenchmarkDecode compares the two
// ways.
func Quickly(stock runtime.NegotiatedSerializer) runtime.NegotiatedSerializer {
	types := slices.Clone(stock.SupportedMediaTypes())
	for i, info := range types {
		if info.MediaType == runtime.ContentTypeJSON {
			types[i].Serializer = quickJSON{info.Serializer}
		}
	}
	return quickSerializer{stock, types}
}

type quickSerializer struct {
	runtime.NegotiatedSerializer
	types []runtime.SerializerInfo
}

func (s quickSerializer) SupportedMediaTypes() []runtime.SerializerInfo { return s.types }

func (s quickSerializer) DecoderToVersion(decoder runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	if quick, ok := decoder.(quickJSON); ok {
		return quick
	}
	return s.NegotiatedSerializer.DecoderToVersion(decoder, version)
}

// quickJSON decodes well-formed objects and lists, and leaves everything else to the stock serializer.
type quickJSON struct{ runtime.Serializer }

func (q quickJSON) Decode(
	data []byte, defaults *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	var u unstructured.Unstructured
	if kjson.Unmarshal(data, &u.Object) != nil || u.GetKind() == "" || u.GetAPIVersion() == "" || u.GetKind() == "Status" {
		return q.Serializer.Decode(data, defaults, into)
	}
	kind := u.GroupVersionKind()
	switch into := into.(type) {
	case nil:
		return &u, &kind, nil
	case *unstructured.Unstructured:
		*into = u
		return into, &kind, nil
	case *unstructured.UnstructuredList:
		if fillList(into, u) {
			return into, &kind, nil
		}
	}
	return q.Serializer.Decode(data, defaults, into)
}

// fillList gives each item its kind, which the server leaves out for its own kinds.
func fillList(list *unstructured.UnstructuredList, u unstructured.Unstructured) bool {
	items, ok := u.Object["items"].([]any)
	delete(u.Object, "items")
	list.Object = u.Object
	list.Items = make([]unstructured.Unstructured, len(items))
	for i, content := range items {
		item := &list.Items[i]
		item.Object, _ = content.(map[string]any)
		if item.Object == nil {
			return false
		}
		if item.GetKind() == "" && item.GetAPIVersion() == "" {
			item.SetKind(strings.TrimSuffix(u.GetKind(), "List"))
			item.SetAPIVersion(u.GetAPIVersion())
		}
	}
	return ok
}
