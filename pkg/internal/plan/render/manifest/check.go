package manifest

import (
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

const (
	mutationAnnotation = "config.kubernetes.io/apply-time-mutation"
	localAnnotation    = "config.kubernetes.io/local-config"
	// inventoryLabel makes cli-utils refuse every object of the run that has it.
	inventoryLabel = "cli-utils.sigs.k8s.io/inventory-id"
)

// Annotation returns an annotation's value, whatever its type.
func (d *Doc) Annotation(name string) (value any, found bool) {
	value, found, _ = unstructured.NestedFieldNoCopy(d.Object, "metadata", "annotations", name)
	return value, found
}

// IsLocal says whether the object is only there for tools to read.
func (d *Doc) IsLocal() bool {
	value, found := d.Annotation(localAnnotation)
	return found && value != "false" && value != false
}

// Check returns the faults of the object's metadata. With mayGenerate, a generateName is accepted in place of a name.
func (d *Doc) Check(mayGenerate bool) error {
	if err := d.checkType(); err != nil {
		return err
	}
	if d.GroupVersionKind().Group == "kustomize.config.k8s.io" {
		return d.Errorf("this is a kustomization among plain manifests; make its folder a component of its own")
	}
	if object.Text(d.Object, "sops", "mac") != "" && !sops.ForOperator(d.GetKind()) {
		return d.Errorf("SOPS has encrypted it, and a chart's template, a patch or a file that was edited by hand is not decrypted; " +
			"put it in a plain file of its own, or take the secret from an encrypted values file")
	}
	if key := d.encryptedKey(); key != "" {
		return d.Errorf("its key %s is still encrypted, as its file is a chart's or has lost its sops metadata; "+
			"restore the file, or take the secret from an encrypted values file", key)
	}
	metadata, _ := d.Object["metadata"].(map[string]any)
	errs := []error{d.checkName(metadata, mayGenerate), d.checkTexts(metadata, "labels"), d.checkTexts(metadata, "annotations")}
	if _, found := d.Annotation(mutationAnnotation); found {
		errs = append(errs, d.Errorf("%s would apply what was not reviewed; "+
			"set the field from values, or with a patch action", mutationAnnotation))
	}
	if labels, _ := metadata["labels"].(map[string]any); labels[inventoryLabel] != nil {
		errs = append(errs, d.Errorf("its label %s makes it another tool's inventory, and Hopwise keeps its own; "+
			"take it out of the release", inventoryLabel))
	}
	return errors.Join(errs...)
}

// encryptedKey returns a key of a Secret whose value is SOPS' ciphertext, or "".
func (d *Doc) encryptedKey() (first string) {
	if d.GroupVersionKind().GroupKind() != object.Secret {
		return ""
	}
	for _, field := range []string{"data", "stringData"} {
		values, _ := d.Object[field].(map[string]any)
		for key, value := range values {
			text, _ := value.(string)
			isEncrypted := strings.HasPrefix(text, sops.ValueMark) || strings.HasPrefix(text, encodedMark)
			if isEncrypted && (first == "" || key < first) {
				first = key
			}
		}
	}
	return first
}

// encodedMark starts the base64 of an encrypted value, as the mark's length is a multiple of three.
var encodedMark = base64.StdEncoding.EncodeToString([]byte(sops.ValueMark))

func (d *Doc) checkName(metadata map[string]any, mayGenerate bool) error {
	for _, field := range []string{"name", "namespace"} {
		if _, isText := metadata[field].(string); !isText && metadata[field] != nil {
			return d.Errorf("metadata.%s is not text; quote it", field)
		}
	}
	switch {
	case d.GetName() != "":
	case d.GetGenerateName() == "":
		return d.Errorf("the object has no metadata.name; add one")
	case !mayGenerate:
		return d.Errorf("the object has no metadata.name, and only a hook or an action's Job may use generateName; give it a name")
	}
	return nil
}

// checkTexts refuses what client-go would take for no labels or annotations at all.
func (d *Doc) checkTexts(parent map[string]any, field string) error {
	texts, isMap := parent[field].(map[string]any)
	if !isMap && parent[field] != nil {
		return d.Errorf("%s is not a map; write it as KEY: VALUE lines", field)
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if _, isText := texts[key].(string); !isText && texts[key] != nil {
			errs = append(errs, d.Errorf("the value of %q in %s is not text; quote it", key, field))
		}
	}
	return errors.Join(errs...)
}
