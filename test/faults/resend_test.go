package faults

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/relay"
)

// comeBack answers with a Retry-After, on which client-go sends a request again by itself.
func comeBack(out http.ResponseWriter, code int, reason, seconds string) {
	out.Header().Set("Content-Type", "application/json")
	out.Header().Set("Retry-After", seconds)
	out.WriteHeader(code)
	fmt.Fprint(out, status(code, reason))
}

// withAction asks for a first install that runs one action.
func withAction(t *testing.T, action string) *h.World {
	t.Parallel()
	w := h.New(t)
	w.Release("shop/1.0.0", "actions: [{name: a, when: [install], "+action+"}]", h.ConfigMap("a", "1"))
	w.Want("shop: {version: 1.0.0}")
	return w
}

func TestPatchThatArrivesAndTimesOutRunsOnce(t *testing.T) {
	w := withAction(t, "patch: {select: {kind: ConfigMap, name: log}, merge: {data: {v: '{{ .Object.data.v }}+'}}}")
	w.Create(h.ConfigMap("log", ""))
	var injected atomic.Bool
	kubeconfig := relay.Start(t, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		if !relay.IsWrite(r) || !strings.HasSuffix(r.URL.Path, "/configmaps/log") || injected.Swap(true) {
			server.ServeHTTP(out, r)
			return
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		comeBack(out, http.StatusInternalServerError, "ServerTimeout", "0")
	})
	w.Run("apply", "--kubeconfig", kubeconfig).Want(0)
	w.Has(h.ConfigMaps, "log", "data.v", "+")
	if !injected.Load() {
		t.Error("no fault was injected")
	}
}

func TestRefusedEvictionKeepsToItsTimeout(t *testing.T) {
	w := withAction(t, "timeout: 1s, delete: {select: {kind: Pod}}")
	w.Create(h.Deployment("theirs", "x"))
	w.AwaitField(h.Deployments, "theirs", "status.readyReplicas", "1")
	kubeconfig := relay.Start(t, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/eviction") {
			comeBack(out, http.StatusTooManyRequests, "TooManyRequests", "3600")
			return
		}
		server.ServeHTTP(out, r)
	})
	w.Run("apply", "--kubeconfig", kubeconfig).Want(1, "timed out after 1s", "cannot be evicted yet")
}
