package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/metrics"
)

// guarded writes a cluster file that names Prometheus, from the fields of shop's entry.
func guarded(w *h.World, prometheus, entry string) {
	w.Write("clusters/test.yaml", "prometheus: {"+prometheus+"}\nproducts: {shop: {"+entry+"}}\n")
}

func installShop(w *h.World) {
	for _, v := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+v, "", h.ConfigMap("web", v))
	}
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
}

func TestVerifyRollsABadReleaseBack(t *testing.T) {
	w := world(t)
	prometheus := metrics.Start(t, map[string]float64{"errors": 0.001})
	installShop(w)
	const entry = `version: 2.0.0, onFailure: rollback, actions: [{name: errors, verify: {expect: "promql('errors') < 0.01", for: 1h}}]`
	guarded(w, "url: "+prometheus.URL, entry)
	w.Run("plan").Want(0, "action errors: verify promql('errors') < 0.01, for 1h (the cluster's)")
	agent := w.Agent()
	status := w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "promql('errors') < 0.01 (promql gives 0.001)", "left")
	if status.WaitingFor != "condition" || status.Until == nil {
		t.Errorf("it waits for %q until %v", status.WaitingFor, status.Until)
	}
	w.Has(h.ConfigMaps, "web", "data.v", "2.0.0")
	prometheus.Set(map[string]float64{"errors": 0.25})
	w.AwaitStatus("shop", api.PhaseFailed, "1.0.0", "was rolled back", "promql gives 0.25")
	w.Has(h.ConfigMaps, "web", "data.v", "1.0.0")
	agent.Signal(os.Interrupt)

	prometheus.Set(map[string]float64{"errors": 0})
	w.Apply(1, "was rolled back")
	w.Edit("clusters/test.yaml", "1h", "1s")
	w.Apply(0, "Ready at 2.0.0")
	prometheus.Stop()
	w.Apply(0, "Ready at 2.0.0") // Nothing is asked at rest.
}

func TestRolloutStopsAtTheFirstBadUnit(t *testing.T) {
	w := world(t)
	prometheus := metrics.Start(t, map[string]float64{`errors{pool="a.1"}`: 0, `errors{pool="ax1"}`: 1, `errors{pool="c"}`: 0})
	const rules = `components: [{name: pools, rollout: {afterEach: [
  {name: errors, verify: {expect: "promql('errors{pool=~\"' + unit.metadata.name + '\"}') == 0", for: 500ms}}]}}]`
	for _, v := range []string{"1.0.0", "2.0.0"} {
		w.Release("shop/"+v, rules, h.ConfigMap("a.1", v), h.ConfigMap("ax1", v), h.ConfigMap("c", v))
	}
	guarded(w, "url: "+prometheus.URL, "version: 1.0.0")
	w.Apply(0)
	guarded(w, "url: "+prometheus.URL, "version: 2.0.0")
	w.Apply(1, "ax1: errors: it does not hold", "promql gives 1") // As a pattern, a.1 would have matched two series.
	w.Has(h.ConfigMaps, "c", "data.v", "1.0.0")
	prometheus.Set(map[string]float64{`errors{pool="ax1"}`: 0})
	w.Apply(1, "hopwise retry shop")
	w.Run("retry", "shop").Want(0)
	w.Apply(0, "Ready at 2.0.0")
}

func TestNothingPassesWithoutOneNumber(t *testing.T) {
	w := world(t)
	prometheus := metrics.Start(t, map[string]float64{`up_to{n="1"}`: 1, `up_to{n="2"}`: 1})
	installShop(w)
	w.Mark()
	for query, want := range map[string]string{
		"absent_series": "no series", "up_to": "2 series", "0/0": "NaN", "up_to[1m]": "a range", "sum(": "bad_data",
	} {
		guarded(w, "url: "+prometheus.URL, fmt.Sprintf(`version: 2.0.0, checks: [{name: fine, expect: "!(promql('%s') > 5) || true"}]`, query))
		w.Apply(1, "the check fine does not hold", want)
	}
	w.WroteNothing()
	prometheus.Stop()
	for _, action := range []string{`wait: {until: "promql('1') == 1", for: 1s}`, `verify: {expect: "promql('1') == 1"}`} {
		guarded(w, "url: "+prometheus.URL, "version: 2.0.0, actions: [{name: fine, timeout: 500ms, "+action+"}]")
		w.Apply(3, "Waiting at 1.0.0", "Prometheus cannot be reached")
	}
}

func TestPrometheusBehindALogin(t *testing.T) {
	w := world(t)
	backend, err := url.Parse(metrics.Start(t, nil).URL)
	w.Must(err)
	var want atomic.Value
	front := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch given := r.Header.Get("Authorization"); {
		case given != want.Load() || r.Header.Get("X-Scope-OrgID") != "eu" || r.Header.Get("THANOS-TENANT") != "eu":
			out.WriteHeader(http.StatusUnprocessableEntity)
			fmt.Fprintf(out, `{"status": "error", "errorType": "login", "error": %q}`, "refused: "+given)
		case strings.HasPrefix(r.URL.Path, "/moved"):
			http.Redirect(out, r, strings.Replace(r.URL.Path, "/moved", "/prometheus", 1), http.StatusTemporaryRedirect)
		case strings.HasPrefix(r.URL.Path, "/large"):
			_, _ = out.Write(bytes.Repeat([]byte(" "), 2<<20))
		default:
			http.StripPrefix("/prometheus", httputil.NewSingleHostReverseProxy(backend)).ServeHTTP(out, r)
		}
	}))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(front.Close)
	installShop(w)
	authority := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	try := func(path string, login map[string]string) h.Result {
		data, err := json.Marshal(login)
		w.Must(err)
		w.Kubectl("delete", "secret", "login", "-n", w.State, "--ignore-not-found")
		w.Create(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: %s}, stringData: %s}", w.State, data))
		guarded(w, "secret: login, tenant: eu, url: "+front.URL+path, `version: 2.0.0, checks: [{name: fine, expect: "promql('1') == 1"}]`)
		return w.Run("apply", "--dry-run")
	}
	want.Store("Bearer right-token")
	try("/prometheus", map[string]string{"token": "right-token"}).Want(1, "unknown authority")
	if r := try("/prometheus", map[string]string{"token": "wrong-token", "ca.crt": authority}).Want(1, "refused"); strings.Contains(r.Out+r.Err, "wrong-token") {
		t.Errorf("the token is shown: %s", r.Out)
	}
	try("/moved", map[string]string{"token": "right-token", "ca.crt": authority}).Want(1, "give url the address that it leads to")
	try("/prometheus/", map[string]string{"token": "right-token\n", "ca.crt": authority}).Want(0)
	try("/large", map[string]string{"token": "right-token", "ca.crt": authority}).Want(1, "limit of 1 MiB")
	want.Store("Basic " + base64.StdEncoding.EncodeToString([]byte("user:pass")))
	try("/prometheus", map[string]string{"username": "user", "password": "pass", "ca.crt": authority}).Want(0)
}

func TestWaitForCountsOnlyUnbrokenTimeThatWasWatched(t *testing.T) {
	w := world(t)
	installShop(w)
	w.Create(h.ConfigMap("gate", "open"))
	w.Want(`shop: {version: 2.0.0, actions: [{name: steady, wait: {until: "get('v1', 'ConfigMap', '$NS', 'gate').data.v == 'open'", for: 6s}}]}`)
	agent := w.Agent()
	left := func() (seconds int) {
		if match := regexp.MustCompile(`(\d+)s left`).FindStringSubmatch(w.Status("shop").Message); match != nil {
			seconds, _ = strconv.Atoi(match[1])
		}
		return seconds
	}
	w.Eventually(func() error {
		if seconds := left(); seconds == 0 || seconds > 5 {
			return errors.New("no time has been counted")
		}
		return nil
	})
	w.Patch(h.ConfigMaps, "gate", "data: {v: shut}")
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "waiting until")
	opened := time.Now()
	w.Patch(h.ConfigMaps, "gate", "data: {v: open}")
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "left")
	agent.Kill()
	watched := time.Since(opened)
	w.FreeLease()
	w.Run("plan").Want(0) // Time passes, and no Hopwise watches.
	restarted := time.Now()
	w.Apply(0, "Ready at 2.0.0")
	watched += time.Since(restarted)
	if watched < 6*time.Second {
		t.Errorf("the condition was watched for only %s", watched)
	}
}
