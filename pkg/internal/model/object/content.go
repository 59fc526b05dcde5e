package object

import (
	"encoding/base64"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Maps returns the maps of the list at path, without copying them. It returns nil if there is no list at path.
func Maps(content map[string]any, path ...string) []map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(content, path...)
	list, _ := value.([]any)
	var maps []map[string]any
	for _, item := range list {
		if m, ok := item.(map[string]any); ok {
			maps = append(maps, m)
		}
	}
	return maps
}

// Text returns the string at path, or "".
func Text(content map[string]any, path ...string) string {
	text, _, _ := unstructured.NestedString(content, path...)
	return text
}

// Number returns the integer at path, or 0.
func Number(content map[string]any, path ...string) int64 {
	number, _, _ := unstructured.NestedInt64(content, path...)
	return number
}

// Mark adds labels and annotations to u, and keeps the others that u has.
func Mark(u *unstructured.Unstructured, labels, annotations map[string]string) {
	metadata := u.Object["metadata"].(map[string]any) // Every object has a name.
	for field, marks := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
		for key, value := range marks {
			if _, ok := metadata[field].(map[string]any); !ok {
				metadata[field] = map[string]any{}
			}
			metadata[field].(map[string]any)[key] = value
		}
	}
}

// Data returns the value of a key of a live Secret or ConfigMap.
func Data(u *unstructured.Unstructured, key string) ([]byte, bool) {
	field := "data"
	if IDOf(u).GroupKind() != Secret {
		if text, found, _ := unstructured.NestedString(u.Object, "data", key); found {
			return []byte(text), true
		}
		field = "binaryData"
	}
	encoded, found, _ := unstructured.NestedString(u.Object, field, key)
	data, _ := base64.StdEncoding.DecodeString(encoded) // The server has checked it.
	return data, found
}
