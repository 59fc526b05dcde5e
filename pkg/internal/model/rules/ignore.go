package rules

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Replicas points to the field that is left to an autoscaler, if an autoscaler targets the object.
const Replicas = "/spec/replicas"

// Filled returns the pointers to fields that u sets only for a controller to fill in.
func Filled(u *unstructured.Unstructured) []string {
	var bundles []string
	switch kind := u.GroupVersionKind().GroupKind(); kind.Group {
	case "":
		if kind == object.Secret {
			return emptyKeys(u)
		}
	case "rbac.authorization.k8s.io":
		if _, lists := u.Object["rules"]; lists && u.Object["aggregationRule"] != nil {
			return []string{"/rules"}
		}
	case "admissionregistration.k8s.io":
		for i := range object.Maps(u.Object, "webhooks") {
			bundles = append(bundles, fmt.Sprintf("/webhooks/%d/clientConfig/caBundle", i))
		}
	case "apiregistration.k8s.io":
		bundles = []string{"/spec/caBundle"}
	case object.CRD.Group:
		bundles = []string{"/spec/conversion/webhook/clientConfig/caBundle"}
	}
	var filled []string
	for _, pointer := range bundles {
		if value, set := fields.At(u.Object, pointer); set && (isPlaceholder(value) || asksForInjection(u)) {
			filled = append(filled, pointer)
		}
	}
	return filled
}

func isPlaceholder(bundle any) bool {
	text, _ := bundle.(string)
	pem, _ := base64.StdEncoding.DecodeString(text)
	return !bytes.Contains(pem, []byte("BEGIN CERTIFICATE"))
}

// asksForInjection reports whether an annotation asks for a CA bundle to be injected. It knows cert-manager's
// inject-ca-from and OpenShift's inject-cabundle.
func asksForInjection(u *unstructured.Unstructured) bool {
	for key := range u.GetAnnotations() {
		if strings.Contains(key, "/inject-ca") {
			return true
		}
	}
	return false
}

// ClaimSize points to a claim's size, which is left as it is if someone has expanded the claim.
const ClaimSize = "/spec/resources/requests/storage"

// Storage returns the size that a claim, or a claim template, asks for. It is zero if the size cannot be read.
func Storage(claim map[string]any) resource.Quantity {
	value, _ := fields.At(claim, ClaimSize)
	size, _ := resource.ParseQuantity(fmt.Sprint(value))
	return size
}

var scaledObject = schema.GroupKind{Group: "keda.sh", Kind: "ScaledObject"}

// Scales reports whether an object is an autoscaler.
func Scales(id object.ID) bool {
	return id.GroupKind() == scaledObject || (id.Group == "autoscaling" && id.Kind == "HorizontalPodAutoscaler")
}

// Scaled returns what an autoscaler targets.
func Scaled(autoscaler *unstructured.Unstructured) object.ID {
	target := map[string]string{}
	if autoscaler.GroupVersionKind().GroupKind() == scaledObject {
		target = map[string]string{"apiVersion": "apps/v1", "kind": "Deployment"}
	}
	written, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
	maps.Copy(target, written)
	group, _, grouped := strings.Cut(target["apiVersion"], "/")
	if !grouped {
		group = ""
	}
	return object.ID{Group: group, Kind: target["kind"], Namespace: autoscaler.GetNamespace(), Name: target["name"]}
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// emptyKeys returns the pointers to a Secret's empty keys. Charts leave keys empty for a controller to put a
// certificate in.
func emptyKeys(secret *unstructured.Unstructured) []string {
	var pointers []string
	for _, field := range []string{"data", "stringData"} {
		values, _ := secret.Object[field].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if values[key] == "" {
				pointers = append(pointers, "/"+field+"/"+escapePointer.Replace(key))
			}
		}
	}
	return pointers
}
