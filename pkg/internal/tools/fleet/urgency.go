package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
)

// Urgency orders what is shown, the most urgent first.
type Urgency int

// The urgencies. The ones up to NeedsApproval are problems, which only a person can end.
const (
	Broken Urgency = iota
	Silent
	NeedsApproval
	Waiting
	Moving
	Well
	NotReporting
)

// IsProblem reports whether a person is needed.
func (u Urgency) IsProblem() bool { return u <= NeedsApproval }

// UrgencyOf returns the urgency of an installation.
func UrgencyOf(r status.Report) Urgency {
	switch {
	case r.Phase == api.PhaseFailed, r.Phase == api.PhaseBlocked, r.Phase == api.PhaseDegraded, r.Degraded:
		return Broken
	case r.Phase.AtRest():
		return Well
	case len(r.Approvals) > 0:
		return NeedsApproval
	case r.Phase == api.PhaseUpgrading:
		return Moving
	}
	return Waiting
}

// Urgency returns the urgency of the cluster's most urgent installation, if the cluster has a fresh report.
func (c Cluster) Urgency() Urgency {
	switch {
	case c.State == report.Off:
		return NotReporting
	case c.Stale:
		return Silent
	}
	most := Well
	if len(c.Problems) > 0 {
		most = Silent
	}
	for _, r := range c.Products {
		most = min(most, UrgencyOf(r))
	}
	return most
}

// Sort orders clusters by urgency, with problems first, and then by name.
func Sort(clusters []Cluster) {
	urgency := make(map[string]Urgency, len(clusters))
	for _, c := range clusters {
		urgency[c.Name] = c.Urgency()
	}
	slices.SortFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(urgency[a.Name], urgency[b.Name]), cmp.Compare(a.Name, b.Name))
	})
}

// Age gives the time from one moment to a later one in its largest unit, as in 40s, 12m, 3h or 2d.
func Age(from, to time.Time) string {
	switch age := max(to.Sub(from), 0); {
	case age < time.Minute:
		return fmt.Sprintf("%ds", age/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/(24*time.Hour))
	}
}
