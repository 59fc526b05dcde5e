package engine

import (
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/drift"
	"hopwise.dev/hopwise/pkg/internal/engine/execute"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// memory is what one pass of an installation leaves for the next. It holds no decision, and a restart loses it.
type memory struct {
	stored stored
	timer  step.Timer
	causes work.Causes

	objects owned.Memo
	runs    owned.Runs
	drift   drift.Memory
	attempt execute.Attempt

	// failure is the message of the step that failed in the last pass, if one did.
	failure string
	// preflightWarnings are the warnings from the preflight of the hop under way.
	preflightWarnings []string
	// checked is the release of the last preflight, kept because a refusal may quote the release's secrets.
	checked *render.Release

	// published is when the status was last stored. announced is the work that was last announced.
	published time.Time
	announced string
	// history is the last failure to read the history of git, and when to try again.
	history struct {
		err     error
		retryAt time.Time
	}
	// helmChecked is the commit at which Helm's own record was last looked for.
	helmChecked *Wanted
	oldOwners   oldOwnersCheck
}

// startOver gives every step that is not done a new attempt, with its whole timeout.
func (m *memory) startOver() {
	m.timer.Reset()
	m.runs.Cancel()
	m.attempt = execute.Attempt{}
	m.failure = ""
}
