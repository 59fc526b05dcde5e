package fleet

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/test/gitserver"
)

var fingerprint = regexp.MustCompile(`SHA256:[\w+/]+`)

func TestOnlyAClusterCanSpeakForItself(t *testing.T) {
	r, status := twoStages(t)
	r.Edit("clusters/test.yaml", "1.0.0}}", "2.0.0}} # Ours.")
	r.Run("trust", "test").Want(1, "it has not reported")
	r.Run("trust").Want(2, "--all")
	first := fingerprint.FindString(r.Apply(0).Err)
	r.Run("trust", "--all").Want(0, "now has the key "+first)
	r.Run("trust", "test", "-o", "json").Want(0, `"state": "unchanged"`)
	r.Run("status", "--fleet", "-o", "json").Want(0, `"trusted": true`)

	r.Write("clusters/other.yaml", reportsTo(status)+"products: {shop: {version: 3.0.0}}")
	r.Run("apply", "--cluster", "other").Want(1, "cannot speak for other")
	r.Write("clusters/other.yaml", reportsTo(status)+"products: {}")
	r.Run("apply", "--cluster", "other").Want(0, "cannot speak for other")
	if branches := status.Git("branch"); strings.Contains(branches, "other") {
		t.Errorf("the branches are %s", branches)
	}

	trusted := status.Git("rev-parse", "status/test")
	r.Kubectl("delete", "secret", "hopwise-report-key", "-n", r.State)
	const accept = "hopwise trust test --replace"
	second := fingerprint.FindString(r.Run("apply", "--cluster", "test").Want(0, "does not count", accept).Err)
	if first == second || status.Git("rev-parse", "status/test") != trusted {
		t.Errorf("the key %s has replaced the report of %s", second, first)
	}
	r.Run("status", "--fleet").Want(0, "test: it has a new key, "+second, accept)
	r.Run("trust", "test").Want(1, accept)
	r.Run("trust", "test", "--replace").Want(0, second)
	r.Run("promote").Want(0, "promoted from 1.0.0 to 2.0.0")
	if said := r.Run("status", "--fleet").Want(0).Out; strings.Contains(said, "new key") {
		t.Errorf("got %s", said)
	}
	r.Exec("grep", "-c", "# Ours.", "clusters/test.yaml").Want(0, "1")

	r.Write("clusters/other.yaml", "labels: {cut: short}")
	r.Run("promote").Want(1, "clusters/other.yaml", "nothing is promoted")
}

func TestThePasswordGoesOnlyToTheServerThatIsNamed(t *testing.T) {
	t.Parallel()
	w := desk(t, t.TempDir())
	ours := gitserver.ForReports(t)
	theirs := gitserver.ForReports(t)
	ours.PutReports(map[string]string{"a": report("a", 0, ready("shop", "1.0.0"))}, nil)
	ours.Require("hunter2")
	theirs.Intercept(func(http.Handler) http.Handler {
		return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if _, _, isSent := r.BasicAuth(); isSent {
				t.Error("another server got the password")
			}
			out.WriteHeader(http.StatusUnauthorized)
		})
	})
	w.Write("clusters/a.yaml", reportsTo(ours)+"products: {shop: {version: 1.0.0}}")
	w.Write("clusters/b.yaml", reportsTo(theirs)+"products: {}")
	const command = "HOPWISE_REPORTS_PASSWORD=hunter2 hopwise status --fleet"
	w.Exec("sh", "-c", "HOPWISE_REPORTS_URL="+ours.URL+" "+command).Want(0, "Ready", "b: the status repository cannot be read", "was not sent")
	if said := w.Exec("sh", "-c", command).Want(0, "set HOPWISE_REPORTS_URL to http://").Out; strings.Contains(said, "Ready") {
		t.Errorf("got %s", said)
	}
}

func TestStalenessFollowsTheHeartbeat(t *testing.T) {
	t.Parallel()
	w := desk(t, t.TempDir())
	status := gitserver.ForReports(t)
	status.PutReports(map[string]string{"a": report("a", 3*time.Hour, ready("shop", "1.0.0"))}, nil)
	for every, want := range map[string]string{"1h": `"report": "fresh"`, "30m": "counted for 2h", "0s": "below a second"} {
		w.Write("clusters/a.yaml", "reports: {repo: '"+status.URL+"', every: "+every+"}\nproducts: {shop: {version: 1.0.0}}")
		w.Run("status", "--fleet", "-o", "json").Want(0, want)
	}
}
