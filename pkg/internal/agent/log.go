package agent

import (
	"context"
	"log/slog"
	"sync"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/upgrade"
)

// eventLog logs hops, steps and repairs, and each change in how an installation stands.
type eventLog struct {
	log *slog.Logger

	mu   sync.Mutex
	last map[string]string
}

func newEventLog(log *slog.Logger) *eventLog {
	return &eventLog{log: log, last: map[string]string{}}
}

func (l *eventLog) observe(e upgrade.Event) {
	log := l.log.With("installation", e.Name)
	switch e.Kind {
	case upgrade.HopBegan:
		log.Info("starting "+e.Text, "reason", e.Detail, "commit", e.Commit)
	case upgrade.HopEnded:
		log.Info("finished "+e.Text, "seconds", e.Took.Seconds())
	case upgrade.StepBegan:
		if l.changed("step "+e.Name, e.Message) {
			log.Info(e.Message)
		}
	case upgrade.Repaired:
		log.Info("repaired drift", "object", e.Text)
	case upgrade.Stands:
		l.stands(log, e.Report)
	}
}

func (l *eventLog) stands(log *slog.Logger, r upgrade.Report) {
	level, key := slog.LevelInfo, string(r.Phase)+r.Version+r.Message
	switch r.Phase {
	case api.PhaseUpgrading:
		key = string(r.Phase) // Its message changes with every object that gets healthy.
	case api.PhaseBlocked, api.PhaseFailed, api.PhaseDegraded:
		level = slog.LevelError
	}
	if r.Phase != "" && l.changed(r.Name, key) {
		log.Log(context.Background(), level, string(r.Phase), "version", r.Version, "target", r.Target, "message", r.Message)
	}
}

func (l *eventLog) changed(subject, state string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	changed := l.last[subject] != state
	l.last[subject] = state
	return changed
}
