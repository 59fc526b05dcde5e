package livecrd

import (
	"bytes"
	"context"
	"maps"
	"reflect"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Update is a change of a live CRD in which only the content of its versions, its labels and its annotations differ. That is
// the usual change, and the only one about which Hopwise draws conclusions without the server.
type Update struct {
	before, after *apiextensionsv1.CustomResourceDefinition
	hasRules      bool
}

// maxUpdate is well below the size at which the server refuses a request.
const maxUpdate = 1 << 20

// ReadUpdate compares a CRD with the live one. It returns nil if the change is not an Update, or the live CRD cannot be read.
func ReadUpdate(ctx context.Context, client *cluster.Client, next *object.Object) *Update {
	u := &Update{after: &apiextensionsv1.CustomResourceDefinition{}}
	u.hasRules = bytes.Contains(next.JSON, []byte(`"x-kubernetes-validations"`))
	unknownFields, err := kjson.UnmarshalStrict(next.JSON, u.after)
	if err != nil || len(unknownFields) > 0 || next.Version != "v1" || len(next.JSON) > maxUpdate {
		return nil
	}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(u.after)
	crds, err := client.CRDs()
	if err == nil {
		u.before, err = crds.Get(ctx, next.ID.Name, metav1.GetOptions{})
	}
	if err != nil || !u.keepsOutline() {
		return nil
	}
	return u
}

// keepsOutline reports whether the CRD keeps its names, its scope, its conversion and the list of its versions.
func (u *Update) keepsOutline() bool {
	outline := func(spec apiextensionsv1.CustomResourceDefinitionSpec) apiextensionsv1.CustomResourceDefinitionSpec {
		versions := spec.Versions
		spec.Versions = nil
		for _, v := range versions {
			spec.Versions = append(spec.Versions,
				apiextensionsv1.CustomResourceDefinitionVersion{Name: v.Name, Served: v.Served, Storage: v.Storage})
		}
		return spec
	}
	plainMetadata := metav1.ObjectMeta{Name: u.after.Name, Labels: u.after.Labels, Annotations: u.after.Annotations}
	return reflect.DeepEqual(outline(u.before.Spec), outline(u.after.Spec)) &&
		reflect.DeepEqual(u.after.ObjectMeta, plainMetadata) && u.hasBlankStatus()
}

// hasBlankStatus reports whether the new CRD has at most the empty status that generators write. The server ignores a
// status, but only after it has checked its form.
func (u *Update) hasBlankStatus() bool {
	return len(u.after.Status.Conditions) == 0 && u.after.Status.ObservedGeneration == 0
}

// IsValid reports whether the server's own validation accepts the update. It is false for a CRD with CEL rules, because
// the functions that a rule may call, and its estimated cost, differ between versions of Kubernetes.
func (u *Update) IsValid(ctx context.Context) bool {
	if u.hasRules {
		return false
	}
	var before, after apiextensions.CustomResourceDefinition
	convert := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition
	if convert(u.before, &before, nil) != nil || convert(u.merged(), &after, nil) != nil {
		return false
	}
	return len(validation.ValidateCustomResourceDefinitionUpdate(ctx, &after, &before)) == 0
}

// merged returns the CRD as an apply would leave it. It takes the worse case where that depends on who owns a key of the
// metadata: a key that the new CRD lacks still counts towards the limit of size, but gives no approval for the API group.
func (u *Update) merged() *apiextensionsv1.CustomResourceDefinition {
	merged := *u.before
	merged.Spec = u.after.Spec
	merged.Labels = u.after.Labels
	merged.Annotations = map[string]string{}
	maps.Copy(merged.Annotations, u.before.Annotations)
	delete(merged.Annotations, apiextensionsv1.KubeAPIApprovedAnnotation)
	maps.Copy(merged.Annotations, u.after.Annotations)
	return &merged
}
