package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// withTenants has a release with a ConfigMap for each tenant, of which there are as many as the value n says.
func withTenants(w *h.World) {
	w.Release("shop/1.0.0", "", h.ConfigMap("main", "1"))
	w.Write("releases/shop/1.0.0/tenants.yaml.tmpl", `{{ range until (.Values.n | default 0 | int) }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "tenant-{{ . }}"}}
{{ end }}`)
}

func TestAnApprovalByCommandIsForWhatWasShown(t *testing.T) {
	w := world(t)
	withTenants(w)
	want := func(values string) { w.Want("shop: {version: 1.0.0, values: {" + values + "}}") }
	want("'n': 20")
	w.Apply(0)
	w.Run("approve", "shop", "1.0.0/prune").Want(1, "is for one change")

	want("'n': 9")
	w.Apply(3, "11 of the product's 21", "ConfigMap $NS/tenant-19")
	w.EndStandIn()
	w.Run("approve", "shop", "1.0.0/prune").Want(0)
	want("'n': 20")
	w.Apply(0)
	want("'n': 9")
	w.Apply(3, "hopwise approve shop 1.0.0/prune")

	// Git has moved on, and the status still shows the earlier change.
	w.EndStandIn()
	want("typo: 9")
	w.Run("approve", "shop").Want(0)
	w.Apply(3, "20 of the product's 21")
	if w.Wrote("delete") > 0 {
		t.Fatalf("it wrote %q", w.Writes())
	}
	w.Patch(h.Installations, w.State+"/shop", "spec: {approved: [1.0.0/prune]}")
	w.Apply(0)
	w.Gone(h.ConfigMaps, "tenant-0")
}

func TestAnApprovalThatStaysInGitIsSpent(t *testing.T) {
	w := world(t)
	withTenants(w)
	want := func(n int, approved string) {
		w.Want(fmt.Sprintf("shop: {version: 1.0.0, values: {'n': %d}, approved: [%s]}", n, approved))
	}
	want(30, "")
	w.Apply(0)
	want(12, "1.0.0/prune")
	w.Apply(0)
	w.Commit()
	want(0, "1.0.0/prune")
	w.Run("render", "--base", "HEAD").Want(0, "waits for approval (1.0.0/prune@2)")
	w.Apply(3, "add 1.0.0/prune@2 to approved")
	w.Get(h.ConfigMaps, "tenant-0")
	want(0, "1.0.0/prune, 1.0.0/prune@2")
	w.Run("lint").Want(0, "0 warnings")
	w.Apply(0)
	w.Gone(h.ConfigMaps, "tenant-0")
}

func TestOneApprovalInAStreamServesClustersThatComeLate(t *testing.T) {
	w := world(t)
	withTenants(w)
	w.Copy(filepath.Join(w.Dir, "releases/shop/1.0.0"), "releases/shop/2.0.0")
	for _, cluster := range []string{"early", "late", "later", "latest"} {
		w.Write("clusters/"+cluster+".yaml", "{extends: [../streams/all.yaml], products: {shop: {namespace: $NS-"+cluster+"}}}")
	}
	commit := func(entry string) {
		w.Write("streams/all.yaml", "products: {shop: {"+entry+"}}")
		w.Commit()
	}
	apply := func(cluster string, args ...string) h.Result {
		return w.Run(append([]string{"apply", "--cluster", cluster, "--state-namespace", "$NS-state-" + cluster}, args...)...)
	}
	commit("version: 1.0.0, values: {'n': 30}")
	for _, cluster := range []string{"early", "late", "later", "latest"} {
		apply(cluster).Want(0)
	}
	const approved = ", approved: [1.0.0/prune]"
	commit("version: 1.0.0, values: {'n': 12}" + approved)
	apply("early").Want(0)
	for other := range 5 {
		commit(fmt.Sprintf("version: 1.0.0, values: {'n': 12, other: %d}", other) + approved)
	}
	apply("late", "--ref", "HEAD").Want(0)
	commit("version: 2.0.0, values: {'n': 12}" + approved)
	apply("later").Want(0, "Ready at 2.0.0")

	// This cluster first sees the approval together with a typo.
	commit("version: 1.0.0, values: {typo: 12}" + approved)
	apply("latest").Want(3, "30 of the product's 31")
}

func TestARevertNeedsOneApproval(t *testing.T) {
	w := world(t)
	for _, v := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+v, "")
		w.Write("releases/shop/"+v+"/Chart.yaml", "{apiVersion: v2, name: shop, version: "+v+"}")
		w.Write("releases/shop/"+v+"/templates/a.yaml", h.ConfigMap("c", v))
	}
	w.Write("releases/shop/2.0.0/templates/hook.yaml", h.With(h.Job("convert", "convert"), "annotations: {helm.sh/hook: pre-upgrade}"))
	w.Write("backup.yaml", h.ConfigMap("backup", ""))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 2.0.0, actions: [{name: backup, when: [irreversible], create: {file: ../backup.yaml}}]}")
	w.Apply(0)
	w.WroteInOrder("create configmaps/backup", "patch jobs/convert")

	w.Mark()
	w.Remove("releases/shop/2.0.0")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(3, "Job $NS/convert (2.0.0)", "hopwise approve shop 1.0.0/downgrade")
	w.WroteNothing()
	w.Want("shop: {version: 1.0.0, approved: [1.0.0/downgrade]}")
	w.Apply(0, "Ready at 1.0.0")
	w.Has(h.ConfigMaps, "c", "data.v", "1.0.0")
}

func TestNoApprovalLeadsBackPastAMigrationWhoseFolderIsGone(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("c", "1"))
	w.Release("shop/2.0.0", "actions: [{name: migrate, job: job.yaml}]", h.ConfigMap("c", "2"))
	w.Write("releases/shop/2.0.0/job.yaml", h.Job("migrate", "migrate"))
	w.Release("shop/3.0.0", "", h.ConfigMap("c", "3"))
	installed(w)
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0)
	w.Mark()
	w.Remove("releases/shop/2.0.0")
	w.Remove("releases/shop/3.0.0")
	w.Want("shop: {version: 1.0.0, approved: [1.0.0/downgrade]}")
	w.Apply(1, "Blocked at 3.0.0", "the action migrate has run at 2.0.0")
	w.WroteNothing()
	w.Write("releases/shop/product.yaml", "{namespace: $NS, defaults: {downgradeTo: '*'}}")
	w.Apply(0, "Ready at 1.0.0")
}

func TestABackupIsFresh(t *testing.T) {
	for name, backup := range map[string]string{"create": "create: {file: ../backup.yaml}", "job": "job: ../backup.yaml"} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			backups := func(want int) {
				t.Helper()
				if got := len(strings.Fields(w.Kubectl("get", "jobs", "-l", "backup", "-o", "name"))); got != want {
					t.Fatalf("there are %d backups, want %d", got, want)
				}
			}
			const rules = "components: [{name: web, timeout: %s}]\nactions: [{name: confirm, approval: Go on.}, {name: migrate, after: web, job: job.yaml}]"
			w.Release("shop/1.0.0", "", h.Deployment("web", "web"))
			w.Release("shop/2.0.0", fmt.Sprintf(rules, "1s"), h.Deployment("web", "fails"))
			w.Write("releases/shop/2.0.0/job.yaml", h.Job("migrate", "migrate"))
			w.Write("backup.yaml", h.With(h.Job("backup", "backup"), "labels: {backup: 'yes'}"))
			installed(w)
			w.Want("shop: {version: 2.0.0, actions: [{name: backup, when: [irreversible], " + backup + "}]}")
			w.Apply(3, "2.0.0/confirm")
			backups(0)
			w.Run("approve", "shop").Want(0)
			w.Apply(1, "component web", "revert the commit")
			backups(1)
			w.Release("shop/2.0.0", fmt.Sprintf(rules, "5m"), h.Deployment("web", "web:2"))
			w.Apply(0, "Ready at 2.0.0")
			backups(2)
		})
	}
}

func TestARevertWaitsForTheJobOfABackup(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("c", "1"))
	w.Release("shop/2.0.0", "actions: [{name: migrate, job: job.yaml}]", h.ConfigMap("c", "2"))
	w.Write("releases/shop/2.0.0/job.yaml", h.Job("migrate", "migrate"))
	w.Write("backup.yaml", h.Job("backup", "runs-forever"))
	installed(w)
	const guard = ", actions: [{name: backup, when: [irreversible], timeout: 1s, create: {file: ../backup.yaml}}]}"
	w.Want("shop: {version: 2.0.0" + guard)
	w.Apply(1, "action backup")
	w.Want("shop: {version: 1.0.0" + guard)
	w.Apply(3, "is still running, and the rollback to 1.0.0 waits for its end")
	w.Kubectl("delete", "jobs", "--all", "--cascade=foreground")
	w.Apply(0, "Ready at 1.0.0")
}

func TestAnApprovalInGitServesTheHopAfterAnAdoption(t *testing.T) {
	w := world(t)
	withTenants(w)
	w.Release("shop/2.0.0", "", h.ConfigMap("main", "1"))
	w.Want("shop: {version: 1.0.0, values: {'n': 12}}")
	w.Apply(0)
	w.EndStandIn()
	w.Delete(h.Installations, w.State+"/shop")
	w.Want("shop: {adopt: 1.0.0, version: 2.0.0, values: {'n': 12}, approved: [2.0.0/prune, 2.0.0/values]}")
	w.Apply(0, "Ready at 2.0.0")
}

func TestTheApprovalOfAnUninstallEndsWithItsRevert(t *testing.T) {
	w := withDatabase(t)
	want := func(entry string) {
		w.Write("clusters/test.yaml", "freezes: [{from: 2020-01-01, until: 2999-01-01}]\nproducts: {shop: {approved: [1.0.0/data], "+entry+"}}")
	}
	want("absent: true")
	w.Apply(3, "frozen")
	w.Release("shop/2.0.0", "", h.Widget("v1", "db", "{}"), h.ConfigMap("c", "2"))
	want("version: 2.0.0")
	w.Apply(3, "2.0.0/outside-window")
	want("absent: true")
	w.Apply(3, "add 1.0.0/data@2")
}

func TestAReleaseMayGiveAnApprovalOneOfHopwisesNames(t *testing.T) {
	w := withDatabase(t)
	w.Release("shop/2.0.0", "actions: [{name: downgrade, approval: Read this.}, {name: data, approval: And this.}, {name: last, approval: Go.}]",
		h.Widget("v1", "db", "{}"))
	w.Want("shop: {version: 2.0.0}")
	for _, text := range []string{"Read this.", "And this."} {
		w.Apply(3, text)
		w.Run("approve", "shop").Want(0)
	}
	w.Apply(3, "Go.")
	w.Edit("releases/shop/2.0.0/objects.yaml", "name: db", "name: other")
	w.Apply(3, "leave behind the data of PersistentVolumeClaim $NS/db-1")
}

func TestAClusterThatComesLateTakesNoMoreFromAnApprovalThanItsCommitAsked(t *testing.T) {
	const approved = "shop: {approved: [%s/data], "
	for name, commits := range map[string][]string{
		"it was reverted meanwhile": {"1.0.0", "absent: true}", "version: 1.0.0}", "absent: true}"},
		"a rule now deletes":        {"2.0.0", "version: 2.0.0}", "version: 2.0.0, rules: [{select: {kind: Widget}, prune: always}]}"},
	} {
		t.Run(name, func(t *testing.T) {
			w := withDatabase(t)
			w.EndStandIn()
			w.Release("shop/2.0.0", "", h.Widget("v1", "other", "{}"))
			w.Commit()
			for _, entry := range commits[1:] {
				w.Want(fmt.Sprintf(approved, commits[0]) + entry)
				w.Commit()
			}
			w.Apply(3, "it would delete the data of PersistentVolumeClaim $NS/db-1")
		})
	}
}
