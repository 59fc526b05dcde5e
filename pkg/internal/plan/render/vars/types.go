package vars

import (
	"reflect"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	forkedjson "k8s.io/apimachinery/third_party/forked/golang/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// A variable is text, but a field such as replicas takes none. The types of Kubernetes' own kinds tell which fields those
// are. A nil type is one that is not known.

var (
	bytesType       = reflect.TypeFor[[]byte]()
	intOrStringType = reflect.TypeFor[intstr.IntOrString]()
)

func typeOf(kind schema.GroupVersionKind) reflect.Type { return scheme.Scheme.AllKnownTypes()[kind] }

func fieldType(parent reflect.Type, key string) reflect.Type {
	if parent == nil {
		return nil
	}
	if parent.Kind() == reflect.Map {
		return withoutPointer(parent.Elem())
	}
	field, _, _, err := forkedjson.LookupPatchMetadataForStruct(parent, key)
	if err != nil {
		return nil
	}
	return withoutPointer(field)
}

func itemType(list reflect.Type) reflect.Type {
	if list == nil || list.Kind() != reflect.Slice {
		return nil
	}
	return withoutPointer(list.Elem())
}

func withoutPointer(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// asType returns the value for a field that is one whole variable. It is a number or a boolean if the text is exactly
// that, and the field is not known to take text.
func asType(text string, goType reflect.Type, path string) any {
	inMetadata := strings.Contains(path, ".metadata.")
	takesText := goType != nil && (goType.Kind() == reflect.String || goType == bytesType)
	isQuantity := goType != nil && goType.Kind() == reflect.Struct && goType != intOrStringType
	if inMetadata || takesText || isQuantity {
		return text
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(number, 10) == text {
		return number
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}
