package status

import (
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// EventKind says what an event tells of.
type EventKind int

// The kinds.
const (
	// Stands reports how a pass ended.
	Stands EventKind = iota
	StepBegan
	HopBegan
	HopEnded
	HopFailed
	// Repaired tells of an object that had drifted.
	Repaired
)

// Event is progress, for logs, Kubernetes Events and metrics. Its texts hold no secrets.
type Event struct {
	Kind EventKind
	Report
	// Hop is set for the three kinds of event that are about a hop.
	Hop HopID
	// Detail is the reason for a hop that began, or the message of a hop that failed.
	Detail string
	// Took is how long a hop that ended took.
	Took time.Duration
	// Object is the object that was repaired.
	Object object.ID
	// Awaits says what the installation waits for, where its phase is Waiting.
	Awaits step.Awaited
}

// HopID identifies a hop.
type HopID struct {
	Kind     plan.Kind
	From, To version.Version
}

// String names the hop in a sentence.
func (h HopID) String() string { return plan.Describe(h.Kind, h.From, h.To) }
