package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/programs"
)

// web is a Deployment with more in its spec, its pod and its container.
func web(spec, pod, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {%s containers: [{%s name: main, image: web}]}}}}`, spec, pod, container)
}

func service(spec string) string {
	return "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {" + spec + " selector: {app: web}, ports: [{port: 80}]}}"
}

func everyHook(version string) []string {
	all := []string{h.ConfigMap("main", version)}
	for _, event := range []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "test"} {
		all = append(all, hook(h.ConfigMap(event, version), event, ""), hook(h.Job(event, "job:"+version), event, ""),
			hook(h.ConfigMap(event+"-brief", version), event, ", helm.sh/hook-delete-policy: 'before-hook-creation,hook-succeeded'"),
			hook(h.Job(event+"-kept", "job:"+version), event, ", helm.sh/hook-delete-policy: 'before-hook-creation,hook-failed'"))
	}
	return all
}

const keptByLookup = `{{- $live := lookup "v1" "ConfigMap" .Release.Namespace "shared" }}
{{- if or (not $live) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) .Release.Name) }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}
{{- end }}`

const endsInABlock = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: block}\ndata:\n  k: |\n    line\n"

// likeHelm has the templates of two versions of each chart.
var likeHelm = map[string][2][]string{
	"hooks":         {everyHook("1"), everyHook("2")},
	"lookup":        {{keptByLookup, h.ConfigMap("a", "1")}, {keptByLookup, h.ConfigMap("a", "2")}},
	"final newline": {{endsInABlock}, {h.ConfigMap("a", "2"), endsInABlock}},
	"strategy":      {{web("", "", "")}, {web("strategy: {type: Recreate},", "", "")}},
	"probe":         {{web("", "", "livenessProbe: {httpGet: {port: 80}},")}, {web("", "", "livenessProbe: {tcpSocket: {port: 80}},")}},
	"volume":        {{web("", "volumes: [{name: v}],", "")}, {web("", "volumes: [{name: v, configMap: {name: c, optional: true}}],", "")}},
	"env":           {{web("", "", "env: [{name: A, value: a}],")}, {web("", "", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}],")}},
	"service type":  {{service("type: NodePort, externalTrafficPolicy: Local,")}, {service("type: ClusterIP,")}},
}

// TestChartsEndAsUnderHelm takes each chart through an install, an upgrade and a rollback with both tools, side by side.
func TestChartsEndAsUnderHelm(t *testing.T) {
	programs.Need(t, "helm")
	for name, versions := range likeHelm {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			for i, templates := range versions {
				version := strconv.Itoa(i+1) + ".0.0"
				chart(w, version, templates...)
				dir := "releases/shop/" + version
				w.Write(dir+"/release.yaml", "downgradeTo: '>=1.0.0'")
				w.Write(dir+"/crds/widgets.yaml", h.CRD("", "v1")) // Helm creates it, and the two then share it.
				w.Write(dir+"/values.yaml", "sub: {size: "+strconv.Itoa(i)+"}")
				w.Write(dir+"/charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}")
				w.Write(dir+"/charts/sub/templates/a.yaml", h.ConfigMap("sub", "{{ .Values.size }} {{ .Release.Name }} {{ .Chart.Name }}"))
			}
			for _, move := range [][]string{
				{"1.0.0", "install", "shop", "releases/shop/1.0.0", "--create-namespace"},
				{"2.0.0", "upgrade", "shop", "releases/shop/2.0.0"},
				{"1.0.0", "rollback", "shop", "1"},
			} {
				w.Exec("helm", append(move[1:], "-n", w.NS+"-helm", "--server-side=false")...).Want(0)
				w.Want("shop: {version: " + move[0] + "}")
				w.Apply(0)
				if diff := cmp.Diff(liveObjects(w, "$NS-helm"), liveObjects(w, "$NS")); diff != "" {
					t.Fatalf("after helm %s (-helm +hopwise):\n%s", move[1], diff)
				}
			}
		})
	}
}

// liveObjects returns those of a namespace, less what the server makes up and the two tools' own marks.
func liveObjects(w *h.World, namespace string) map[string]map[string]any {
	w.T.Helper()
	all := map[string]map[string]any{}
	for _, resource := range []string{h.ConfigMaps, h.Deployments, h.Jobs, "v1/services"} {
		list, err := w.Resource(resource, namespace).List(w.T.Context(), metav1.ListOptions{})
		w.Must(err)
		for _, u := range list.Items {
			if u.GetName() != "kube-root-ca.crt" {
				all[resource+"/"+u.GetName()] = u.Object
			}
			for _, path := range []string{"metadata", "status", "spec.clusterIP", "spec.clusterIPs"} {
				unstructured.RemoveNestedField(u.Object, strings.Split(path, ".")...)
			}
			if resource == h.Jobs {
				unstructured.RemoveNestedField(u.Object, "spec", "podReplacementPolicy") // Hopwise's never run two pods at once.
				unstructured.RemoveNestedField(u.Object, "spec", "selector")
				unstructured.RemoveNestedField(u.Object, "spec", "template", "metadata")
			}
			ports, _, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "ports")
			if ports, ok := ports.([]any); ok && ports[0].(map[string]any)["nodePort"] != nil {
				ports[0].(map[string]any)["nodePort"] = "any"
			}
		}
	}
	return all
}
