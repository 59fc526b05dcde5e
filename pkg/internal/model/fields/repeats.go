package fields

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// listKeys has the lists in which the server allows an item twice, though server-side apply does not. For each list, it
// has the fields that identify an item.
var listKeys = map[string][]string{
	"env": {"name"}, "imagePullSecrets": {"name"}, "secrets": {"name"}, "hostAliases": {"ip"},
	"ports": {"containerPort", "port", "protocol", "name"},
}

// DropRepeats removes repeated items from the lists of an object of a built-in kind. Of the items that have the same
// key it keeps the last, as that is the item that takes effect.
func DropRepeats(u *unstructured.Unstructured) {
	if !object.IDOf(u).Custom() {
		dropRepeats(u.Object)
	}
}

func dropRepeats(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			dropRepeats(item)
		}
	case map[string]any:
		for name, value := range node {
			if items, isList := value.([]any); isList && listKeys[name] != nil && len(items) > 1 {
				node[name] = lastOfEach(items, listKeys[name])
			} else {
				dropRepeats(value)
			}
		}
	}
}

// lastOfEach keeps the last item for each key. It puts that item at the earlier item's place if an item in between
// refers to it, as a variable does with $(NAME).
func lastOfEach(items []any, keys []string) []any {
	var kept []any
	var identities []string
	for _, item := range items {
		content, _ := item.(map[string]any)
		var identity []any
		for _, key := range keys {
			value := content[key]
			isDefaultProtocol := key == "protocol" && value == "TCP"
			if value != nil && !isDefaultProtocol {
				identity = append(identity, key, value)
			}
		}
		at := slices.Index(identities, fmt.Sprint(identity))
		if at >= 0 && strings.Contains(fmt.Sprint(kept[at+1:]), fmt.Sprintf("$(%v)", content["name"])) {
			kept[at] = item
			continue
		}
		if at >= 0 {
			kept = slices.Delete(kept, at, at+1)
			identities = slices.Delete(identities, at, at+1)
		}
		kept = append(kept, item)
		identities = append(identities, fmt.Sprint(identity))
	}
	return kept
}

// DropNulls removes the nulls at paths such as spec.ports[0].name, which the server has refused, and reports whether
// there were any. It removes no other nulls, since a schema may allow a null and give it a meaning.
func DropNulls(u *unstructured.Unstructured, refused []string) bool {
	return len(refused) > 0 && dropNulls(u.Object, "", refused)
}

func dropNulls(node any, path string, refused []string) (dropped bool) {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			dropped = dropNulls(item, fmt.Sprintf("%s[%d]", path, i), refused) || dropped
		}
	case map[string]any:
		for name, value := range node {
			below := strings.TrimPrefix(path+"."+name, ".")
			if value == nil && (slices.Contains(refused, below) || slices.Contains(refused, path+"["+name+"]")) {
				delete(node, name)
				dropped = true
			}
			dropped = dropNulls(value, below, refused) || dropped
		}
	}
	return dropped
}
