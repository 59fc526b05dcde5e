package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/cli/internal/screen"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
)

// plainInterval is the least time between two lines that say what a running step waits for, if the output is a pipe.
const plainInterval = 2 * time.Second

// progress shows events: on a terminal with a live line for each installation, and in a pipe as plain lines.
type progress struct {
	screen *screen.Screen

	mu   sync.Mutex
	last map[string]shown
}

type shown struct {
	text string
	at   time.Time
}

func newProgress(w io.Writer) *progress {
	return &progress{screen: screen.New(w), last: map[string]shown{}}
}

func (p *progress) close()          { p.screen.Close() }
func (p *progress) say(text string) { p.screen.Print(text) }

func (p *progress) observe(e status.Event) {
	switch e.Kind {
	case status.HopBegan:
		p.say(about(e.Name, fmt.Sprintf("starting %s: %s", e.Hop.String(), e.Detail)))
		for _, warning := range e.Warnings {
			p.say(about(e.Name, "warning: "+warning))
		}
	case status.HopEnded:
		p.say(about(e.Name, fmt.Sprintf("finished %s in %s", e.Hop.String(), e.Took.Round(100*time.Millisecond))))
	case status.Repaired:
		p.say(about(e.Name, "repaired "+e.Object.String()))
	case status.StepBegan, status.Stands:
		p.showState(e)
	}
}

func (p *progress) showState(e status.Event) {
	line, _, _ := strings.Cut(e.Message, "\n")
	line = about(e.Name, line)
	inProgress := e.Phase == api.PhaseUpgrading || e.Phase == api.PhaseWaiting
	if e.Message == "" || !inProgress {
		line = ""
	}
	if p.screen.Live() {
		p.screen.Set(e.Name, line)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.last[e.Name]
	due := e.Kind == status.StepBegan || e.Phase == api.PhaseWaiting || time.Since(last.at) >= plainInterval
	if due && line != "" && line != last.text {
		p.last[e.Name] = shown{line, time.Now()}
		p.say(line)
	}
}
