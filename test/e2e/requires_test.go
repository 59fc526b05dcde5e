package e2e

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/relay"
)

// meetInPreflight returns a kubeconfig that holds the dry run of each of two ConfigMaps until that of the other
// has come. It gives up after a while, as Hopwise may check one product after the other.
func meetInPreflight(w *h.World, names [2]string) string {
	came := [2]chan struct{}{make(chan struct{}), make(chan struct{})}
	var once [2]sync.Once
	return relay.Start(w.T, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		for i, name := range names {
			if r.URL.Query().Has("dryRun") && strings.HasSuffix(r.URL.Path, "/configmaps/"+name) {
				once[i].Do(func() {
					close(came[i])
					select {
					case <-came[1-i]:
					case <-time.After(3 * time.Second):
					}
				})
			}
		}
		server.ServeHTTP(out, r)
	})
}

// Either product may pass through 3.0.0 first, but they must not be there together.
func TestProductsThatChangeCourseAtOnceKeepToRequires(t *testing.T) {
	const gate = "components: [{name: app}]\nactions: [{name: confirm, after: app, approval: Go on.}]\n"
	w := world(t)
	for product, other := range map[string]string{"shop": "db", "db": "shop"} {
		requires := "requires: {products: {" + other + ": '<3 || >=4'}}"
		w.Release(product+"/1.0.0", "", h.ConfigMap(product, "1"))
		w.Release(product+"/2.0.0", gate, h.ConfigMap(product, "2"))
		w.Release(product+"/3.0.0", gate+requires, h.ConfigMap(product, "3"))
		w.Release(product+"/4.0.0", "upgradeFrom: '>=3'", h.ConfigMap(product, "4"))
	}
	installed(w, "db: {version: 1.0.0}")
	w.Want("shop: {version: 2.0.0}", "db: {version: 2.0.0}")
	w.Apply(3)

	w.Want("shop: {version: 4.0.0}", "db: {version: 4.0.0}")
	w.Run("apply", "--kubeconfig", meetInPreflight(w, [2]string{"shop", "db"})).Want(3)
	shop := h.Field(w.Get(h.ConfigMaps, "shop"), "data.v")
	db := h.Field(w.Get(h.ConfigMaps, "db"), "data.v")
	if (shop == "3") == (db == "3") {
		t.Errorf("shop has the objects of %s, and db those of %s; want exactly one at 3", shop, db)
	}
}

// unreadable has the ways in which the record of db can be so.
var unreadable = map[string]func(*h.World){
	"damaged": func(w *h.World) { w.Delete(h.Secrets, w.State+"/"+w.Status("db").Record.Installed[0]) },
	"newer":   func(w *h.World) { w.Patch(h.Installations, w.State+"/db", "status: {record: {format: 99}}", "status") },
}

func TestProductWaitsForAnUnreadableOneThatItRequires(t *testing.T) {
	for name, spoil := range unreadable {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Release("db/1.0.0", "", h.ConfigMap("db", "1"))
			w.Release("shop/1.0.0", "", h.ConfigMap("shop", "1"))
			w.Release("shop/2.0.0", "requires: {products: {db: '>=1'}}", h.ConfigMap("shop", "2"))
			installed(w, "db: {version: 1.0.0}")
			w.EndStandIn() // It would mend the record.
			spoil(w)
			w.Run("apply", "shop")
			inPhase(w, "shop", api.PhaseWaiting)
			w.Run("apply").Want(1)
			inPhase(w, "shop", api.PhaseWaiting)
			w.WroteNothing()
		})
	}
}

func TestProductWaitsForAnUnreadableOneThatMayRequireIt(t *testing.T) {
	for name, spoil := range unreadable {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			w.Release("db/1.0.0", "requires: {products: {shop: '<2'}}", h.ConfigMap("db", "1"))
			w.Release("db/2.0.0", "", h.ConfigMap("db", "2"))
			w.Release("shop/1.0.0", "", h.ConfigMap("shop", "1"))
			w.Release("shop/2.0.0", "", h.ConfigMap("shop", "2"))
			installed(w, "db: {version: 1.0.0}")
			w.EndStandIn() // It would mend the record.
			spoil(w)
			w.Want("shop: {version: 2.0.0}", "db: {version: 2.0.0}")
			w.Run("apply").Want(1)
			w.WroteNothing()
			inPhase(w, "shop", api.PhaseWaiting)
		})
	}
}
