package e2e

import (
	"fmt"
	"slices"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// pools writes releases in which each of the named Deployments has the version as its image.
func pools(w *h.World, rollout string, names []string, versions ...string) {
	for _, version := range versions {
		objects := []string{h.ConfigMap("only-"+version, "x")}
		for _, name := range names {
			objects = append(objects, h.Deployment(name, "pool:"+version))
		}
		w.Release("shop/"+version, "components: [{name: pools, rollout: {select: {kind: Deployment}, "+rollout+"}}]", objects...)
	}
}

func unitsAre(w *h.World, want ...string) {
	w.T.Helper()
	var got []string
	for _, unit := range w.Status("shop").Units {
		got = append(got, fmt.Sprint(unit.Name, " ", unit.State, " ", unit.Version))
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("the units are %q, want %q", got, want)
	}
}

func TestUnitsAreDeferredAndHeld(t *testing.T) {
	w := world(t)
	pools(w, "concurrency: 2", []string{"z", "a", "m", "b", "c"}, "1.0.0", "2.0.0")
	installed(w)
	w.Want("shop: {version: 2.0.0, defer: [a]}")
	w.Patch(h.Deployments, "b", "metadata: {annotations: {hopwise.dev/hold: 'true'}}")
	w.Apply(3, "Waiting at 1.0.0", "a is deferred", "kubectl annotate deployment.apps b hopwise.dev/hold- -n $NS")
	unitsAre(w, "z Done 2.0.0", "a Deferred 1.0.0", "m Done 2.0.0", "b Held 1.0.0", "c Pending 1.0.0")
	if w.Wrote("patch deployments") != 2 || w.Wrote("delete") > 0 {
		t.Fatalf("it wrote %q", w.Writes())
	}

	w.Want("shop: {version: 2.0.0}")
	w.ShowFiles()
	w.Patch(h.Deployments, "b", "metadata: {annotations: {hopwise.dev/hold: null}}")
	w.Apply(0)
	w.WroteInOrder("patch configmaps/only-2.0.0", "patch deployments/z", "patch deployments/m", "patch deployments/a", "patch deployments/b", "patch deployments/c", "delete")
}

func TestEachUnitThatAwaitsApprovalHasItsRemedy(t *testing.T) {
	w := world(t)
	pools(w, "concurrency: 2, afterEach: [{name: confirm, approval: Go on.}]", []string{"a", "b"}, "1.0.0", "2.0.0")
	installed(w)
	w.Apply(3)
	status := w.Status("shop")
	for _, unit := range []string{"a", "b"} {
		if command := []string{"hopwise", "approve", "shop", "2.0.0/confirm/" + unit}; !status.Offers(command) {
			t.Errorf("no remedy is %q: %+v", command, status.Remedies)
		}
	}
}

func TestFailedUnitStopsTheRestUntilItIsFixed(t *testing.T) {
	w := world(t)
	pools(w, "order: name, afterEach: [{name: verify, approval: 'Check {{ .Unit.metadata.name }}.'}]", []string{"b", "a"}, "1.0.0", "2.0.0")
	w.Edit("releases/shop/2.0.0/objects.yaml", "pool:2.0.0", "never-starts")
	w.Edit("releases/shop/2.0.0/release.yaml", "name: pools", "name: pools, timeout: 2s")
	installed(w)
	w.Apply(1, "Failed at 1.0.0", "a: timed out", "Deployment $NS/a")
	w.Has(h.Deployments, "b", h.Image, "pool:1.0.0")

	w.Edit("releases/shop/2.0.0/objects.yaml", "never-starts", "pool:2.0.0")
	w.Edit("releases/shop/2.0.0/release.yaml", "2s", "5m")
	w.Apply(3, "Check a.", "hopwise approve shop 2.0.0/verify/a")
	w.Has(h.Deployments, "b", h.Image, "pool:1.0.0")
	w.Want("shop: {version: 2.0.0, approved: [2.0.0/verify/a, 2.0.0/verify/b]}")
	w.Apply(0)
}

func TestUnitsLagAndCatchUp(t *testing.T) {
	w := world(t)
	w.Write("releases/shop/product.yaml", "namespace: $NS\neveryMinor: true")
	pools(w, "maxLag: 2", []string{"a", "b"}, "1.0.0", "1.1.0", "1.2.0", "1.3.0")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)

	w.Mark()
	w.Want("shop: {version: 1.3.0, defer: [b]}")
	w.Apply(3, "Waiting at 1.2.0", "the hop to 1.3.0 would leave units too far behind", "b is deferred")
	unitsAre(w, "a Done 1.2.0", "b Deferred 1.0.0")
	w.Get(h.ConfigMaps, "only-1.0.0")
	w.Gone(h.ConfigMaps, "only-1.1.0")
	if moved := w.Wrote("patch deployments"); moved != 1 {
		t.Fatalf("it wrote %q", w.Writes())
	}

	w.Want("shop: {version: 1.3.0, defer: [a]}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseWaiting, "1.3.0", "units are behind", "a is deferred")
	unitsAre(w, "a Deferred 1.2.0", "b Done 1.3.0")
	w.Gone(h.ConfigMaps, "only-1.0.0")
	w.Delete(h.Deployments, "a")
	w.AwaitField(h.Deployments, "a", h.Image, "pool:1.2.0")

	w.Want("shop: {version: 1.3.0}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "1.3.0")
	w.Has(h.Deployments, "a", h.Image, "pool:1.3.0")
	w.Gone(h.ConfigMaps, "only-1.2.0")
}

func TestPodsAreReplacedOneAtATime(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", daemonSet("node:1"))
	w.Release("shop/2.0.0", `components: [{name: app}]
actions:
  - name: replace
    after: app
    delete: {select: {kind: Pod, labels: app=node}}
    rollout:
      beforeEach:
        - {name: all-ready, wait: {until: "list('v1', 'Pod', '$NS').size() == 3"}}
      afterEach:
        - name: note
          patch: {select: {kind: ConfigMap, name: log}, merge: {data: {"{{ .Unit.spec.nodeName }}": done}}}`, daemonSet("node:2"))
	installed(w)
	w.Create(h.ConfigMap("log", "x"))
	w.Apply(0)
	w.WroteInOrder("patch daemonsets", "create pods/", "patch configmaps/log", "create pods/", "patch configmaps/log", "create pods/", "patch configmaps/log")
	w.Has(h.ConfigMaps, "log", "data", "map[node-1:done node-2:done node-3:done v:x]")
	for _, pod := range w.List(h.Pods) {
		if image := h.Field(&pod, "spec.containers.0.image"); image != "node:2" {
			t.Errorf("%s runs %s", pod.GetName(), image)
		}
	}
}

func TestFixToAFailedCatchUpIsAppliedWhole(t *testing.T) {
	w := world(t)
	pools(w, "maxLag: 1", []string{"a"}, "1.0.0", "1.1.0")
	w.Edit("releases/shop/1.1.0/objects.yaml", "pool:1.1.0", "never-starts")
	w.Edit("releases/shop/1.1.0/release.yaml", "name: pools", "name: pools, timeout: 2s")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 1.1.0, defer: [a]}")
	w.Apply(3, "Waiting at 1.1.0")
	w.Want("shop: {version: 1.1.0}")
	w.Apply(1, "catch-up at 1.1.0")

	pools(w, "maxLag: 1", []string{"a"}, "1.1.0")
	w.Edit("releases/shop/1.1.0/objects.yaml", "only-1.1.0", "renamed")
	w.Apply(0)
	w.Get(h.ConfigMaps, "renamed")
	w.Gone(h.ConfigMaps, "only-1.0.0", "only-1.1.0")
}

func TestUnitThatAFixChangesRunsItsJobsAgain(t *testing.T) {
	w := world(t)
	pools(w, "afterEach: [{name: verify, job: verify.yaml}]", []string{"a", "b"}, "1.0.0", "2.0.0")
	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.Write("releases/shop/"+version+"/verify.yaml", h.Job("verify", "x"))
	}
	installed(w)
	w.Want("shop: {version: 2.0.0, hold: [b]}")
	w.Apply(3)
	jobCount(w, 1)
	w.Edit("releases/shop/2.0.0/objects.yaml", "pool:2.0.0", "pool:fixed")
	w.Apply(3)
	jobCount(w, 2)
}

func TestUnitsOfOneNameAreToldApart(t *testing.T) {
	w := world(t)
	for _, v := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+v, "components: [{name: app, rollout: {}}]", h.ConfigMap("web", v), h.Deployment("web", v), h.ConfigMap("last", v))
	}
	installed(w)
	w.Want("shop: {version: 2.0.0, defer: [Deployment/web], hold: [$NS/last, lsat]}")
	w.Apply(3, "holds or defers lsat, but there is no such unit")
	unitsAre(w, "ConfigMap/web Done 2.0.0", "Deployment/web Deferred 1.0.0", "last Held 1.0.0")
}

func TestFailedCatchUpDoesNotOpenTheNextHop(t *testing.T) {
	w := world(t)
	pools(w, "maxLag: 1", []string{"a", "b"}, "1.0.0", "1.1.0", "1.2.0")
	w.Edit("releases/shop/1.1.0/objects.yaml", "pool:1.1.0", "never-starts")
	w.Edit("releases/shop/1.1.0/release.yaml", "name: pools", "name: pools, timeout: 2s")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 1.1.0, defer: [a, b]}")
	w.Apply(3, "Waiting at 1.1.0")
	w.Want("shop: {version: 1.2.0, defer: [b]}")
	w.Apply(1, "catch-up at 1.1.0", "units at 1.0.0 too far behind")
	w.Gone(h.ConfigMaps, "only-1.2.0")
}

func TestUnitsThatLagCatchUpInAFreezeByApproval(t *testing.T) {
	w := world(t)
	pools(w, "maxLag: 1", []string{"a", "b"}, "1.0.0", "1.1.0")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 1.1.0, defer: [b]}")
	w.Apply(3, "Waiting at 1.1.0")
	w.Write("clusters/test.yaml", "freezes: [{from: 2020-01-01, until: 2999-01-01}]\nproducts: {shop: {version: 1.1.0}}")
	w.Apply(3, "hopwise approve shop 1.1.0/outside-window")
	w.Run("approve", "shop", "1.1.0/outside-window").Want(0)
	w.Apply(0, "Ready at 1.1.0")
}
