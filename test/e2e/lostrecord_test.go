package e2e

import (
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestAdoptionAfterALostRecordCreatesWhatIsMissing(t *testing.T) {
	for name, c := range map[string]struct{ resource, manifest string }{
		"ConfigMap":  {h.ConfigMaps, h.ConfigMap("lost", "x")},
		"Deployment": {h.Deployments, h.Deployment("lost", "x")},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			threeReleases(w, webOnly)
			w.Write("releases/shop/1.0.0/lost.yaml", c.manifest)
			w.Want("shop: {version: 1.0.0}")
			w.Apply(0)
			w.Delete(h.Installations, w.State+"/shop")
			w.Delete(c.resource, "lost")

			w.Want("shop: {version: 1.0.0, adopt: 1.0.0}")
			w.Apply(0, "Ready at 1.0.0")
			w.Get(c.resource, "lost")
		})
	}
}

func TestLeftoverAdoptReplaysNoMigration(t *testing.T) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: added}}"
	a := h.ConfigMap("a", "x")
	b := h.ConfigMap("b", "x")
	for name, c := range map[string]struct {
		actions string
		objects []string
	}{
		"the same objects":              {everyMigration, []string{a, b}},
		"the same objects, and a patch": {logAction("name: migrate", "2.0.0"), []string{a, b}},
		"one more, of another kind":     {everyMigration, []string{a, b, secret}},
		"one fewer":                     {everyMigration, []string{a}},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Create(h.ConfigMap("log", "ran:"))
			w.Release("shop/1.0.0", "", a, b)
			migrating(w, "2.0.0", "components: [{name: app, path: objects.yaml}]\n"+c.actions, c.objects...)
			installed(w)
			w.Apply(0)
			expireJobs(w)
			w.Delete(h.Installations, w.State+"/shop")

			w.Mark()
			w.Want("shop: {version: 2.0.0, adopt: 1.0.0}")
			result := w.Run("apply")
			w.WroteNothing()
			result.Want(1, "Blocked")

			w.Want("shop: {version: 2.0.0, adopt: 2.0.0}")
			w.Apply(0, "Ready at 2.0.0")
			if w.Wrote("patch jobs")+w.Wrote("patch configmaps/log") > 0 {
				t.Errorf("the migration ran again: %q", w.Writes())
			}
		})
	}
}

func TestAdoptThatTheObjectsCannotConfirmNeedsApproval(t *testing.T) {
	w := world(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "x"))
	migrating(w, "2.0.0", everyMigration, h.ConfigMap("a", "x"))
	installed(w)
	w.Delete(h.Installations, w.State+"/shop")
	w.Want("shop: {version: 2.0.0, adopt: 1.0.0}")
	w.Apply(1, "Blocked")
	w.WroteNothing()

	w.Run("approve", "shop", "1.0.0/adopt").Want(0)
	w.Apply(0, "Ready at 2.0.0")
	w.Took("shop", "adopt 1.0.0", "upgrade 2.0.0")
	jobCount(w, 1)
}

func TestADamagedRecordIsReplacedByAdopting(t *testing.T) {
	w := world(t)
	w.Create(volume)
	releaseWithData(w, "1.0.0", "")
	releaseWithData(w, "2.0.0", "")
	installed(w)
	before := w.Get(h.Claims, "data").GetUID()
	w.Delete(h.Secrets, w.State+"/"+w.Status("shop").Record.Inventory[0])
	w.Apply(1, "the record is damaged", "delete the Installation", "set adopt")

	w.Delete(h.Installations, w.State+"/shop")
	w.Remove("releases/shop/1.0.0")
	w.Want("shop: {version: 2.0.0, adopt: 1.0.0}")
	w.Apply(1, "adopt names 1.0.0, which the catalog lacks", "add that release")
	w.WroteNothing()

	releaseWithData(w, "1.0.0", "")
	w.Apply(0)
	w.Took("shop", "adopt 1.0.0", "upgrade 2.0.0")
	w.Has(h.Claims, "data", "metadata.uid", string(before))
}
