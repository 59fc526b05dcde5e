package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
	"hopwise.dev/hopwise/test/programs"
)

// upstream returns a sandbox of its own, and a repository with a product's releases as their makers ship them.
func upstream(t *testing.T, product, rules string) *h.World {
	t.Helper()
	dir := products.Dir(t, product)
	t.Parallel()
	w := h.Alone(t)
	w.Copy(dir, "releases/"+product)
	w.Write("releases/"+product+"/product.yaml", rules)
	return w
}

func TestKubePrometheus(t *testing.T) {
	w := upstream(t, "kube-prometheus", "namespace: monitoring\neveryMinor: true")
	w.Want("kube-prometheus: {version: 0.10.0}")
	w.Agent()
	w.AwaitStatus("kube-prometheus", api.PhaseReady, "0.10.0")
	t.Logf("the install made %d requests", len(w.Requests()))
	operator := string(w.Get(h.Deployments, "monitoring/prometheus-operator").GetUID())

	review := reviewed(w, "kube-prometheus: {version: 0.14.0}")
	w.Commit()
	status := w.AwaitStatus("kube-prometheus", api.PhaseReady, "0.14.0")
	w.Took("kube-prometheus", "install 0.10.0", "upgrade 0.11.0", "upgrade 0.12.0", "upgrade 0.13.0", "upgrade 0.14.0")
	w.Has(h.Deployments, "monitoring/prometheus-operator", "metadata.uid", operator)
	wroteAsReviewed(w, review, nil)
	for _, hop := range status.History {
		t.Logf("%s to %s took %s", hop.Kind, hop.To, hop.Time.Sub(hop.Started.Time).Round(time.Second))
	}
	t.Logf("the upgrade made %d requests, of which %d wrote the product's objects", len(w.Requests()), len(w.Writes()))
}

const nginxHops = "namespace: ingress-nginx\neveryMinor: true"

func TestIngressNginx(t *testing.T) {
	w := upstream(t, "ingress-nginx", nginxHops)
	w.Want("ingress-nginx: {version: 1.9.6}")
	w.Apply(0)
	review := reviewed(w, "ingress-nginx: {version: 1.13.9}")
	w.Apply(0)
	wroteAsReviewed(w, review, nil)
	w.Took("ingress-nginx", "install 1.9.6", "upgrade 1.10.6", "upgrade 1.11.8", "upgrade 1.12.8", "upgrade 1.13.9")
	w.AwaitField(h.Jobs, "ingress-nginx/ingress-nginx-admission-create", "kind", "")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestIngressNginxIsAdoptedFromKubectl(t *testing.T) {
	w := upstream(t, "ingress-nginx", nginxHops)
	w.Kubectl("apply", "-n", "ingress-nginx", "-f", "releases/ingress-nginx/1.12.8/deploy.yaml")
	w.Kubectl("rollout", "status", "-n", "ingress-nginx", "deployment/ingress-nginx-controller")
	w.Want("ingress-nginx: {version: 1.12.8, adopt: 1.12.8}")
	adoptsWithoutRestart(w, "ingress-nginx")
	w.Want("ingress-nginx: {version: 1.13.9, adopt: 1.12.8}")
	w.Apply(0)
	w.Took("ingress-nginx", "adopt 1.12.8", "upgrade 1.13.9")
}

func adoptsWithoutRestart(w *h.World, namespace string) h.Result {
	w.T.Helper()
	sets := func() string {
		return w.Kubectl("get", "replicasets,controllerrevisions", "-n", namespace, "-o", "name")
	}
	before := sets()
	result := w.Apply(0)
	if after := sets(); after != before {
		w.T.Fatalf("there were\n%s\nand now there are\n%s", before, after)
	}
	return result
}

const liqoValues = `{tag: v0.8.0, discovery: {config: {clusterName: test}}, networkManager: {config: {podCIDR: 127.64.0.0/16, serviceCIDR: 127.96.0.0/16}}}`

const liqoHops = "stops: [0.8.3]\ndefaults: {values: " + liqoValues + "}"

func clusterID(w *h.World) string {
	return h.Field(w.Get(h.ConfigMaps, "liqo/liqo-clusterid-configmap"), "data.CLUSTER_ID")
}

func TestLiqo(t *testing.T) {
	w := upstream(t, "liqo", liqoHops)
	w.Want("liqo: {version: 0.8.0}")
	w.Apply(0)
	id := clusterID(w)
	w.Gone(h.CRDs, "/virtualnodes.virtualkubelet.liqo.io")

	review := reviewed(w, "liqo: {version: 0.9.4}")
	w.Apply(0)
	wroteAsReviewed(w, review, func(object string) bool {
		return strings.Contains(object, "/liqo-webhook-certificate-patch") || object == "cronjobs liqo/liqo-telemetry" || h.IsPull(object)
	})
	w.Took("liqo", "install 0.8.0", "upgrade 0.8.3", "upgrade 0.9.4")
	w.Get(h.CRDs, "/virtualnodes.virtualkubelet.liqo.io")
	if now := clusterID(w); id == "" || now != id {
		t.Errorf("the cluster's ID was %q, and is %q", id, now)
	}
	runs := map[string]int{}
	for _, r := range w.Requests() {
		if r.IsWrite() && r.Resource == "jobs" && r.Code == 201 {
			runs[r.Name]++
		}
	}
	if want := "map[liqo-webhook-certificate-patch-post:2 liqo-webhook-certificate-patch-pre:2]"; fmt.Sprint(runs) != want {
		t.Errorf("the Jobs that ran are %v, want %s", runs, want)
	}
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestLiqoIsAdoptedFromHelm(t *testing.T) {
	programs.Need(t, "helm")
	w := upstream(t, "liqo", liqoHops)
	w.Write("values.yaml", liqoValues)
	w.Exec("helm", "install", "liqo", "releases/liqo/0.8.3", "-n", "liqo", "--create-namespace", "-f", "values.yaml").Want(0)
	w.Kubectl("rollout", "status", "-n", "liqo", "deployments,daemonsets")
	id := clusterID(w)
	w.Want("liqo: {version: 0.8.3, adopt: 0.8.3}")
	adoptsWithoutRestart(w, "liqo").Want(0, "helm uninstall would delete everything")

	w.Kubectl("delete", "secret", "-n", "liqo", "-l", "owner=helm,name=liqo")
	w.Want("liqo: {version: 0.9.4, adopt: 0.8.3}")
	if out := w.Apply(0).Out; strings.Contains(out, "helm uninstall") || clusterID(w) != id {
		t.Errorf("the cluster's ID was %q, and is %q:\n%s", id, clusterID(w), out)
	}
	w.Took("liqo", "adopt 0.8.3", "upgrade 0.9.4")
}

func TestGatewayAPI(t *testing.T) {
	const grants = 2000
	w := upstream(t, "gateway-api", "")
	w.Want("gateway-api: {version: 0.6.2}")
	w.Apply(0)
	applyGrants := func(version, kind string) {
		t.Helper()
		var group errgroup.Group
		group.SetLimit(16)
		for i := range grants {
			group.Go(func() error {
				name := fmt.Sprint("grant-", i)
				_, err := w.Resource("gateway.networking.k8s.io/"+version+"/referencegrants", "default").Apply(context.Background(), name, &unstructured.Unstructured{Object: map[string]any{
					"apiVersion": "gateway.networking.k8s.io/" + version, "kind": "ReferenceGrant", "metadata": map[string]any{"name": name},
					"spec": map[string]any{"from": []any{map[string]any{"group": "", "kind": kind, "namespace": name}}, "to": []any{map[string]any{"group": "", "kind": "Service"}}},
				}}, metav1.ApplyOptions{FieldManager: "user"})
				return err
			})
		}
		w.Must(group.Wait())
	}
	applyGrants("v1alpha2", "Before")

	review := reviewed(w, "gateway-api: {version: 1.3.0}")
	w.Apply(0)
	wroteAsReviewed(w, review, nil)
	w.Took("gateway-api", "install 0.6.2", "upgrade 1.1.0", "upgrade 1.3.0")
	w.Has(h.CRDs, "/referencegrants.gateway.networking.k8s.io", "status.storedVersions", "[v1beta1]")
	list, err := w.Resource("gateway.networking.k8s.io/v1beta1/referencegrants", "default").List(t.Context(), metav1.ListOptions{})
	w.Must(err)
	if len(list.Items) != grants {
		t.Fatalf("%d grants are left", len(list.Items))
	}
	for _, grant := range list.Items {
		if h.Field(&grant, "spec.from.0.namespace") != grant.GetName() || h.Field(&grant, "spec.from.0.kind") != "Before" {
			t.Fatalf("%s is now %v", grant.GetName(), grant.Object["spec"])
		}
	}
	applyGrants("v1beta1", "After")
}

func TestOldKUDOIsRefused(t *testing.T) {
	dir := products.Dir(t, "kudo")
	w := world(t)
	w.Copy(dir, "releases/kudo")
	w.Want("kudo: {version: 0.15.0}")
	w.Apply(1, "Blocked", "apiextensions.k8s.io/v1beta1 CustomResourceDefinition", "cert-manager.io/v1alpha2 Certificate", "cert-manager.io/v1alpha2 Issuer")
	w.WroteNothing()
}
