package metrics

import (
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
)

var (
	byInstallation = []string{"installation"}

	info = prometheus.NewDesc("hopwise_installation_info", "An installation's recorded version and its target.",
		[]string{"installation", "product", "version", "target"}, nil)
	phase = prometheus.NewDesc("hopwise_installation_phase",
		"1 for the phase that an installation is in, and 0 for the others.", []string{"installation", "phase"}, nil)
	inPhase = prometheus.NewDesc("hopwise_installation_phase_seconds",
		"Time since an installation's phase began.", byInstallation, nil)
	waiting = prometheus.NewDesc("hopwise_installation_waiting",
		"1 for what an installation waits for, and 0 for the others.", []string{"installation", "reason"}, nil)

	phases = []api.Phase{api.PhaseReady, api.PhaseUpgrading, api.PhaseWaiting, api.PhaseBlocked, api.PhaseFailed, api.PhaseDegraded, api.PhaseUninstalled}
)

// installations has the series of each installation. An installation's series are deleted when the installation is.
type installations struct {
	now               func() time.Time
	hops              *prometheus.HistogramVec
	failures, repairs *prometheus.CounterVec

	mu      sync.Mutex
	reports map[string]status.Report
}

func newInstallations(with promauto.Factory, now func() time.Time) *installations {
	return &installations{
		now:     now,
		reports: map[string]status.Report{},
		hops: with.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "hopwise_hop_duration_seconds",
			Help:    "How long finished hops took, waits included.",
			Buckets: prometheus.ExponentialBuckets(1, 4, 10),
		}, byInstallation),
		failures: with.NewCounterVec(prometheus.CounterOpts{Name: "hopwise_hop_failures_total", Help: "Hops that failed."},
			byInstallation),
		repairs: with.NewCounterVec(
			prometheus.CounterOpts{Name: "hopwise_drift_repairs_total", Help: "Objects that were written back after drift."},
			byInstallation,
		),
	}
}

// Observe updates the metrics from one of the engine's events.
func (i *installations) Observe(e status.Event) {
	switch e.Kind {
	case status.HopEnded:
		i.hops.WithLabelValues(e.Name).Observe(e.Took.Seconds())
	case status.HopFailed:
		i.failures.WithLabelValues(e.Name).Inc()
	case status.Repaired:
		i.repairs.WithLabelValues(e.Name).Inc()
	case status.Stands, status.HopBegan:
		i.note(e.Report)
	}
}

func (i *installations) note(r status.Report) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if r.Phase == "" {
		delete(i.reports, r.Name)
		i.hops.DeleteLabelValues(r.Name)
		i.failures.DeleteLabelValues(r.Name)
		i.repairs.DeleteLabelValues(r.Name)
		return
	}
	i.reports[r.Name] = r
	// Create the counters at 0, because a counter that first appears at 1 shows no increase.
	i.failures.WithLabelValues(r.Name)
	i.repairs.WithLabelValues(r.Name)
}

func (i *installations) forgetAll() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.reports)
}

func (i *installations) Describe(to chan<- *prometheus.Desc) {
	describe(to, info, phase, inPhase, waiting)
}

func (i *installations) Collect(to chan<- prometheus.Metric) {
	i.mu.Lock()
	reports := maps.Clone(i.reports)
	i.mu.Unlock()
	for name, r := range reports {
		to <- gauge(info, 1, name, r.Product, r.Version, r.Target)
		for _, p := range phases {
			to <- gauge(phase, oneIf(p == r.Phase), name, string(p))
		}
		for _, reason := range step.AllAwaited {
			to <- gauge(waiting, oneIf(string(reason) == r.WaitingFor), name, string(reason))
		}
		if !r.Since.IsZero() {
			to <- gauge(inPhase, i.now().Sub(r.Since).Seconds(), name)
		}
	}
}
