package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// These tests have one agent throughout, as they are about what it may remember from one pass to the next.

func TestFixThatWaitsForAnotherProductIsTakenOnceThatHasMoved(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
	w.Release("shop/2.0.0", brief, h.Deployment("web", "never-starts"))
	w.Release("shop/2.0.1", "requires: {products: {db: '>=2.0.0'}}", h.Deployment("web", "web:2.0.1"))
	w.Release("db/1.0.0", "", h.ConfigMap("db", "1"))
	w.Release("db/2.0.0", "actions: [{name: confirm, approval: Look.}]", h.ConfigMap("db", "2"))
	w.Want("shop: {version: 1.0.0}", "db: {version: 1.0.0}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.AwaitStatus("db", api.PhaseReady, "1.0.0")
	w.Want("shop: {version: 2.0.0}", "db: {version: 1.0.0}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0")

	w.Want("shop: {version: 2.0.1}", "db: {version: 2.0.0}")
	w.Commit()
	w.AwaitStatus("db", api.PhaseWaiting, "1.0.0", "needs approval")
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0", "waiting for another product")
	w.Run("approve", "db").Want(0)
	w.AwaitStatus("shop", api.PhaseReady, "2.0.1")
}

func TestHotfixApprovalTakesEffectInMidHop(t *testing.T) {
	w := world(t)
	for _, v := range []string{"1.0.0", "2.0.0"} {
		w.Write("releases/shop/"+v+"/a.yaml.tmpl", h.ConfigMap("a", v+" {{ .Values.x }}"))
	}
	w.Release("shop/2.0.0", "components: [{name: web}]\nactions: [{name: confirm, after: web, approval: Look.}]")
	w.Want("shop: {version: 1.0.0, values: {x: old}}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Want("shop: {version: 2.0.0, values: {x: old}}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "needs approval")

	w.Write("clusters/test.yaml", "products: {shop: {version: 2.0.0, values: {x: hotfix}}}\nfreezes: [{from: 2020-01-01, until: 2099-01-01}]")
	w.Commit()
	w.Eventually(func() error {
		if warnings := fmt.Sprint(w.Status("shop").Warnings); !strings.Contains(warnings, "hopwise approve shop 2.0.0/outside-window") {
			return fmt.Errorf("the warnings are %s", warnings)
		}
		return nil
	})
	w.Has(h.ConfigMaps, "a", "data.v", "2.0.0 old")
	if said := w.Run("approve", "shop", "2.0.0/outside-window").Want(0); strings.Contains(said.Out+said.Err, "typo") {
		t.Errorf("the command that the status gave is called a typo: %s%s", said.Out, said.Err)
	}
	w.AwaitField(h.ConfigMaps, "a", "data.v", "2.0.0 hotfix")
}

func TestWatchOfValuesFollowsTheAccount(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "")
	w.Write("releases/shop/1.0.0/a.yaml.tmpl", h.ConfigMap("a", "{{ .Values.x }}"))
	settings := "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {values.yaml: 'x: %s'}}"
	w.Create(fmt.Sprintf(settings, "one"))
	w.Kubectl("create", "serviceaccount", "weak")
	w.Kubectl("create", "serviceaccount", "good")
	w.Kubectl("create", "clusterrolebinding", "$NS-good", "--clusterrole=cluster-admin", "--serviceaccount=$NS:good")
	const entry = "shop: {version: 1.0.0, valuesFrom: [{configMap: settings}], serviceAccount: $NS/%s}"
	w.Want(fmt.Sprintf(entry, "weak"))
	w.Agent()
	w.AwaitStatus("shop", api.PhaseBlocked, "")
	w.Want(fmt.Sprintf(entry, "good"))
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	for _, value := range []string{"two", "three"} {
		w.Create(fmt.Sprintf(settings, value))
		w.AwaitField(h.ConfigMaps, "a", "data.v", value)
	}
}

func TestEmptiedClusterFileLeavesTheLastOneStanding(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Want("shop: {version: 1.0.0}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Write("clusters/test.yaml", "")
	w.Commit()
	s := w.AwaitStatus("shop", api.PhaseBlocked, "1.0.0", "the file is empty")
	if ready := meta.FindStatusCondition(s.Conditions, "Ready"); ready.Reason != "ClusterFileUnusable" {
		t.Errorf("the condition is %+v", ready)
	}
	w.Delete(h.ConfigMaps, "a")
	w.AwaitField(h.ConfigMaps, "a", "data.v", "1")

	w.Want()
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0", "left running")
}

func TestPrintedCommandRunsNothingThatANameHolds(t *testing.T) {
	w := world(t)
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'ops team;touch ran;true'}}"
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "", role)
	installed(w)
	w.Create(role)
	command := regexp.MustCompile(`kubectl label.*`).FindString(w.Run("apply").Want(1).Out)
	w.Exec("sh", "-c", strings.Replace(command, "kubectl", w.Sandbox.Bin("kubectl"), 1)).Want(0)
	if _, err := os.Stat(filepath.Join(w.Dir, "ran")); err == nil {
		t.Errorf("this ran a part of the name: %s", command)
	}
	w.Apply(0, "Ready at 2.0.0")
}

func TestUncommittedApprovalInAStreamHasNoAuthor(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "actions: [{name: confirm, approval: Look.}]", h.ConfigMap("a", "2"))
	w.Write("clusters/test.yaml", "extends: ../streams/stable.yaml")
	w.Write("streams/stable.yaml", "products: {shop: {version: 1.0.0}}")
	head := w.Commit()
	w.Run("apply").Want(0)
	w.Write("streams/stable.yaml", "products: {shop: {version: 2.0.0, approved: [2.0.0/confirm]}}")
	w.Run("apply").Want(0, "Ready at 2.0.0")
	if s := w.Status("shop"); s.Commit != head+"-dirty" || len(s.Audit) != 1 || s.Audit[0].By != "" {
		t.Errorf("the commit is %s, and the audit trail %+v", s.Commit, s.Audit)
	}
}

func TestChangeThatWaitedInMidHopLooksUpAgain(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "components: [{name: app, path: chart}]\n"+
		"actions: [{name: first, before: app, approval: Look.}, {name: last, after: app, approval: Look.}]")
	w.Write("releases/shop/2.0.0/chart/Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")
	w.Write("releases/shop/2.0.0/chart/templates/a.yaml", h.ConfigMap("a", "{{ .Values.x }}")+"\n---\n"+
		h.ConfigMap("login", "{{ dig `data` `v` (randAlpha 20) (lookup `v1` `ConfigMap` .Release.Namespace `login`) }}"))
	w.Want("shop: {version: 1.0.0}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Want("shop: {version: 2.0.0, values: {x: old}}")
	w.Commit()
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "action first")

	// The new values are rendered while the password does not exist yet, and wait for the end of the freeze.
	w.Write("clusters/test.yaml", "products: {shop: {version: 2.0.0, values: {x: new}}}\nfreezes: [{from: 2020-01-01, until: 2099-01-01}]")
	w.Commit()
	w.Eventually(func() error {
		if warnings := fmt.Sprint(w.Status("shop").Warnings); !strings.Contains(warnings, "outside-window") {
			return fmt.Errorf("the warnings are %s", warnings)
		}
		return nil
	})
	w.Run("approve", "shop", "2.0.0/first").Want(0)
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "action last")
	password := h.Field(w.Get(h.ConfigMaps, "login"), "data.v")

	w.Run("approve", "shop", "2.0.0/outside-window").Want(0)
	w.AwaitField(h.ConfigMaps, "a", "data.v", "new")
	w.Has(h.ConfigMaps, "login", "data.v", password)
}

func TestUninstalledProductIsNotReady(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 1.0.0, absent: true}")
	w.Apply(0, "shop: Uninstalled")
	w.Want()
	w.Apply(0, "shop: Uninstalled")
}
