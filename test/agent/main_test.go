// Package agent tests the agent against a real control plane and real git servers.
package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
	"hopwise.dev/hopwise/test/sandbox"
)

func TestMain(m *testing.M) { h.Main(m) }

// shop starts a test, beside others, whose repository has shop 1.0.0 to 3.0.0 and wants the first.
func shop(t *testing.T) *rig.Rig {
	t.Parallel()
	return newShop(t)
}

func newShop(t *testing.T) *rig.Rig {
	r := rig.New(h.New(t))
	for _, v := range []string{"1", "2", "3"} {
		r.Release("shop/"+v+".0.0", "", h.ConfigMap("a", v))
	}
	r.Want("shop: {version: 1.0.0}")
	return r
}

func ask(r *rig.Rig, version string) string {
	r.Want("shop: {version: " + version + "}")
	return r.Push()
}

// putSecret creates or replaces a Secret of the state namespace.
func putSecret(r *rig.Rig, name string, data map[string][]byte) {
	encoded, err := json.Marshal(data)
	r.Must(err)
	r.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, data: %s}", name, r.State, encoded))
}

// awaitWarning waits for a warning with a text or, for "", until there is none.
func awaitWarning(r *rig.Rig, text string) (status api.InstallationStatus) {
	r.T.Helper()
	r.Eventually(func() error {
		status = r.Status("shop")
		if all := strings.Join(status.Warnings, "\n"); !strings.Contains(all, text) || (text == "" && all != "") {
			return fmt.Errorf("the warnings are %q, want %q", all, text)
		}
		return nil
	})
	return status
}

func events(r *rig.Rig) string {
	return r.Kubectl("get", "events", "-n", r.State, "-o", `jsonpath={range .items[*]}{.involvedObject.uid} {.reason}: {.message}{"\n"}{end}`)
}

func awaitEvent(r *rig.Rig, text string) {
	r.T.Helper()
	r.Eventually(func() error {
		if all := events(r); !strings.Contains(all, text) {
			return fmt.Errorf("no event %q among:\n%s", text, all)
		}
		return nil
	})
}

// awaitRenewals lets time pass as the agent counts it: until it has renewed the lease n times since Mark.
func awaitRenewals(r *rig.Rig, n int) {
	r.T.Helper()
	r.Eventually(func() error {
		if got := len(slices.DeleteFunc(r.Requests(), func(q sandbox.Request) bool { return q.Resource != "leases" || q.Verb != "update" })); got < n {
			return fmt.Errorf("%d renewals, want %d", got, n)
		}
		return nil
	})
}

// work returns the requests since Mark that are neither watches nor for the lease.
func work(r *rig.Rig) (requests []string) {
	for _, q := range r.Requests() {
		if q.Verb != "watch" && (q.Resource != "leases" || q.Name != "hopwise") {
			requests = append(requests, q.Verb+" "+q.Resource+"/"+q.Name)
		}
	}
	return requests
}
