package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/products"
)

// mirror is a git server with a product's real releases, laid out and tagged as its makers do.
type mirror struct {
	*gitserver.Repo
	t        *testing.T
	product  string
	releases string
	// prefix starts each tag.
	prefix string
	// places has, for each folder of a release, where the makers keep it.
	places map[string]string
}

func newMirror(t *testing.T, product, prefix string, places map[string]string) *mirror {
	t.Helper()
	dir := products.Dir(t, product)
	t.Parallel()
	return &mirror{Repo: gitserver.New(t), t: t, product: product, releases: dir, prefix: prefix, places: places}
}

func (m *mirror) publish(versions ...string) {
	m.t.Helper()
	for _, version := range versions {
		m.Git("rm", "-rq", "--ignore-unmatch", ".")
		for from, to := range m.places {
			if err := os.CopyFS(filepath.Join(m.Dir, to), os.DirFS(filepath.Join(m.releases, version, from))); err != nil {
				m.t.Fatal(err)
			}
		}
		m.Commit(nil)
		m.Git("tag", m.prefix+version)
	}
}

var makersRepository = regexp.MustCompile(`https://github\.com/\S+\.git`)

// writeRecipe changes nothing in the recipe but the address of its repository.
func (m *mirror) writeRecipe(w *h.World) {
	w.T.Helper()
	w.Run("recipe", m.product).Want(0)
	file := "releases/" + m.product + "/product.yaml"
	text := makersRepository.ReplaceAllString(contentOf(w, file), m.URL)
	if strings.Contains(strings.ReplaceAll(text, m.URL, ""), "://") {
		w.T.Fatalf("the recipe still names another host:\n%s", text)
	}
	w.Write(file, text)
}

// install returns a sandbox of its own, in which the first version runs, and a cluster file that update has bumped to the last.
func (m *mirror) install(versions ...string) *h.World {
	m.t.Helper()
	m.publish(versions...)
	w := h.Alone(m.t)
	w.Want(m.product + ": {version: " + versions[0] + "}")
	m.writeRecipe(w)
	w.Run("add", m.product, versions[0]).Want(0)
	w.Apply(0)
	w.Run("update", m.product, "--bump", "clusters/test.yaml").Want(0, "to "+versions[len(versions)-1])
	w.Run("lint").Want(0, " 0 errors")
	return w
}

func contentOf(w *h.World, file string) string {
	w.T.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, file))
	w.Must(err)
	return string(content)
}

func staysAtRest(w *h.World) {
	w.T.Helper()
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestRookIsFollowedFromAnEmptyFolder(t *testing.T) {
	m := newMirror(t, "rook", "v", map[string]string{".": "deploy/examples"})
	m.publish("1.18.11", "1.19.10", "1.20.6")
	w := h.Alone(t)
	w.Run("init").Want(0)
	m.writeRecipe(w)
	w.Run("add", "rook", "1.18.11").Want(0, "4 files")
	w.Edit("clusters/dev.yaml", "products:\n", "products:\n  rook: {version: 1.18.11} # Storage.\n")
	w.Apply(0)

	w.Run("outdated", "rook").Want(0, "1.19.10 -> 1.20.6")
	w.Run("update", "--bump", "clusters/dev.yaml").Want(0, "added 1.19.10, 1.20.6")
	if text := contentOf(w, "clusters/dev.yaml"); !strings.Contains(text, "rook: {version: 1.20.6} # Storage.") {
		t.Fatalf("the cluster file is now:\n%s", text)
	}
	w.Apply(0)
	w.Took("rook", "install 1.18.11", "upgrade 1.19.10", "upgrade 1.20.6")
	w.Has(h.Deployments, "rook-ceph/rook-ceph-operator", h.Image, "docker.io/rook/ceph:v1.20.6")
	staysAtRest(w)
	w.Run("update", "--bump", "clusters/dev.yaml").Want(0, "up to date at 1.20.6")
}

func TestRookKeepsCSISettingsAndWaitsForItsDaemons(t *testing.T) {
	const driver = "rook-ceph.rbd.csi.ceph.com"
	w := newMirror(t, "rook", "v", map[string]string{".": "deploy/examples"}).install("1.19.10", "1.20.6")
	// Rook's operator makes both, and 1.20 ships a Driver of the same name.
	w.Create(`{apiVersion: csi.ceph.io/v1, kind: Driver, metadata: {name: `+driver+`, namespace: rook-ceph}, spec: {fsGroupPolicy: None}}`,
		h.With(h.Deployment("mon", "ceph:19"), "labels: {rook_cluster: ceph, rook-version: v1.19.10}"))
	w.Apply(1, "hand it over")
	w.Kubectl("label", "drivers.csi.ceph.io", driver, "-n", "rook-ceph", "hopwise.dev/installation=rook")

	upgrade := w.Start("hopwise", "apply")
	w.AwaitStatus("rook", api.PhaseWaiting, "1.19.10", "daemons-updated")
	w.Patch(h.Deployments, "mon", "metadata: {labels: {rook-version: v1.20.6}}")
	upgrade.Wait().Want(0, "Ready at 1.20.6")
	w.Has("csi.ceph.io/v1/drivers", "rook-ceph/"+driver, "spec.fsGroupPolicy", "None")
	staysAtRest(w)
}

func TestStrimziKeepsItsTopics(t *testing.T) {
	const topics = 200
	w := newMirror(t, "strimzi", "", map[string]string{".": "install/cluster-operator"}).install("0.48.0", "0.51.0", "1.0.1")
	var manifests []string
	for i := range topics {
		manifests = append(manifests, fmt.Sprintf(`{apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaTopic, metadata: {name: topic-%d, namespace: myproject},
  spec: {partitions: %[1]d1, config: {retention.ms: 60000}}}`, i+1))
	}
	w.Create(manifests...)

	w.Apply(3, "1.0.1/converted")
	w.Has(h.CRDs, "/kafkatopics.kafka.strimzi.io", "status.storedVersions", "[v1beta2]")
	w.Run("approve", "strimzi", "1.0.1/converted").Want(0)
	w.Apply(0)
	w.Took("strimzi", "install 0.48.0", "upgrade 0.51.0", "upgrade 1.0.1")
	w.Has(h.CRDs, "/kafkatopics.kafka.strimzi.io", "status.storedVersions", "[v1]")
	list, err := w.Resource("kafka.strimzi.io/v1/kafkatopics", "myproject").List(t.Context(), metav1.ListOptions{})
	w.Must(err)
	if len(list.Items) != topics {
		t.Fatalf("%d topics are left", len(list.Items))
	}
	for _, topic := range list.Items {
		want := fmt.Sprintf("map[config:map[retention.ms:60000] partitions:%s1]", strings.TrimPrefix(topic.GetName(), "topic-"))
		if got := fmt.Sprint(topic.Object["spec"]); got != want {
			t.Fatalf("%s is now %s", topic.GetName(), got)
		}
	}
	staysAtRest(w)
}

func TestExternalSecretsCRDsStopWhereBothVersionsAreServed(t *testing.T) {
	w := upstream(t, "external-secrets-crds", "")
	w.Want("external-secrets-crds: {version: 0.15.1}")
	w.Apply(0)
	w.Create(`{apiVersion: external-secrets.io/v1beta1, kind: ExternalSecret, metadata: {name: login}, spec: {refreshInterval: 7m}}`)
	w.Want("external-secrets-crds: {version: 0.17.0}")
	w.Apply(0)
	w.Took("external-secrets-crds", "install 0.15.1", "upgrade 0.16.2", "upgrade 0.17.0")
	w.Has("external-secrets.io/v1/externalsecrets", "login", "spec.refreshInterval", "7m")
}

func TestCloudNativePGByItsRecipe(t *testing.T) {
	w := newMirror(t, "cloudnative-pg", "v", map[string]string{".": "releases"}).install("1.29.2", "1.30.0")
	instance := func(version string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: db-1, namespace: default, labels: {cnpg.io/podRole: instance}}, spec: {
  initContainers: [{name: bootstrap-controller, image: "cloudnative-pg:` + version + `"}], containers: [{name: postgres, image: "postgres:18"}]}}`
	}
	w.Create(instance("1.29.2"))
	upgrade := w.Start("hopwise", "apply")
	w.AwaitStatus("cloudnative-pg", api.PhaseWaiting, "1.29.2", "instances-updated")
	w.Create(instance("1.30.0"))
	upgrade.Wait().Want(0)
	w.Took("cloudnative-pg", "install 1.29.2", "upgrade 1.30.0")
	w.Has(h.Deployments, "cnpg-system/cnpg-controller-manager", h.Image, "ghcr.io/cloudnative-pg/cloudnative-pg:1.30.0")
	staysAtRest(w)
}

func TestIstioByItsRecipe(t *testing.T) {
	const validators = "admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
	places := map[string]string{"base": "manifests/charts/base", "istiod": "manifests/charts/istio-control/istio-discovery"}
	w := newMirror(t, "istio", "", places).install("1.27.9", "1.28.10")
	w.Create(h.Deployment("plain", "web:1"), `{apiVersion: apps/v1, kind: Deployment, metadata: {name: meshed}, spec: {
  selector: {matchLabels: {app: meshed}},
  template: {
    metadata: {labels: {app: meshed}, annotations: {sidecar.istio.io/status: injected}},
    spec: {containers: [{name: web, image: "web:1"}, {name: istio-proxy, image: "docker.io/istio/proxyv2:1.27.9"}]}}}}`)
	w.Kubectl("rollout", "status", "deployments")
	w.Create(`{apiVersion: v1, kind: Pod, metadata: {name: stale, namespace: default, annotations: {sidecar.istio.io/status: injected}},
  spec: {containers: [{name: istio-proxy, image: "docker.io/istio/proxyv2:1.26.0"}]}}`)
	w.AwaitField(h.Pods, "default/stale", "status.phase", "Running")
	w.Apply(1, "sidecar from an older minor version")
	w.Kubectl("delete", "pod", "stale", "-n", "default")
	w.Mark()
	w.Apply(0)
	w.Took("istio", "install 1.27.9", "upgrade 1.28.10")
	w.Has(h.Deployments, "istio-system/istiod", h.Image, "docker.io/istio/pilot:1.28.10")
	w.WroteInOrder("patch deployments/istiod", "create pods/meshed-")
	if evicted := w.Wrote("create pods/"); evicted != 1 {
		t.Errorf("%d pods were evicted, and only one has a sidecar", evicted)
	}

	// This is what istiod does once it is ready.
	w.Kubectl("patch", "validatingwebhookconfiguration", "istio-validator-istio-system", "--type=json", "-p",
		`[{"op": "replace", "path": "/webhooks/0/failurePolicy", "value": "Fail"}]`)
	staysAtRest(w)
	w.Has(validators, "/istio-validator-istio-system", "webhooks.0.failurePolicy", "Fail")
}

func TestGatewayAPIByItsRecipe(t *testing.T) {
	w := newMirror(t, "gateway-api", "v", map[string]string{".": "config/crd/standard"}).install("0.6.2", "0.8.1", "1.0.0", "1.1.0", "1.2.1", "1.3.0")
	w.Apply(0)
	w.Took("gateway-api", "install 0.6.2", "upgrade 1.1.0", "upgrade 1.3.0")
	if added, _ := filepath.Glob(filepath.Join(w.Dir, "releases/gateway-api/[0-9]*")); len(added) != 3 {
		t.Errorf("the path needs three releases, and the catalog has %v", added)
	}
}
