package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/relay"
)

func status(code int, reason string) string {
	return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": %d, "reason": %q, "message": "injected"}`, code, reason)
}

func TestServerErrorsAreWaitedOut(t *testing.T) {
	for name, c := range map[string]struct{ prepare, check func(*h.World) }{
		"hops":    {beforeThreeHops, tookEachHopOnce},
		"actions": {beforeEveryAction, ranEachActionOnce},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := h.New(t)
			c.prepare(w)
			var mu sync.Mutex
			random := rand.New(rand.NewPCG(1, 2))
			injected := 0
			kubeconfig := relay.Start(t, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
				mu.Lock()
				fault := random.IntN(30)
				if fault < 3 {
					injected++
				}
				mu.Unlock()
				code := http.StatusInternalServerError
				reason := "InternalError"
				switch {
				case fault >= 3:
					server.ServeHTTP(out, r)
					return
				case fault == 0:
					code = http.StatusTooManyRequests
					reason = "TooManyRequests"
				case fault == 1 && relay.IsWrite(r): // The write arrives, and the answer says otherwise.
					server.ServeHTTP(httptest.NewRecorder(), r)
				}
				out.Header().Set("Content-Type", "application/json")
				out.WriteHeader(code)
				fmt.Fprint(out, status(code, reason))
			})
			w.Run("apply", "--kubeconfig", kubeconfig).Want(0)
			w.FreeLease()
			c.check(w)
			if injected < 5 {
				t.Errorf("only %d faults were injected", injected)
			}
		})
	}
}

func TestExpiredWatchesAreRenewed(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	beforeThreeHops(w)
	var expired atomic.Int64
	kubeconfig := relay.Start(t, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		if !relay.IsWatch(r) {
			server.ServeHTTP(out, r)
			return
		}
		expired.Add(1)
		out.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(out, `{"type": "ERROR", "object": %s}`, status(http.StatusGone, "Expired"))
	})
	w.Run("apply", "--kubeconfig", kubeconfig).Want(0)
	tookEachHopOnce(w)
	if expired.Load() < 5 {
		t.Errorf("only %d watches expired", expired.Load())
	}
}

func TestAPIServerRestartsInMidHop(t *testing.T) {
	t.Parallel()
	w := h.Alone(t)
	w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"), h.ConfigMap("old", "x"))
	w.Release("shop/2.0.0", `actions: [{name: gate, wait: {until: "get('v1', 'ConfigMap', '$NS', 'go') != null"}}]`, h.Deployment("web", "web:2"))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Want("shop: {version: 2.0.0}")
	apply := w.Start("hopwise", "apply")
	apply.Await("waiting until")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	w.Must(w.Sandbox.RestartAPIServer(ctx))
	w.Create(h.ConfigMap("go", "x"))
	apply.Wait().Want(0, "Ready at 2.0.0")
	w.Gone(h.ConfigMaps, "old")
}
