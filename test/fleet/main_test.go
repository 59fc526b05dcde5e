// Package fleet tests reports, status --fleet, promote and the page, with real control planes, git servers and a browser.
package fleet

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestMain(m *testing.M) { h.Main(m) }

// desk is someone who has the repository and no cluster.
func desk(t *testing.T, dir string) *h.World {
	return &h.World{T: t, Dir: dir, NS: "shop", Kubeconfig: "/nonexistent"}
}

func putSecret(w *h.World, name string, data map[string][]byte) {
	encoded, err := json.Marshal(data)
	w.Must(err)
	w.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: %s}, data: %s}", name, w.State, encoded))
}

// awaitRun runs hopwise until it exits with a status, and says a text.
func awaitRun(w *h.World, code int, text string, args ...string) (r h.Result) {
	w.T.Helper()
	w.Eventually(func() error {
		last := r.Out
		if r = w.Run(args...); r.Out != last {
			w.T.Logf("%s exits %d:\n%s", args, r.Code, r.Out)
		}
		if r.Code != code || !strings.Contains(squeeze(r.Out), text) {
			return fmt.Errorf("%s exits %d, want %d and %q:\n%s%s", args, r.Code, code, text, r.Out, r.Err)
		}
		return nil
	})
	return r
}

// squeeze takes out the padding of a table's columns.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// report writes one as a cluster would, from installations in JSON.
func report(cluster string, age time.Duration, installations ...string) string {
	return fmt.Sprintf(`{"format": 1, "cluster": %q, "reportedAt": %q, "hopwise": "0.1.0", "kubernetes": "v1.34.3", "products": [%s]}`,
		cluster, time.Now().Add(-age).UTC().Format(time.RFC3339), strings.Join(installations, ","))
}

func ready(name, version string) string {
	return fmt.Sprintf(`{"name": %q, "product": %[1]q, "version": %q, "target": %[2]q, "phase": "Ready"}`, name, version)
}

func reportsTo(git *gitserver.Repo) string { return "reports: {repo: '" + git.URL + "'}\n" }
