package manifest

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/object"
)

// clusterScoped has each of Kubernetes' own groups, with its kinds that have no namespace.
var clusterScoped = map[string][]string{
	"": {"ComponentStatus", "Namespace", "Node", "PersistentVolume"},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"apps":                         nil,
	"autoscaling":                  nil,
	"batch":                        nil,
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"coordination.k8s.io":          nil,
	"discovery.k8s.io":             nil,
	"extensions":                   {"PodSecurityPolicy"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"internal.apiserver.k8s.io":    {"StorageVersion"},
	"networking.k8s.io":            {"IPAddress", "IngressClass", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"policy":                       {"PodSecurityPolicy"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},
	"storagemigration.k8s.io":      {"StorageVersionMigration"},
}

func isBuiltIn(group string) bool {
	_, found := clusterScoped[group]
	return found
}

// IsClusterScoped says whether kind is one of Kubernetes' own that has no namespace.
func IsClusterScoped(kind schema.GroupKind) bool {
	return slices.Contains(clusterScoped[kind.Group], kind.Kind)
}

// Definition is what a CRD adds to a cluster's APIs.
type Definition struct {
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Versions   []string `json:"versions,omitempty"`
	Namespaced bool     `json:"namespaced,omitempty"`
}

// Definitions returns one for each CRD among docs, with the versions that it serves.
func Definitions(docs []*Doc) []Definition {
	var all []Definition
	for _, d := range docs {
		if d.GroupVersionKind().GroupKind() == object.CRD {
			all = append(all, define(d.Object))
		}
	}
	return all
}

func define(crd map[string]any) Definition {
	text := func(fields ...string) string {
		s, _, _ := unstructured.NestedString(crd, fields...)
		return s
	}
	def := Definition{Group: text("spec", "group"), Kind: text("spec", "names", "kind"), Namespaced: text("spec", "scope") != "Cluster"}
	field, _, _ := unstructured.NestedFieldNoCopy(crd, "spec", "versions")
	versions, _ := field.([]any)
	for _, item := range versions {
		version, _ := item.(map[string]any)
		if name, ok := version["name"].(string); ok && version["served"] != false {
			def.Versions = append(def.Versions, name)
		}
	}
	return def
}
