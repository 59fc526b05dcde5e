package faults

import (
	"net/http"
	"sync/atomic"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/relay"
)

// leaseRelay returns a kubeconfig whose requests for the lease fail while cutOff is set.
func leaseRelay(w *h.World) (kubeconfig string, cutOff *atomic.Bool) {
	cutOff = new(atomic.Bool)
	return relay.Start(w.T, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		if relay.IsLease(r) && cutOff.Load() {
			http.Error(out, "injected", http.StatusBadGateway)
			return
		}
		server.ServeHTTP(out, r)
	}), cutOff
}

func TestTwoWritersTakeTurns(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	beforeEveryAction(w)
	first := w.Start("hopwise", "apply")
	second := w.Start("hopwise", "apply")
	for _, result := range []h.Result{first.Wait(), second.Wait()} {
		if result.Code != 0 { // On a slow machine, the wait for the lease can run out.
			result.Want(1, "is held by apply@")
		}
	}
	ranEachActionOnce(w)
	w.Took("shop", "install 1.0.0", "upgrade 2.0.0")
}

func TestWriterThatCannotRenewItsLeaseStops(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	w.Release("shop/1.0.0", "", h.ConfigMap("a", "1"))
	w.Want("shop: {version: 1.0.0}")
	kubeconfig, cutOff := leaseRelay(w)
	agent := w.Agent("--kubeconfig", kubeconfig)
	w.AwaitStatus("shop", api.PhaseReady, "1.0.0")

	// Another takes the lease once it has run out, and the first must not undo that one's work.
	cutOff.Store(true)
	w.Want("shop: {version: 1.0.0, patches: [{target: {name: a}, patch: '[{op: replace, path: /data/v, value: two}]'}]}")
	w.Mark()
	w.Apply(0)
	agent.Await("the lease could not be renewed")
	if writes := w.Writes(); len(writes) != 1 {
		t.Fatalf("there were the writes %q", writes)
	}
	cutOff.Store(false)
	w.AwaitField(h.ConfigMaps, "a", "data.v", "1")
}

// applyWithoutItsLease returns an apply that has lost its lease at a gate, which has since opened.
func applyWithoutItsLease(w *h.World) (apply *h.Process, cutOff *atomic.Bool) {
	w.Release("shop/1.0.0", `actions: [{name: gate, when: [install], wait: {until: "get('v1', 'ConfigMap', '$NS', 'go') != null"}}]`, h.ConfigMap("a", "1"))
	w.Want("shop: {version: 1.0.0}")
	kubeconfig, cutOff := leaseRelay(w)
	apply = w.Start("hopwise", "apply", "--kubeconfig", kubeconfig)
	apply.Await("waiting until")
	cutOff.Store(true)
	apply.Await("the lease has run out")
	w.Create(h.ConfigMap("go", "x"))
	return apply, cutOff
}

func TestApplyResumesAfterAnOutageThatOutlastsItsLease(t *testing.T) {
	t.Parallel()
	apply, cutOff := applyWithoutItsLease(h.New(t))
	cutOff.Store(false)
	apply.Wait().Want(0, "Ready at 1.0.0")
}

func TestApplyDoesNotResumeAfterAnothersTurn(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	apply, cutOff := applyWithoutItsLease(w)
	w.Edit("releases/shop/1.0.0/objects.yaml", h.ConfigMap("a", "1"), h.ConfigMap("a", "2"))
	w.Apply(0)
	w.Mark()
	cutOff.Store(false)
	apply.Wait().Want(1, "the lease could not be renewed", "run this again")
	w.WroteNothing()
}
