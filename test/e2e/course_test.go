package e2e

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

const migration = "actions: [{name: migrate, from: '<2', job: migrate.yaml}]\n"

// everyMigration runs on each upgrade to its release, whatever the start.
const everyMigration = "actions: [{name: migrate, job: migrate.yaml}]\n"

// broken installs 1.0.0, and writes a 2.0.0 that never gets healthy, with these rules.
func broken(w *h.World, rules string) {
	w.T.Helper()
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"), h.ConfigMap("old", "x"))
	image := "never-starts"
	if strings.Contains(rules, "migrate.yaml") {
		image = "fails" // One that cannot be pulled would stop the hop before the migration.
		w.Write("releases/shop/2.0.0/migrate.yaml", h.Job("migrate", "migrate"))
	}
	w.Release("shop/2.0.0", brief+rules, h.Deployment("web", image), h.ConfigMap("new", "x"))
	installed(w)
}

func TestNewTargetSkipsNoStop(t *testing.T) {
	w := world(t)
	broken(w, "")
	w.Release("shop/3.0.0", "upgradeFrom: '>=2'", h.Deployment("web", "web:3"))
	w.Apply(1, "Failed at 1.0.0")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(1, "Failed at 1.0.0, target 3.0.0", "to 2.0.0")
	w.Has(h.Deployments, "web", h.Image, "never-starts")
	w.Took("shop", "install 1.0.0")

	w.Release("shop/2.0.1", "", h.Deployment("web", "web:2.0.1"))
	w.Run("plan").Want(0, "1. 2.0.1", "2. 3.0.0")
	w.Apply(0)
	w.Took("shop", "install 1.0.0", "upgrade 2.0.1", "upgrade 3.0.0")
	w.Gone(h.ConfigMaps, "old", "new")
}

func TestReplacementMustHaveTheActionsThatBegan(t *testing.T) {
	for name, c := range map[string]struct {
		rules string
		jobs  int
	}{
		"from below 2":     {migration, 1},
		"from any version": {everyMigration, 2},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			broken(w, c.rules)
			w.Apply(1, "Failed at 1.0.0")
			w.Edit("releases/shop/2.0.0/release.yaml", "actions", "withdrawn: never starts\nactions")
			w.Apply(1, "Blocked at 1.0.0", "withdrawn: never starts", "that has the action migrate")

			w.Release("shop/2.0.1", c.rules, h.Deployment("web", "web:2.0.1"))
			w.Write("releases/shop/2.0.1/migrate.yaml", h.Job("migrate", "migrate:2.0.1"))
			w.Want("shop: {version: 2.0.1}")
			w.Apply(0)
			w.Took("shop", "install 1.0.0", "upgrade 2.0.1")
			jobCount(w, c.jobs)
		})
	}
}

func TestRevertedCommitGoesBack(t *testing.T) {
	w := world(t)
	broken(w, "")
	w.Apply(1)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0, "Ready at 1.0.0")
	w.Has(h.Deployments, "web", h.Image, "web:1")
	w.Gone(h.ConfigMaps, "new")
	w.Took("shop", "install 1.0.0", "rollback 1.0.0")
}

func TestNoWayBackAfterAMigration(t *testing.T) {
	w := world(t)
	broken(w, migration)
	w.Want("shop: {version: 2.0.0, onFailure: rollback}")
	w.Apply(1, "Failed at 1.0.0", "no rollback", "the action migrate has begun")
	w.Want("shop: {version: 1.0.0}")
	w.Mark()
	w.Apply(1, "Blocked at 1.0.0", "the action migrate has begun", "downgradeTo", "set the version to 2.0.0")
	w.WroteNothing()

	w.Edit("releases/shop/2.0.0/release.yaml", "actions", "downgradeTo: 1.x\nactions")
	w.Apply(0, "Ready at 1.0.0")
	w.Has(h.Deployments, "web", h.Image, "web:1")
}

func TestRollbackStaysFailedUntilRetryOrAFix(t *testing.T) {
	w := world(t)
	broken(w, "")
	w.Want("shop: {version: 2.0.0, onFailure: rollback}")
	w.Apply(1, "Failed at 1.0.0", "was rolled back", "timed out after 2s", "hopwise retry shop")
	w.Has(h.Deployments, "web", h.Image, "web:1")
	w.Gone(h.ConfigMaps, "new")
	w.Mark()
	w.Apply(1, "was rolled back")
	w.WroteNothing()

	w.Run("retry", "shop").Want(0)
	w.Agent()
	w.Eventually(func() error { return atLeast(w, "delete configmaps/new", 1) })
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0", "was rolled back")
	w.Release("shop/2.0.0", "", h.Deployment("web", "web:2"))
	w.Commit()
	w.AwaitStatus("shop", api.PhaseReady, "2.0.0")
}

func atLeast(w *h.World, write string, n int) error {
	if w.Wrote(write) < n {
		return fmt.Errorf("fewer than %d of %q in %q", n, write, w.Writes())
	}
	return nil
}

func TestDowngradeNeedsLeave(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "actions: [{name: never, approval: Not on the way down.}]", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "", h.ConfigMap("a", "2"), h.ConfigMap("b", "2"))
	w.Want("shop: {version: 2.0.0}")
	w.Apply(0)
	w.Mark()
	w.Want("shop: {version: 1.0.0}")
	w.Apply(3, "Waiting at 2.0.0", "hopwise approve shop 1.0.0/downgrade")
	w.Release("shop/2.0.0", "downgradeTo: none")
	w.Apply(1, "Blocked at 2.0.0", "downgradeTo: none")
	w.Release("shop/2.0.0", "")
	w.Want("shop: {version: 1.x}")
	w.Apply(0, "Ready at 2.0.0", "below the installed version")
	w.WroteNothing()

	w.Release("shop/2.0.0", "downgradeTo: 1.x")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0, "Ready at 1.0.0")
	w.Gone(h.ConfigMaps, "b")
}

func TestHopIsFinishedFromTheRecord(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Release("shop/2.0.0", "actions: [{name: confirm, approval: Go on.}]", h.ConfigMap("a", "2"))
	w.Release("shop/3.0.0", "", h.ConfigMap("a", "3"))
	installed(w)
	w.Apply(3)
	w.Remove("releases/shop/2.0.0")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(3, "2.0.0/confirm")
	w.Run("approve", "shop", "v2.0.0/confirm").Want(0)
	w.Apply(0)
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")
}

func TestBrokenValuesAreReverted(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", brief+"values: {image: web}")
	w.Write("releases/shop/1.0.0/web.yaml.tmpl", h.Deployment("web", "{{ .Values.image }}"))
	w.Edit("releases/shop/1.0.0/release.yaml", "2s", "10s")
	w.Want("shop: {version: 1.0.0}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	w.Want("shop: {version: 1.0.0, values: {image: never-starts}}")
	w.Commit()
	w.AwaitField(h.Deployments, "web", h.Image, "never-starts")
	w.Want("shop: {version: 1.0.0}")
	w.Commit()
	w.AwaitField(h.Deployments, "web", h.Image, "web")
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")
}

func TestActionThatAFixAddsIsFollowedByItsComponent(t *testing.T) {
	w := world(t)
	broken(w, "")
	w.Apply(1)
	w.Release("shop/2.0.0", "components: [{name: app}]\nactions: [{name: clear, delete: {select: {kind: ConfigMap, name: new}}}]", h.Deployment("web", "web:2"), h.ConfigMap("new", "x"))
	w.Apply(0)
	w.WroteInOrder("delete configmaps/new", "patch configmaps/new")
}

func TestUninstallThatIsCalledOff(t *testing.T) {
	const confirm = "{name: confirm, when: [uninstall], approval: Really.}"
	w := world(t)
	broken(w, migration)
	w.Write("releases/shop/1.0.0/release.yaml", "actions: ["+confirm+"]")
	w.Want("shop: {absent: true}")
	w.Apply(3)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0, "Ready at 1.0.0")
	w.WroteNothing()

	// It is no way around a migration that has run.
	w.Want("shop: {version: 2.0.0}")
	w.Apply(1, "Failed")
	w.Want("shop: {absent: true}")
	w.Apply(3)
	w.Mark()
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Blocked", "the action migrate has begun")
	w.WroteNothing()

	// The hop that it interrupted goes on.
	w.Want("shop: {version: 2.0.0}")
	w.Apply(1, "Failed at 1.0.0")
	jobCount(w, 1)
	w.Edit("releases/shop/2.0.0/objects.yaml", "fails", "web:2")
	w.Edit("releases/shop/2.0.0/release.yaml", "2s", "5m")
	w.Apply(0, "Ready at 2.0.0")
	jobCount(w, 1)
}

func TestProductCannotChangeInMidHop(t *testing.T) {
	w := world(t)
	broken(w, "")
	w.Release("other/2.0.0", "", h.ConfigMap("other", "x"))
	w.Apply(1, "Failed")
	w.Mark()
	w.Want("shop: {product: other, version: 2.0.0}")
	w.Apply(1, "cannot become one of other")
	w.WroteNothing()
}

func TestRollbackDropsNoFieldOfUsersObjects(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.CRD("{type: object, properties: {size: {type: integer}}}", "v1"))
	w.Release("shop/2.0.0", "components: [{name: app}]\nactions: [{name: confirm, after: app, approval: Go on.}]", h.CRD("", "v1"))
	installed(w)
	w.Apply(3)
	w.Create(h.Widget("v1", "mine", "{color: red}"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "spec.color would be dropped")
	w.Has(h.Widgets("v1"), "mine", "spec.color", "red")
	w.Want("shop: {version: 2.0.0, approved: [2.0.0/confirm]}")
	w.Apply(0, "Ready at 2.0.0")
}

func TestComponentReturnsAfterItsPruneHasBegun(t *testing.T) {
	const both = "components: [{name: a, path: objects.yaml, timeout: 1s}, {name: b, path: b.yaml, timeout: 1s}]"
	w := world(t)
	w.Release("shop/1.0.0", "", h.With(h.ConfigMap("stuck", "x"), "finalizers: [example.com/nobody]"))
	w.Release("shop/2.0.0", both, h.ConfigMap("a", "x"))
	w.Write("releases/shop/2.0.0/b.yaml", h.ConfigMap("b", "x"))
	installed(w)
	w.Apply(1, "example.com/nobody")
	w.Write("releases/shop/2.0.0/release.yaml", "components: [{name: a, path: objects.yaml, timeout: 1s}]")
	w.Apply(1, "example.com/nobody")
	w.Gone(h.ConfigMaps, "b")
	w.Write("releases/shop/2.0.0/release.yaml", both)
	w.Patch(h.ConfigMaps, "stuck", "metadata: {finalizers: null}")
	w.Apply(0)
	w.Get(h.ConfigMaps, "b")
}

func TestFailedRollbackDoesNotStartOver(t *testing.T) {
	w := world(t)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+version, brief+`rules: [{select: {name: a}, healthy: "get('v1', 'ConfigMap', '$NS', 'outage') == null"}]`)
		w.Write("releases/shop/"+version+"/a.yaml.tmpl", h.ConfigMap("a", "{{ .Version }} {{ .Values.size }}"))
	}
	w.Want("shop: {version: 1.0.0, values: {size: 1}}")
	w.Apply(0)
	w.Create(h.ConfigMap("outage", "x"))
	w.Want("shop: {version: 2.0.0, values: {size: 2}, onFailure: rollback}")
	w.Apply(1, "Failed at 1.0.0")
	w.Delete(h.ConfigMaps, "outage")
	w.Apply(1, "was rolled back", "hopwise retry shop")
	w.Has(h.ConfigMaps, "a", "data.v", "1.0.0 2")
}

func TestNewChannelSkipsNoStop(t *testing.T) {
	w := world(t)
	broken(w, "")
	w.Release("shop/3.0.0", "", h.Deployment("web", "web:3"))
	w.Write("releases/shop/product.yaml", "namespace: $NS\nstops: [2.x]\nchannels: {stable: 2.x, beta: 3.x}")
	w.Want("shop: {version: stable}")
	w.Apply(1, "Failed at 1.0.0, target 2.0.0")
	w.Want("shop: {version: beta}")
	w.Apply(1, "Failed at 1.0.0, target 3.0.0", "to 2.0.0")
	w.Has(h.Deployments, "web", h.Image, "never-starts")
	w.Took("shop", "install 1.0.0")
}

func TestRequirementAddedInMidHopHolds(t *testing.T) {
	w := world(t)
	const gate = "actions: [{name: confirm, approval: Look.}]\n"
	w.Release("db/1.0.0", "", h.ConfigMap("db", "1"))
	w.Release("db/2.0.0", "", h.ConfigMap("db", "2"))
	w.Release("shop/1.0.0", "", h.ConfigMap("shop", "1"))
	w.Release("shop/2.0.0", gate, h.ConfigMap("shop", "2"))
	w.Want("shop: {version: 1.0.0}", "db: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 2.0.0}", "db: {version: 1.0.0}")
	w.Apply(3, "needs approval")

	w.Release("shop/2.0.0", gate+"requires: {products: {db: '>=2'}}")
	w.ShowFiles()
	w.Run("approve", "shop", "2.0.0/confirm").Want(0)
	w.Mark()
	w.Apply(1, "db is at 1.0.0")
	w.WroteNothing()

	w.Want("shop: {version: 2.0.0}", "db: {version: 2.0.0}")
	w.Apply(0)
	w.WroteInOrder("patch configmaps/db", "patch configmaps/shop")
}
