// Package metrics runs a real Prometheus, on loopback, that scrapes series which a test sets.
package metrics

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hopwise.dev/hopwise/test/programs"
)

// Prometheus runs until its test ends.
type Prometheus struct {
	URL string
	// Stop ends it sooner.
	Stop func()

	t      testing.TB
	mu     sync.Mutex
	series map[string]float64
}

const config = `global: {scrape_interval: 1s, scrape_timeout: 1s}
scrape_configs: [{job_name: test, static_configs: [{targets: [%q]}]}]
`

// Start returns once Prometheus has the series, such as errors{pool="a"}.
func Start(t testing.TB, series map[string]float64) *Prometheus {
	t.Helper()
	programs.Need(t, "prometheus")
	p := &Prometheus{t: t, series: map[string]float64{}}
	dir := t.TempDir()
	exporter := httptest.NewServer(http.HandlerFunc(p.export))
	t.Cleanup(exporter.Close)
	text := fmt.Sprintf(config, exporter.Listener.Addr())
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p.URL = "http://" + free.Addr().String()
	cmd := exec.Command("prometheus", "--config.file=config.yaml", "--storage.tsdb.path=data", "--web.listen-address="+free.Addr().String())
	cmd.Dir = dir
	if err := errors.Join(free.Close(), os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(text), 0o644), cmd.Start()); err != nil {
		t.Fatal(err)
	}
	p.Stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // It was killed.
	})
	t.Cleanup(p.Stop)
	p.Set(series)
	return p
}

func (p *Prometheus) export(w http.ResponseWriter, _ *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for name, value := range p.series {
		fmt.Fprintln(w, name, value)
	}
}

// Set gives series their values, and returns once Prometheus has scraped them.
func (p *Prometheus) Set(series map[string]float64) {
	p.t.Helper()
	p.mu.Lock()
	maps.Copy(p.series, series)
	p.series["test_changes"]++
	query := p.URL + "/api/v1/query?query=" + url.QueryEscape(fmt.Sprint("test_changes == ", p.series["test_changes"]))
	p.mu.Unlock()
	err := wait.PollUntilContextTimeout(p.t.Context(), 50*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) {
		response, err := http.Get(query)
		if err != nil {
			return false, nil //nolint:nilerr // It is starting.
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return bytes.Contains(body, []byte(`"value"`)), err
	})
	if err != nil {
		p.t.Fatalf("waiting for Prometheus to scrape: %v", err)
	}
}
