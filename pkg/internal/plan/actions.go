package plan

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Selector returns the selector of a patch, delete or storageVersion action, with its namespace defaulted.
func Selector(a api.Action, namespace string) api.Selector {
	if a.StorageVersion != nil {
		sel := a.StorageVersion.Select
		sel.APIVersion = object.CRD.Group + "/v1"
		sel.Kind = object.CRD.Kind
		sel.Namespace = ""
		return sel
	}
	var sel api.Selector
	if a.Patch != nil {
		sel = a.Patch.Select
	} else if a.Delete != nil {
		sel = a.Delete.Select
	}
	sel.Namespace = cmp.Or(sel.Namespace, namespace)
	return sel
}

var listPosition = regexp.MustCompile(`/(-|\d+)$`)

// Mentions reports whether a name, such as .Object, appears in any string of a part of an action.
func Mentions(part any, name string) bool {
	text, _ := json.Marshal(part) // It was decoded from YAML.
	return strings.Contains(string(text), name)
}

// Repeatable reports whether running a patch twice is the same as running it once.
func Repeatable(patch *api.Patch) bool {
	return !Mentions(patch, ".Object") && !slices.ContainsFunc(patch.JSON, func(op map[string]any) bool {
		setsField := op["op"] == "add" && !listPosition.MatchString(object.Text(op, "path"))
		return op["op"] != "replace" && !setsField
	})
}
