package fields

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Values returns a digest of the values that content has in the owned fields, except for the fields at the ignored
// pointers. It sees what Fingerprint cannot: a value that changed while its owner did not.
func (o Owned) Values(content map[string]any, ignore []string) string {
	var tree set
	if json.Unmarshal(o.tree, &tree) != nil {
		return ""
	}
	for _, pointer := range ignore {
		drop(tree, content, split(pointer))
	}
	var values []any
	for _, path := range leaves(tree, nil, nil) {
		value := path.In(content)
		if path[0] == "f:stringData" {
			value = secretValue(path, content)
		}
		// Owning a map is not owning what others put in it.
		if _, isMap := value.(map[string]any); !isMap && value != nil {
			values = append(values, path, value)
		}
	}
	return object.DigestOf(values)
}

// secretValue reads a key of stringData, which the server moves to data.
func secretValue(path Path, content map[string]any) any {
	if text, ok := path.In(content).(string); ok {
		return base64.StdEncoding.EncodeToString([]byte(text))
	}
	return append(Path{"f:data"}, path[1:]...).In(content)
}

// SameContent reports whether two states of an object are equal, except for their status, the server's own metadata and
// Hopwise's own marks.
func SameContent(a, b *unstructured.Unstructured) bool {
	content := func(u *unstructured.Unstructured) map[string]any {
		rest := maps.Clone(u.Object)
		labels := u.GetLabels()
		annotations := u.GetAnnotations()
		delete(rest, "status")
		delete(annotations, object.OwnerAnnotation)
		delete(annotations, object.AdoptedAnnotation)
		delete(labels, object.InstallationLabel) // It may have had another name.
		rest["metadata"] = fmt.Sprint(labels, annotations)
		return rest
	}
	return reflect.DeepEqual(content(a), content(b))
}
