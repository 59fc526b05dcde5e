package page

import (
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
)

// mostHoldups bounds the clusters that are named under one pending change.
const mostHoldups = 3

// stream is one stream, with what is on its way to it.
type stream struct {
	fleet.Stream
	Summary string
	Pending []pending
}

// pending is one installation that promote would move, or would not move yet.
type pending struct {
	promote.Decision
	mark
	Text    string
	Holdups []string
}

var promotionMarks = map[promote.State]mark{
	promote.Promoted: {"Due", "↑", "move"},
	promote.Waiting:  {"Waiting", "◔", "wait"},
	promote.Failed:   {"Failed", "✕", "bad"},
	promote.Skipped:  {"Skipped", "–", "unknown"},
}

func newStream(s fleet.Stream) stream {
	shown := stream{Stream: s, Summary: terminal.Count(s.Clusters, "cluster") + ", " + terminal.Count(len(s.Entries), "product")}
	if p := s.Promotion; p != nil {
		shown.Summary += fmt.Sprintf("; follows %s after a soak of %s", p.From, terminal.Duration(p.Soak))
	}
	for _, d := range s.Decisions {
		if d.State == promote.Current {
			continue
		}
		item := pending{Decision: d, mark: promotionMarks[d.State], Text: terminal.Text(d.Message)}
		if d.State == promote.Promoted {
			item.Text = "it has soaked, and the next run of hopwise promote moves it"
		}
		for _, holdup := range d.Clusters {
			item.Holdups = append(item.Holdups, terminal.Text(holdup.Name+": "+holdup.Reason))
		}
		item.Holdups = terminal.Few(item.Holdups, mostHoldups)
		shown.Pending = append(shown.Pending, item)
	}
	return shown
}
