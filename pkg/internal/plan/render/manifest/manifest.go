// Package manifest turns YAML into Kubernetes objects that are fit to apply, and back.
//
// It writes YAML itself. sigs.k8s.io/yaml takes several times as long, by BenchmarkYAML, and
// folds long lines, which would change what render prints, and spread a change over a diff's lines.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// MaxObjects is the most objects that a release may have.
const MaxObjects = 50_000

// TooMany is the refusal of more than MaxObjects.
func TooMany(place string) error {
	return fmt.Errorf("%s: the release has more than the limit of %d objects; split the product", place, MaxObjects)
}

// Doc is an object that may still be changed. It has an apiVersion and a kind.
type Doc struct {
	unstructured.Unstructured
	// Source is the file, and the line where it is known.
	Source string
}

// Errorf returns an error that names the object and its place.
func (d *Doc) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s: %s", d.Source, strings.TrimSpace(d.GetKind()+" "+d.GetName()), fmt.Sprintf(format, args...))
}

// Parse returns a file's valid objects, with lists expanded, together with the faults of its other documents.
func Parse(file string, data []byte) ([]*Doc, error) {
	roots, err := yamlfile.Parse(file, data)
	if err != nil {
		return nil, err
	}
	return FromNodes(file, roots)
}

// FromNodes is Parse for a file that yamlfile has parsed.
func FromNodes(file string, roots []*yaml.Node) ([]*Doc, error) {
	var docs []*Doc
	var errs []error
	for _, root := range roots {
		value, err := yamlfile.Value(root)
		if err != nil {
			errs = append(errs, yamlfile.InFile(file, err))
			continue
		}
		more, err := expand(value, root, file)
		docs = append(docs, more...)
		errs = append(errs, err)
		if len(docs) > MaxObjects {
			return nil, TooMany(file)
		}
	}
	return docs, errors.Join(errs...)
}

func expand(value any, node *yaml.Node, file string) ([]*Doc, error) {
	content, _ := value.(map[string]any)
	doc := &Doc{Unstructured: unstructured.Unstructured{Object: content}, Source: fmt.Sprintf("%s:%d", file, node.Line)}
	items, isList := listItems(doc)
	if !isList {
		if err := doc.checkType(); err != nil {
			return nil, err
		}
		return []*Doc{doc}, nil
	}
	var docs []*Doc
	var errs []error
	for i, item := range items {
		inheritType(item, doc)
		more, err := expand(item, itemNode(node, i), file)
		docs = append(docs, more...)
		errs = append(errs, err)
	}
	return docs, errors.Join(errs...)
}

func listItems(d *Doc) (items []any, isList bool) {
	value, hasItems := d.Object["items"]
	items, isList = value.([]any)
	hasNullItems := hasItems && value == nil
	isListWithoutItems := !hasItems && d.GetKind() == "List" && d.GetAPIVersion() == "v1"
	isList = isList || hasNullItems || isListWithoutItems
	return items, isList && strings.HasSuffix(d.GetKind(), "List")
}

// inheritType gives a kind and an apiVersion to an item of a list such as a RoleList. The API server prints such items
// with no kind.
func inheritType(item any, list *Doc) {
	if content, ok := item.(map[string]any); ok && content["kind"] == nil && content["apiVersion"] == nil {
		content["kind"] = strings.TrimSuffix(list.GetKind(), "List")
		content["apiVersion"] = list.GetAPIVersion()
	}
}

func itemNode(list *yaml.Node, i int) *yaml.Node {
	for k := 0; k+1 < len(list.Content); k += 2 {
		if items := list.Content[k+1]; list.Content[k].Value == "items" && i < len(items.Content) {
			return items.Content[i]
		}
	}
	return list
}

func (d *Doc) checkType() error {
	const remedy = "or move the file out of the component's folder"
	switch {
	case d.Object == nil:
		return fmt.Errorf("%s: the document is not an object with a kind; make it one, %s", d.Source, remedy)
	case d.GetKind() == "" && (d.Object["resources"] != nil || d.Object["appVersion"] != nil):
		return fmt.Errorf("%s: the document has no kind; "+
			"if it is a kustomization or a Chart.yaml, make its folder a component of its own", d.Source)
	case d.GetKind() == "":
		return fmt.Errorf("%s: the document has no kind; add one, %s", d.Source, remedy)
	case d.GroupVersionKind().Version == "":
		return d.Errorf("apiVersion is missing or malformed; set it to one such as v1 or apps/v1")
	}
	return nil
}

// wireDoc is a Doc as it is sent between processes. Unstructured's own JSON has no room for the source.
type wireDoc struct {
	Object map[string]any
	Source string
}

// MarshalJSON includes the source.
func (d *Doc) MarshalJSON() ([]byte, error) { return json.Marshal(wireDoc{d.Object, d.Source}) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Doc) UnmarshalJSON(data []byte) error {
	var s wireDoc
	err := kjson.Unmarshal(data, &s)
	d.Object = s.Object
	d.Source = s.Source
	return err
}
