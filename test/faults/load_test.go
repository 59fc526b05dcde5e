package faults

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/relay"
	"hopwise.dev/hopwise/test/sandbox"
)

// settings writes a release of so many ConfigMaps, of which the first few have a value of their own.
func settings(w *h.World, version string, count, own int) {
	manifests := make([]string, count)
	for i := range manifests {
		manifests[i] = h.ConfigMap(fmt.Sprint("c", i), map[bool]string{true: version, false: "same"}[i < own])
	}
	w.Release("shop/"+version, "", manifests...)
	w.Want("shop: {version: " + version + "}")
}

func count(requests []sandbox.Request, matches func(sandbox.Request) bool) int {
	return len(requests) - len(slices.DeleteFunc(slices.Clone(requests), matches))
}

func TestRequestsFollowTheChange(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	settings(w, "1.0.0", 1000, 10)
	w.Apply(0)

	w.Mark()
	w.Apply(0)
	requests := w.Requests()
	if writes := count(requests, func(r sandbox.Request) bool { return r.IsWrite() && r.Resource != "leases" }); writes > 0 || len(requests) >= 40 {
		t.Errorf("with no change, it made %d requests, and %d writes", len(requests), writes)
	}

	settings(w, "1.1.0", 1000, 10)
	w.Mark()
	w.Apply(0)
	// A dry run and a write for each that changed.
	if n := count(w.Requests(), func(r sandbox.Request) bool { return r.Resource == "configmaps" && r.Name != "" }); n != 20 {
		t.Errorf("a change of 10 objects took %d requests for single objects", n)
	}
}

func TestConcurrencyBoundsTheRequestsInFlight(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	settings(w, "1.0.0", 60, 0)
	w.Release("blog/1.0.0", "", h.ConfigMap("a", "1"), h.ConfigMap("b", "1"), h.ConfigMap("c", "1"))
	w.Want("shop: {version: 1.0.0}", "blog: {version: 1.0.0}")
	var mu sync.Mutex
	inFlight := 0
	most := 0
	add := func(n int) {
		mu.Lock()
		defer mu.Unlock()
		inFlight += n
		most = max(most, inFlight)
	}
	kubeconfig := relay.Start(t, w.Kubeconfig, func(out http.ResponseWriter, r *http.Request, server http.Handler) {
		if !relay.IsWatch(r) && !relay.IsLease(r) && !r.URL.Query().Has("timeout") { // Discovery alone sets one.
			add(1)
			out = answering{out, sync.OnceFunc(func() { add(-1) })}
		}
		server.ServeHTTP(out, r)
	})
	w.Run("apply", "--kubeconfig", kubeconfig, "--concurrency=3").Want(0)
	add(0)
	if most != 3 {
		t.Errorf("at most %d requests were in flight, want 3", most)
	}
}

// answering tells of an answer before the client can have it.
type answering struct {
	http.ResponseWriter
	tell func()
}

func (a answering) WriteHeader(code int) {
	a.tell()
	a.ResponseWriter.WriteHeader(code)
}

// tight gives a user the least share of the server that there is, and no queue.
const tight = `apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: $NS}
spec: {type: Limited, limited: {nominalConcurrencyShares: 1, lendablePercent: 0, borrowingLimitPercent: 0, limitResponse: {type: Reject}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: $NS}
spec:
  priorityLevelConfiguration: {name: $NS}
  matchingPrecedence: 50
  rules:
    - subjects: [{kind: User, user: {name: $NS}}]
      resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true}]`

func TestUnderTightFlowControlItSlowsDownAndFinishes(t *testing.T) {
	t.Parallel()
	const objects = 600
	w := h.New(t)
	w.Write("tight.yaml", tight)
	w.Kubectl("apply", "-f", "tight.yaml")
	w.AwaitField("flowcontrol.apiserver.k8s.io/v1/flowschemas", "/$NS", "status.conditions.0.status", "False") // Not dangling.
	settings(w, "1.0.0", objects, 0)
	w.Apply(0, "Ready at 1.0.0")
	refused := count(w.Requests(), func(r sandbox.Request) bool { return r.Code == http.StatusTooManyRequests })
	t.Logf("the server refused %d requests", refused)
	if written := w.Wrote("patch configmaps/"); written != objects || refused == 0 {
		t.Errorf("it wrote %d objects, and the server refused %d requests", written, refused)
	}
}
