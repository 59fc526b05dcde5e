// Package metrics exposes the state of an agent and its installations to Prometheus.
package metrics

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Git is the state of the agent's pulls.
type Git struct {
	// Commit is the last good commit. Succeeded is when that commit was last found to be the head.
	Commit    string
	Succeeded time.Time
	// Untrusted is set while the head is refused for its signature.
	Untrusted bool
	// Misnamed is set while Commit lacks the cluster or a product that the agent was given, or its cluster file is broken.
	Misnamed bool
}

// Metrics is safe for concurrent use.
type Metrics struct {
	*installations
	registry *prometheus.Registry
	leader   prometheus.Gauge
	pulls    *prometheus.CounterVec
	hooks    *prometheus.CounterVec
}

// New returns metrics that call git at each scrape.
func New(version string, now func() time.Time, git func() Git) *Metrics {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	m := &Metrics{
		installations: newInstallations(with, now),
		registry:      registry,
		leader:        with.NewGauge(prometheus.GaugeOpts{Name: "hopwise_leader", Help: "1 while this agent holds the lease."}),
		pulls: with.NewCounterVec(prometheus.CounterOpts{Name: "hopwise_git_pulls_total", Help: "Pulls, idle ones too, by result."},
			[]string{"result"}),
		hooks: with.NewCounterVec(
			prometheus.CounterOpts{Name: "hopwise_webhook_requests_total", Help: "Calls of the webhook, by HTTP status."},
			[]string{"code"},
		),
	}
	with.NewGauge(prometheus.GaugeOpts{
		Name: "hopwise_build_info", Help: "The agent's version.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	registry.MustRegister(m.installations, gitCollector{git, now, now()}, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

// CountHooks counts the answers of the webhook's handler.
func (m *Metrics) CountHooks(hook http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.hooks, hook)
}

// Pulled counts a pull.
func (m *Metrics) Pulled(result string) { m.pulls.WithLabelValues(result).Inc() }

// Lead marks the agent as the leader, until resign is called. Only a leader exposes the state of the installations.
func (m *Metrics) Lead() (resign func()) {
	m.leader.Set(1)
	return func() {
		m.leader.Set(0)
		m.forgetAll()
	}
}

var (
	pullAge = prometheus.NewDesc("hopwise_git_last_good_pull_age_seconds",
		"Time since the last good pull or, with none, since the agent started.", nil, nil)
	commit    = prometheus.NewDesc("hopwise_git_commit_info", "The last good commit.", []string{"commit"}, nil)
	untrusted = prometheus.NewDesc("hopwise_git_head_untrusted",
		"1 while the newest commit is refused for its signature.", nil, nil)
	misnamed = prometheus.NewDesc("hopwise_cluster_file_unusable",
		"1 while the cluster file is missing or broken, or lacks a product that the agent was given.", nil, nil)
)

type gitCollector struct {
	git     func() Git
	now     func() time.Time
	started time.Time
}

func (gitCollector) Describe(to chan<- *prometheus.Desc) {
	describe(to, pullAge, commit, untrusted, misnamed)
}

func (c gitCollector) Collect(to chan<- prometheus.Metric) {
	git := c.git()
	since := c.started
	if git.Commit != "" {
		since = git.Succeeded
		to <- gauge(commit, 1, git.Commit)
	}
	to <- gauge(pullAge, c.now().Sub(since).Seconds())
	to <- gauge(untrusted, oneIf(git.Untrusted))
	to <- gauge(misnamed, oneIf(git.Misnamed))
}

func describe(to chan<- *prometheus.Desc, all ...*prometheus.Desc) {
	for _, desc := range all {
		to <- desc
	}
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	if err != nil {
		return prometheus.NewInvalidMetric(desc, err)
	}
	return metric
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
