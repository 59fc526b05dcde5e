package rules

import (
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func parse(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
		t.Fatal(err)
	}
	return u
}

func fate(rule string, states ...*unstructured.Unstructured) Fate {
	return FateOf(Leaving{Rule: rule, States: states})
}

func TestFateOf(t *testing.T) {
	plain := parse(t, "{apiVersion: v1, kind: ConfigMap}")
	volume := parse(t, "{apiVersion: v1, kind: PersistentVolume}")
	marked := parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {annotations: {cli-utils.sigs.k8s.io/on-remove: keep}}}")
	for name, c := range map[string]struct{ got, want Fate }{
		"plain":            {fate("", plain), Fate{}},
		"data":             {fate("", volume), Fate{Kept: "it may hold data"}},
		"one state marked": {fate("", plain, marked), Fate{Kept: "it has cli-utils.sigs.k8s.io/on-remove: keep"}},
		"earlier rule":     {FateOf(Leaving{EarlierRule: PruneNever}), Fate{Kept: "it has the rule prune: never"}},
		"later rule wins":  {FateOf(Leaving{Rule: PruneAlways, EarlierRule: PruneNever}), Fate{}},
		"new owner":        {FateOf(Leaving{Rule: PruneAlways, NewOwner: "db"}), Fate{Kept: "it is handed over to db"}},
		"unknown target":   {FateOf(Leaving{MaybeOwner: "db"}), Fate{Doubt: "the target of db cannot be rendered, and may have it"}},
		"never":            {fate(PruneNever, plain), Fate{Kept: "it has the rule prune: never"}},
		"always":           {fate(PruneAlways, volume), Fate{}},
		"condition":        {fate("now > now", volume), Fate{Until: "now > now"}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
}

func TestABundleIsLeftToOthersUnlessTheReleaseGivesOne(t *testing.T) {
	certificate := base64.StdEncoding.EncodeToString([]byte("-----BEGIN CERTIFICATE-----"))
	for pointer, manifest := range map[string]string{
		"/spec/conversion/webhook/clientConfig/caBundle": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {conversion: {webhook: {clientConfig: {caBundle: Cg==}}}}}",
		"/spec/caBundle":                    "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, spec: {caBundle: Cg==}}",
		"/webhooks/1/clientConfig/caBundle": "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{name: a}, {clientConfig: {caBundle: Cg==}}]}",
	} {
		given := parse(t, strings.Replace(manifest, "Cg==", certificate, 1))
		injected := given.DeepCopy()
		injected.SetAnnotations(map[string]string{"cert-manager.io/inject-ca-from": "shop/hook"})
		for u, want := range map[*unstructured.Unstructured]string{parse(t, manifest): pointer, given: "", injected: pointer} {
			if got := strings.Join(Filled(u), " "); got != want {
				t.Errorf("%v: got %q, want %q", u.Object, got, want)
			}
		}
	}
}
