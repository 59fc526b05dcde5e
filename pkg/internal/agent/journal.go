package agent

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
)

// journal writes log lines and Events for hops, steps, repairs, and each change in an installation's state. The engine
// has already redacted the texts.
type journal struct {
	log    *slog.Logger
	events *events

	mu   sync.Mutex
	last map[string]string
}

func newJournal(log *slog.Logger, events *events) *journal {
	return &journal{log: log, events: events, last: map[string]string{}}
}

func (j *journal) observe(e status.Event) {
	log := j.log.With("installation", e.Name)
	switch e.Kind {
	case status.HopBegan:
		log.Info("starting "+e.Hop.String(), "reason", e.Detail, "commit", e.Commit)
		j.events.add(e.Name, corev1.EventTypeNormal, "HopStarted",
			strings.TrimSuffix("Started "+e.Hop.String()+": "+e.Detail, ": "))
	case status.HopEnded:
		log.Info("finished "+e.Hop.String(), "seconds", e.Took.Seconds())
		j.events.add(e.Name, corev1.EventTypeNormal, "HopFinished", "Finished "+e.Hop.String())
	case status.HopFailed:
		log.Error("failed in "+e.Hop.String(), "error", e.Detail)
		j.events.add(e.Name, corev1.EventTypeWarning, "HopFailed", "Failed in "+e.Hop.String()+": "+e.Detail)
	case status.StepBegan:
		if j.changed("step "+e.Name, e.Message) {
			log.Info(e.Message)
		}
	case status.Repaired:
		log.Info("repaired drift", "object", e.Object.String())
		j.events.add(e.Name, corev1.EventTypeNormal, "DriftRepaired", "Repaired "+e.Object.String())
	case status.Stands:
		j.observeState(log, e)
	}
}

var progressInMessage = regexp.MustCompile(`\(promql gives [^)]*\)|; \S+ left$`)

func (j *journal) observeState(log *slog.Logger, e status.Event) {
	r := e.Report
	level := slog.LevelInfo
	key := string(r.Phase) + r.Version + r.Message
	switch r.Phase {
	case api.PhaseUpgrading:
		key = string(r.Phase) // The message changes with every object that gets healthy.
	case api.PhaseWaiting:
		if e.Awaits == step.AwaitsCondition { // The message has the latest value, and the time left.
			key = string(r.Phase) + r.Version + progressInMessage.ReplaceAllString(r.Message, "")
		}
	case api.PhaseBlocked, api.PhaseFailed, api.PhaseDegraded:
		level = slog.LevelError
	}
	if r.Phase == "" {
		key = "" // The installation is gone, and is forgotten.
	}
	if !j.changed(r.Name, key) || key == "" {
		return
	}
	if e.Awaits != "" {
		log = log.With("awaits", string(e.Awaits))
	}
	log.Log(context.Background(), level, string(r.Phase), "version", r.Version, "target", r.Target, "message", r.Message)
	if level == slog.LevelError {
		j.events.add(r.Name, corev1.EventTypeWarning, string(r.Phase), r.Message)
	} else if r.Phase == api.PhaseWaiting {
		j.events.add(r.Name, corev1.EventTypeNormal, string(r.Phase), r.Message)
	}
}

func (j *journal) changed(subject, state string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	changed := j.last[subject] != state
	j.last[subject] = state
	if state == "" {
		delete(j.last, subject)
	}
	return changed
}
