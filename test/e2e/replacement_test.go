package e2e

import (
	"fmt"
	"slices"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// failingJob fails its component at once, so that no test waits for a timeout.
var failingJob = h.Job("check", "fails")

// migrating writes a release of shop with a migration Job.
func migrating(w *h.World, version, rules string, manifests ...string) {
	w.T.Helper()
	w.Release("shop/"+version, rules, manifests...)
	w.Write("releases/shop/"+version+"/migrate.yaml", h.Job("migrate", "migrate:"+version))
}

// inPhase fails the test unless an installation is in a phase.
func inPhase(w *h.World, name string, want api.Phase) {
	w.T.Helper()
	if status := w.Status(name); status.Phase != want {
		w.T.Fatalf("%s is %s, want %s: %s", name, status.Phase, want, status.Message)
	}
}

// reached fails the test unless the hops of shop that were done, of whatever kind, went to these versions.
func reached(w *h.World, want ...string) {
	w.T.Helper()
	var versions []string
	for _, entry := range w.Status("shop").History {
		if entry.Result == "Done" {
			versions = append(versions, entry.To)
		}
	}
	if !slices.Equal(versions, want) {
		w.T.Fatalf("shop reached %q, want %q", versions, want)
	}
}

// logAction is a patch action that appends a text to the ConfigMap log.
func logAction(fields, text string) string {
	return fmt.Sprintf(`actions: [{%s, patch: {select: {kind: ConfigMap, name: log},
  merge: {data: {v: '{{ .Object.data.v }} %s'}}}}]`+"\n", fields, text)
}

func TestReplacementRunsItsOwnJob(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	migrating(w, "2.0.0", everyMigration, h.ConfigMap("a", "2"), failingJob)
	migrating(w, "2.1.0", everyMigration, h.ConfigMap("a", "2.1"))
	installed(w)
	w.Apply(1, "Failed at 1.0.0")
	w.Mark()
	w.Want("shop: {version: 2.1.0}")
	w.Apply(0, "Ready at 2.1.0")
	w.WroteInOrder("patch jobs/migrate-", "patch configmaps/a")
	var images []string
	for _, job := range w.List(h.Jobs) {
		images = append(images, h.Field(&job, h.Image))
	}
	slices.Sort(images)
	if !slices.Equal(images, []string{"migrate:2.0.0", "migrate:2.1.0"}) {
		t.Errorf("the Jobs ran %q", images)
	}
}

func TestReplacementRunsItsOwnPatch(t *testing.T) {
	for name, c := range map[string]struct{ fields, want string }{
		"from any version": {"name: migrate", "ran: 2.0.0 2.1.0"},
		"from below 2.1":   {"name: migrate, from: '<2.1.0'", "ran: 2.0.0 2.1.0"},
		"from below 2":     {"name: migrate, from: '<2.0.0'", "ran: 2.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Create(h.ConfigMap("log", "ran:"))
			w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
			w.Release("shop/2.0.0", logAction(c.fields, "2.0.0"), failingJob)
			w.Release("shop/2.1.0", logAction(c.fields, "2.1.0"), h.ConfigMap("a", "2.1"))
			installed(w)
			w.Apply(1, "Failed at 1.0.0")
			w.Want("shop: {version: 2.1.0}")
			w.Apply(0, "Ready at 2.1.0")
			w.Has(h.ConfigMaps, "log", "data.v", c.want)
		})
	}
}

func TestReplacementRunsItsOwnHook(t *testing.T) {
	for name, image := range map[string]string{"changed": "migrate:2.1", "unchanged": "migrate:2"} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			chart(w, "1.0.0", h.ConfigMap("a", "1"))
			chart(w, "2.0.0", failingJob, hook(h.Job("migrate", "migrate:2"), "pre-upgrade", ""))
			chart(w, "2.1.0", h.ConfigMap("a", "2.1"), hook(h.Job("migrate", image), "pre-upgrade", ""))
			installed(w)
			w.Apply(1, "Failed at 1.0.0")
			w.Mark()
			w.Want("shop: {version: 2.1.0}")
			w.Apply(0, "Ready at 2.1.0")
			w.WroteInOrder("delete jobs/migrate", "patch jobs/migrate", "patch configmaps/a")
		})
	}
}

// stopAtTwo writes a 2.0.0 that migrates and cannot be skipped, and a 3.0.0. Both have these actions too.
func stopAtTwo(w *h.World, actions string) {
	w.T.Helper()
	w.Write("releases/shop/product.yaml", "namespace: $NS\nstops: [2.x]")
	migrating(w, "2.0.0", "actions: [{name: migrate, job: migrate.yaml}, "+actions+"]", h.Deployment("db", "db:2"))
	w.Release("shop/3.0.0", "actions: ["+actions+"]", h.Deployment("db", "db:3"))
}

// failedInstall leaves a first install of a version failed, with its database running.
func failedInstall(w *h.World, version string) {
	w.T.Helper()
	const components = "components: [{name: db, path: objects.yaml}, {name: app, path: app.yaml}]"
	w.Release("shop/"+version, components, h.Deployment("db", "db:"+version))
	w.Write("releases/shop/"+version+"/app.yaml", failingJob)
	w.Want("shop: {version: " + version + "}")
	w.Apply(1, "Failed")
	w.Mark()
}

func TestStartedInstallSkipsNoStop(t *testing.T) {
	w := world(t)
	stopAtTwo(w, "")
	failedInstall(w, "1.0.0")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0, "Ready at 3.0.0")
	reached(w, "2.0.0", "3.0.0")
	w.WroteInOrder("patch jobs/migrate-", "patch deployments/db", "patch deployments/db")
	jobCount(w, 1)
}

func TestInstallThatRanAnActionSkipsNoStop(t *testing.T) {
	const seed = "{name: seed, when: [install], patch: {select: {kind: ConfigMap, name: log}, merge: {data: {v: seeded}}}}"
	w := world(t)
	w.Create(h.ConfigMap("log", "empty"))
	stopAtTwo(w, seed)
	w.Release("shop/1.0.0", brief+"actions: ["+seed+"]", h.Deployment("db", "never-starts"))
	w.Want("shop: {version: 1.0.0, approved: [1.0.0/images]}")
	w.Apply(1, "Failed")
	w.Has(h.ConfigMaps, "log", "data.v", "seeded")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0, "Ready at 3.0.0")
	reached(w, "2.0.0", "3.0.0")
	jobCount(w, 1)
}

func TestStartedInstallIsNotReplacedByALowerVersion(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.Deployment("db", "db:1"))
	failedInstall(w, "2.0.0")
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Blocked")
	w.WroteNothing()
}

func TestInstallThatNeverStartedIsReplacedByAnyVersion(t *testing.T) {
	w := world(t)
	stopAtTwo(w, "")
	w.Release("shop/1.0.0", brief, h.Deployment("db", "never-starts"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Failed")
	w.Want("shop: {version: 3.0.0}")
	w.Apply(0, "Ready at 3.0.0")
	w.Took("shop", "install 3.0.0")
	jobCount(w, 0)
}
