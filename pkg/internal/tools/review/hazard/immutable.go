package hazard

import (
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// An immutableField cannot change once its object exists.
type immutableField struct {
	pointer string
	// unset is the server's default.
	unset any
	// assigned is set where the cluster fills the field in, so that only two given values can be compared.
	assigned bool
	// unless, where set, picks out the updates that may change the field after all.
	unless func(before, after map[string]any) bool
}

func indexed(before, _ map[string]any) bool { return at(before, "/spec/completionMode") == "Indexed" }

func sameScopes(before, after map[string]any) bool {
	was := at(before, "/spec/scopes")
	is := at(after, "/spec/scopes")
	return len(itemsNotIn(was, is))+len(itemsNotIn(is, was)) == 0
}

func headless(before, _ map[string]any) bool { return at(before, "/spec/clusterIP") == "None" }

var (
	selector = immutableField{pointer: "/spec/selector"}
	roleRef  = []immutableField{{pointer: "/roleRef/kind"}, {pointer: "/roleRef/name"}}
	// frozen are the fields of a ConfigMap or Secret that has immutable: true.
	frozen = []immutableField{{pointer: "/data"}, {pointer: "/binaryData"}, {pointer: "/immutable"}}
)

var immutableByKind = map[string][]immutableField{
	"Deployment.apps": {selector},
	"DaemonSet.apps":  {selector},
	"ReplicaSet.apps": {selector},
	"StatefulSet.apps": {
		selector, {pointer: "/spec/serviceName"}, {pointer: "/spec/volumeClaimTemplates"},
		{pointer: "/spec/podManagementPolicy", unset: "OrderedReady"},
	},
	"Job.batch": {
		{pointer: "/spec/template"}, {pointer: "/spec/selector", assigned: true},
		{pointer: "/spec/completionMode", unset: "NonIndexed"}, {pointer: "/spec/podFailurePolicy"},
		{pointer: "/spec/successPolicy"}, {pointer: "/spec/backoffLimitPerIndex"}, {pointer: "/spec/managedBy"},
		{pointer: "/spec/completions", unset: int64(1), unless: indexed},
	},
	"Service": {
		{
			pointer:  "/spec/clusterIP",
			assigned: true,
		},
		{pointer: "/spec/clusterIPs/0", assigned: true},
		{pointer: "/spec/ipFamilies/0", assigned: true, unless: headless},
		{pointer: "/spec/loadBalancerClass", assigned: true},
		{pointer: "/spec/healthCheckNodePort", assigned: true},
	},
	"Secret": {{pointer: "/type", unset: "Opaque"}},
	"PersistentVolumeClaim": {
		selector, {pointer: "/spec/accessModes"}, {pointer: "/spec/volumeMode", unset: "Filesystem"},
		{pointer: "/spec/storageClassName", assigned: true}, {pointer: "/spec/volumeName", assigned: true},
		{pointer: "/spec/dataSource", assigned: true}, {pointer: "/spec/dataSourceRef", assigned: true},
	},
	"PersistentVolume": {
		{pointer: "/spec/volumeMode", unset: "Filesystem"}, {pointer: "/spec/csi/driver"}, {pointer: "/spec/csi/volumeHandle"},
		{pointer: "/spec/csi/volumeAttributes"}, {pointer: "/spec/nfs/server"}, {pointer: "/spec/nfs/path"},
		{pointer: "/spec/hostPath/path"}, {pointer: "/spec/local/path"},
	},
	"ResourceQuota":                                {{pointer: "/spec/scopes", unless: sameScopes}},
	"EndpointSlice.discovery.k8s.io":               {{pointer: "/addressType"}},
	"VolumeAttributesClass.storage.k8s.io":         {{pointer: "/driverName"}, {pointer: "/parameters"}},
	"RoleBinding.rbac.authorization.k8s.io":        roleRef,
	"ClusterRoleBinding.rbac.authorization.k8s.io": roleRef,
	"StorageClass.storage.k8s.io": {
		{pointer: "/provisioner"}, {pointer: "/parameters"},
		{pointer: "/reclaimPolicy", unset: "Delete"}, {pointer: "/volumeBindingMode", unset: "Immediate"},
	},
	"CSIDriver.storage.k8s.io": {
		{pointer: "/spec/attachRequired", unset: true},
		{pointer: "/spec/volumeLifecycleModes", unset: []any{"Persistent"}},
	},
	"PriorityClass.scheduling.k8s.io":               {{pointer: "/value"}, {pointer: "/preemptionPolicy", unset: "PreemptLowerPriority"}},
	"IngressClass.networking.k8s.io":                {{pointer: "/spec/controller"}},
	"RuntimeClass.node.k8s.io":                      {{pointer: "/handler"}},
	"CustomResourceDefinition.apiextensions.k8s.io": {{pointer: "/spec/scope"}, {pointer: "/spec/names/kind"}},
}

// ImmutableFields returns JSON pointers to the fields that change, and that the API server lets no update change.
func ImmutableFields(before, after *unstructured.Unstructured) []string {
	kind := after.GroupVersionKind().GroupKind().String()
	all := immutableByKind[kind]
	if (kind == "ConfigMap" || kind == "Secret") && before.Object["immutable"] == true {
		all = append(frozen[:len(frozen):len(frozen)], all...)
	}
	var changed []string
	for _, f := range all {
		if f.unless != nil && f.unless(before.Object, after.Object) {
			continue
		}
		was := f.in(before.Object)
		is := f.in(after.Object)
		becomesHeadless := f.pointer == "/spec/clusterIP" && is == "None" && at(before.Object, "/spec/type") != "ExternalName"
		canCompare := !f.assigned || (was != nil && is != nil)
		if !reflect.DeepEqual(was, is) && (canCompare || becomesHeadless) {
			changed = append(changed, f.pointer)
		}
	}
	return changed
}

func (f immutableField) in(content map[string]any) any {
	value := at(content, f.pointer)
	if list, ok := value.([]any); ok && f.pointer == "/spec/volumeClaimTemplates" {
		value = claims(list)
	}
	v := reflect.ValueOf(value)
	isCollection := v.Kind() == reflect.Map || v.Kind() == reflect.Slice
	if value == nil || value == "" || (isCollection && v.Len() == 0) {
		return f.unset
	}
	return value
}

// claims returns the fields of volume claim templates to compare. It leaves out what the server fills in or ignores.
func claims(templates []any) []any {
	var all []any
	for _, template := range templates {
		claim, _ := template.(map[string]any)
		for _, f := range immutableByKind["PersistentVolumeClaim"] {
			all = append(all, f.in(claim))
		}
		for _, pointer := range []string{"/metadata/name", "/metadata/labels", "/metadata/annotations", "/spec/resources"} {
			all = append(all, immutableField{pointer: pointer}.in(claim))
		}
	}
	return all
}
