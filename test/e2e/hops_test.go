package e2e

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// shop writes four releases, of which 2.0.0 cannot be skipped. Each has an object of its own.
func shop(w *h.World) {
	for version, rules := range map[string]string{"1.0.0": "", "1.5.0": "", "2.0.0": "", "3.0.0": "upgradeFrom: '>=2'"} {
		w.Release("shop/"+version, rules, h.Deployment("web", "web:"+version), h.ConfigMap("settings", "same"), h.ConfigMap("only-"+version, "x"))
	}
	w.Want("shop: {version: 1.0.0}")
}

func TestAgentTakesTheRequiredHops(t *testing.T) {
	w := world(t)
	shop(w)
	agent := w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	web := w.Get(h.Deployments, "web").GetUID()
	settings := w.Get(h.ConfigMaps, "settings").GetUID()

	w.Mark()
	w.Want("shop: {version: 3.0.0}")
	commit := w.Commit()
	status := w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	w.WroteInOrder(
		"patch configmaps/only-2.0.0", "patch deployments/web", "delete configmaps/only-1.0.0",
		"patch configmaps/only-3.0.0", "patch deployments/web", "delete configmaps/only-2.0.0")
	if writes := w.Writes(); len(writes) != 6 {
		t.Errorf("more was written: %q", writes)
	}
	if w.Get(h.Deployments, "web").GetUID() != web || w.Get(h.ConfigMaps, "settings").GetUID() != settings {
		t.Error("an object was recreated")
	}
	if status.Commit != commit || status.Target != "3.0.0" {
		t.Errorf("the status has the commit %s and the target %s", status.Commit, status.Target)
	}
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	w.Kubectl("wait", "-n", w.State, "--for=condition=Ready", "installation/shop")

	agent.Signal(syscall.SIGTERM).Want(0)
	w.Has("coordination.k8s.io/v1/leases", w.State+"/hopwise", "spec.holderIdentity", "")
}

func TestUnhealthyHopStopsUntilItIsFixed(t *testing.T) {
	w := world(t)
	shop(w)
	w.Release("shop/2.0.0", "components: [{name: app, timeout: 4s}]", h.Deployment("web", "never-starts"), h.ConfigMap("only-2.0.0", "x"))
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")

	w.Mark()
	w.Want("shop: {version: 3.0.0}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0", "timed out after 4s", "Deployment $NS/web", "ImagePullBackOff", "commit a fix")
	if w.Wrote("delete") > 0 || w.Wrote("patch configmaps/only-3.0.0") > 0 {
		t.Fatalf("it went on: %q", w.Writes())
	}

	w.Release("shop/2.0.0", "", h.Deployment("web", "web:2.0.0"), h.ConfigMap("only-2.0.0", "x"))
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	w.Gone(h.ConfigMaps, "only-1.0.0", "only-2.0.0")
}

func TestSecondApplyWritesOnlyTheLease(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0, "shop: Ready at 1.0.0")
	w.Mark()
	w.Apply(0)
	requests := w.Requests()
	for _, r := range requests {
		if r.IsWrite() && r.Resource != "leases" {
			t.Errorf("it wrote: %s %s", r.Verb, r.URI)
		}
	}
	if len(requests) >= 40 {
		t.Errorf("it made %d requests", len(requests))
	}
}

func TestComponentsGoInOrderEachHealthyFirst(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "components: [{name: db, path: db.yaml, timeout: 2s}, {name: web, path: web.yaml}]")
	w.Write("releases/shop/1.0.0/db.yaml", h.Deployment("db", "never-starts"))
	w.Write("releases/shop/1.0.0/web.yaml", h.Deployment("web", "web")+"\n---\n"+h.ConfigMap("settings", "x"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Failed", "component db")
	w.Gone(h.Deployments, "web")

	w.Edit("releases/shop/1.0.0/db.yaml", "never-starts", "db")
	w.Edit("releases/shop/1.0.0/release.yaml", "2s", "5m")
	w.Apply(0)
	w.WroteInOrder("patch deployments/db", "patch deployments/db", "patch configmaps/settings", "patch deployments/web")
}

func TestValuesChangeAtTheSameVersion(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "values: {size: small}", h.ConfigMap("fixed", "x"))
	w.Write("releases/shop/1.0.0/size.yaml.tmpl", h.ConfigMap("size", "{{ .Values.size }}"))
	w.Want("shop: {version: 1.0.0}", "second: {product: shop, version: 1.0.0, namespace: $NS-b}")
	w.Apply(0)
	w.Mark()
	w.Want("shop: {version: 1.0.0, values: {size: large}}", "second: {product: shop, version: 1.0.0, namespace: $NS-b}")
	w.Apply(0)
	w.Has(h.ConfigMaps, "size", "data.v", "large")
	w.Has(h.ConfigMaps, "$NS-b/size", "data.v", "small")
	w.Took("shop", "install 1.0.0", "change 1.0.0")
	if writes := w.Writes(); len(writes) != 1 {
		t.Errorf("it wrote %q", writes)
	}
}

func TestInstalledReleaseMayLeaveTheCatalog(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0)
	w.Remove("releases/shop/1.0.0")
	w.Delete(h.ConfigMaps, "only-1.0.0")
	w.Apply(0, "repaired ConfigMap $NS/only-1.0.0", "no longer has 1.0.0")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0)
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
	w.Gone(h.ConfigMaps, "only-1.0.0")
}

func TestLostRecordIsNoFirstInstall(t *testing.T) {
	w := world(t)
	shop(w)
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Mark()
	w.Delete(h.Installations, w.State+"/shop")
	w.Want("shop: {version: 3.0.0}")
	w.AwaitStatus("shop", api.PhaseBlocked, "", "adopt")
	commit := w.Commit()
	w.AwaitField(h.Installations, w.State+"/shop", "status.commit", commit)
	w.AwaitStatus("shop", api.PhaseBlocked, "", "adopt")
	w.WroteNothing()

	w.Want("shop: {version: 3.0.0, adopt: 1.0.0}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	w.Took("shop", "adopt 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")

	w.Mark()
	w.Delete(h.Namespaces, "/"+w.State)
	w.AwaitStatus("shop", api.PhaseBlocked, "", "adopt says 1.0.0", `runs "web:3.0.0"`)
	w.WroteNothing()
}

func TestLostRecordIsNoticedWhenEveryObjectIsRenamed(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("old", "x"))
	w.Release("shop/2.0.0", "", h.Deployment("new", "web"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Delete(h.Installations, w.State+"/shop")
	w.Want("shop: {version: 2.0.0}")
	w.Apply(1, "ConfigMap $NS/old", "adopt")
}

func TestInterruptReleasesTheLeaseAndResumes(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Deployment("web", "never-starts"))
	w.Want("shop: {version: 1.0.0}")
	first := w.Start("hopwise", "apply")
	first.Await("ImagePullBackOff")
	w.Run("status").Want(0, "Upgrading")
	if output := first.Signal(os.Interrupt).Want(130, "interrupted").Err; strings.Contains(output, "\x1b") {
		t.Errorf("a pipe got escapes: %q", output)
	}
	w.Has("coordination.k8s.io/v1/leases", w.State+"/hopwise", "spec.holderIdentity", "")
	w.Release("shop/1.0.0", "", h.Deployment("web", "web"))
	w.Apply(0)
	w.Took("shop", "install 1.0.0")
}

func TestApplyNamesTheLeaseHolder(t *testing.T) {
	w := world(t)
	shop(w)
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Want("shop: {version: 3.0.0}")
	w.Mark()
	w.Apply(1, "is held by agent@")
	w.WroteNothing()
}

func TestKilledWritersLeaseRunsOut(t *testing.T) {
	w := world(t)
	shop(w)
	agent := w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	agent.Kill()
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0, "waiting for the lease", "Ready at 3.0.0")
}

func TestBrokenFileBlocksOnlyItsProduct(t *testing.T) {
	w := world(t)
	shop(w)
	w.Release("cache/1.0.0", "", h.ConfigMap("cache", "1"), h.ConfigMap("moving", "x"))
	w.Release("cache/2.0.0", "", h.ConfigMap("cache", "2"))
	w.Want("shop: {version: 1.0.0}", "cache: {version: 1.0.0}")
	w.Apply(0)

	w.Mark()
	w.Write("releases/shop/1.0.0/objects.yaml", "kind: [")
	w.Want("shop: {version: 1.0.0}", "cache: {version: 2.0.0}")
	w.Delete(h.ConfigMaps, "settings")
	w.Apply(1, "shop: Blocked at 1.0.0", "releases/shop/1.0.0/objects.yaml:1", "cache: Ready at 2.0.0", "the target of shop cannot be rendered")
	w.Get(h.ConfigMaps, "settings")
	if w.Wrote("delete") > 0 {
		t.Fatalf("it deleted: %q", w.Writes())
	}

	shop(w)
	w.Want("shop: {version: 1.0.0}", "cache: {version: 2.0.0}")
	w.Apply(0)
	w.Gone(h.ConfigMaps, "moving")
}

func TestDroppedProductIsLeftRunning(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0)
	w.Mark()
	w.Want()
	w.Apply(0, "left running", "absent: true")
	w.WroteNothing()
}

func TestNewerRecordIsLeftAlone(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0)
	w.Patch(h.Installations, w.State+"/shop", "status: {record: {format: 99}}", "status")
	before := w.Get(h.Installations, w.State+"/shop").GetResourceVersion()
	w.Mark()
	w.Want("shop: {version: 3.0.0}")
	w.Apply(1, "format 99", "newer Hopwise")
	w.WroteNothing()
	w.Has(h.Installations, w.State+"/shop", "metadata.resourceVersion", before)
}

func TestDamagedRecordIsRefused(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0)
	part := w.State + "/" + w.Status("shop").Record.Inventory[0]
	backup := w.Get(h.Secrets, part)
	w.Delete(h.Secrets, part)
	w.Mark()
	w.Want("shop: {version: 3.0.0}")
	w.Apply(1, "Blocked at 1.0.0", "the record is damaged", "adopt")
	agent := w.Agent()
	agent.Await("the record is damaged")
	w.WroteNothing()

	backup.SetResourceVersion("")
	_, err := w.Resource(h.Secrets, w.State).Create(t.Context(), backup, metav1.CreateOptions{})
	w.Must(err)
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
}

func TestLargeRecordIsSplit(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "")
	random := rand.NewChaCha8([32]byte{})
	for _, name := range []string{"a", "b", "c"} {
		noise := make([]byte, 500<<10)
		_, _ = random.Read(noise)
		w.Write("releases/shop/1.0.0/"+name+".yaml", h.ConfigMap(name, base64.StdEncoding.EncodeToString(noise)))
	}
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	if parts := w.Status("shop").Record.Installed; len(parts) < 2 {
		t.Fatalf("the release is in %q", parts)
	}
	w.Remove("releases/shop/1.0.0")
	w.Delete(h.ConfigMaps, "c")
	w.Apply(0, "repaired ConfigMap $NS/c")
}

func TestEachHopHasItsOwnValues(t *testing.T) {
	w := world(t)
	for version, rules := range map[string]string{"1.0.0": "", "2.0.0": "", "3.0.0": "upgradeFrom: '>=2'\nactions: [{name: confirm, approval: Go on.}]"} {
		w.Release("shop/"+version, "values: {port: 1}\n"+rules)
		w.Write("releases/shop/"+version+"/a.yaml.tmpl", h.ConfigMap("a", "{{ .Values.port }}"))
	}
	installed(w)
	w.Want("shop: {version: 3.0.0, values: {port: 443}, valuesFor: [{versions: '<3', values: {port: 80}}]}")
	w.Apply(3, "Waiting at 2.0.0")
	w.Has(h.ConfigMaps, "a", "data.v", "80")
	w.Kubectl("wait", "-n", w.State, "--for=condition=Reconciling", "installation/shop")
	w.Run("approve", "shop").Want(0)
	w.Apply(0)
	w.Has(h.ConfigMaps, "a", "data.v", "443")
}
