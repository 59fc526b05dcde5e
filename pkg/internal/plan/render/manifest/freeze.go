package manifest

import (
	"encoding/base64"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Freeze tidies a checked object, and returns it in its final form.
func (d *Doc) Freeze() (*object.Object, error) {
	d.dropServerFields()
	if d.GroupVersionKind().GroupKind() == object.Secret {
		if err := d.encodeStringData(); err != nil {
			return nil, err
		}
	}
	return object.New(&d.Unstructured, d.Source)
}

// dropServerFields removes what generators and kubectl get leave in. A custom
// resource keeps a status that says something, since its CRD may store it.
func (d *Doc) dropServerFields() {
	metadata, _ := d.Object["metadata"].(map[string]any)
	for _, field := range []string{"creationTimestamp", "resourceVersion", "uid", "generation", "managedFields", "selfLink"} {
		delete(metadata, field)
	}
	status, isMap := d.Object["status"].(map[string]any)
	isEmpty := d.Object["status"] == nil || (isMap && len(status) == 0)
	if isEmpty || !object.IDOf(&d.Unstructured).Custom() {
		delete(d.Object, "status")
	}
	dropNullTimestamps(d.Object["spec"])
}

func dropNullTimestamps(value any) {
	switch value := value.(type) {
	case map[string]any:
		if metadata, ok := value["metadata"].(map[string]any); ok && metadata["creationTimestamp"] == nil {
			delete(metadata, "creationTimestamp")
		}
		for _, child := range value {
			dropNullTimestamps(child)
		}
	case []any:
		for _, child := range value {
			dropNullTimestamps(child)
		}
	}
}

// encodeStringData moves stringData into data, so that a key that is removed from the manifest is removed from the
// Secret. Server-side apply tracks no owner for what stringData wrote.
func (d *Doc) encodeStringData() error {
	if err := d.checkTexts(d.Object, "stringData"); err != nil {
		return err
	}
	if err := d.checkTexts(d.Object, "data"); err != nil {
		return err
	}
	texts, _ := d.Object["stringData"].(map[string]any)
	delete(d.Object, "stringData")
	data, _ := d.Object["data"].(map[string]any)
	if data == nil && len(texts) > 0 {
		data = map[string]any{}
		d.Object["data"] = data
	}
	for key, value := range texts {
		text, _ := value.(string)
		data[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return nil
}
