//go:build real

package real

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// wantShop commits a version of the shop in testdata, with a backup before each migration.
func (c *cluster) wantShop(w *h.World, version string) {
	c.commit(w, "shop", "{version: "+version+", settle: 10s, onFailure: rollback, "+
		"actions: [{name: backup, when: [irreversible], job: ../backups/dump.yaml}]}")
}

func query(w *h.World, database, sql string) string {
	return strings.TrimSpace(w.Kubectl("exec", "db-0", "--", "psql", "-h", "/tmp", "-Atc", sql, database))
}

func wantAnswer(w *h.World, database, sql, want string) {
	w.T.Helper()
	if got := query(w, database, sql); got != want {
		w.T.Fatalf("%s\ngives %q, want %q", sql, got, want)
	}
}

func (c *cluster) testMigrations(t *testing.T) {
	w := c.world(t, "shop")
	w.Copy("testdata/shop", ".")
	addVolume(w, "shop-1")
	addVolume(w, "shop-2")
	c.wantShop(w, "1.0.0")
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")

	c.wantShop(w, "3.0.0")
	for _, version := range []string{"2.0.0", "3.0.0"} {
		w.Eventually(func() error {
			if query(w, "postgres", "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'migrate-"+version+"'") == "0" {
				return fmt.Errorf("the migration of %s does not run: %s", version, w.Status("shop").Message)
			}
			return nil
		})
		w.Kubectl("delete", "pod", "-n", w.State, leader(w), "--grace-period=1", "--wait=false")
	}
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0", "upgrade 3.0.0")

	wantAnswer(w, "postgres", "SELECT string_agg(version, ' ' ORDER BY at) FROM migrations", "2.0.0 3.0.0")
	wantAnswer(w, "postgres", "SELECT count(*) FROM orders WHERE cents IS DISTINCT FROM id * 100", "0")
	wantAnswer(w, "postgres", "SELECT count(*) FROM orders WHERE writer = 'seed'", "1000")
	wantAnswer(w, "postgres", "SELECT string_agg(DISTINCT writer, ' ') FROM orders", "1.0.0 2.0.0 3.0.0 seed")
	wantAnswer(w, "postgres", "SELECT count(*) FROM orders WHERE writer = '1.0.0' AND at > (SELECT max(at) FROM migrations)", "0")

	dumps := strings.Fields(w.Kubectl("exec", "db-0", "--", "ls", "/backups"))
	if len(dumps) != 2 {
		t.Fatalf("the backups are %q, want one before each migration", dumps)
	}
	for i, migrated := range []string{"", "2.0.0"} {
		restored := fmt.Sprint("restored", i)
		query(w, "postgres", "CREATE DATABASE "+restored)
		w.Kubectl("exec", "db-0", "--", "psql", "-h", "/tmp", "-v", "ON_ERROR_STOP=1", "-f", "/backups/"+dumps[i], restored)
		wantAnswer(w, restored, "SELECT count(*) FROM orders WHERE writer = 'seed'", "1000")
		wantAnswer(w, restored, "SELECT string_agg(version, ' ') FROM migrations", migrated)
	}
}

// awaitRollback waits until the shop is back at 3.0.0, with each text in its status.
func awaitRollback(w *h.World, texts ...string) {
	w.T.Helper()
	w.AwaitStatus("shop", api.PhaseFailed, "3.0.0", texts...)
	w.Has(h.Deployments, "web", "spec.template.spec.containers.0.env.0.value", "3.0.0")
	wantAnswer(w, "postgres", "SELECT string_agg(version, ' ' ORDER BY at) FROM migrations", "2.0.0 3.0.0")
}

func (c *cluster) testTypo(t *testing.T) {
	w := c.world(t, "shop")
	c.wantShop(w, "4.0.0")
	awaitRollback(w, "psql:1-typo", "not found")
}

// The crash is in a stop, on the way to a release with a migration.
func (c *cluster) testCrash(t *testing.T) {
	w := c.world(t, "shop")
	w.Remove("releases/shop/4.0.0")
	c.wantShop(w, "6.0.0")
	awaitRollback(w, "5.0.0", "exited with code 3", "out of cheese")
}
