package record

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
)

// degradedFor is how long a release is unhealthy before its soak breaks, and people are told.
const degradedFor = 5 * time.Minute

// The condition that a status has while the installed release is unhealthy, and its reasons.
const (
	degradedCondition = "Degraded"
	reasonRecent      = "Recent"
	reasonLasting     = "Lasting"
	reasonRestarting  = "Restarting"
)

// Degradation is what a status says of an unhealthy release.
type Degradation struct {
	// Since is when the release became unhealthy. It is zero if the release is healthy.
	Since time.Time
	// Lasting is set once the release has been unhealthy for degradedFor, or a container keeps restarting.
	Lasting bool
}

// DegradationOf reads the degradation from a status. A status that an earlier Hopwise wrote has only the phase, and no
// condition.
func DegradationOf(s api.InstallationStatus) Degradation {
	var d Degradation
	if c := meta.FindStatusCondition(s.Conditions, degradedCondition); c != nil {
		d.Since = c.LastTransitionTime.Time
		d.Lasting = c.Reason != reasonRecent
	}
	phaseHasTime := s.Phase == api.PhaseDegraded && s.Since != nil
	if phaseHasTime && (d.Since.IsZero() || s.Since.Time.Before(d.Since)) {
		d.Since = s.Since.Time
	}
	return d
}

// Due returns when a release that is unhealthy now will have been unhealthy for degradedFor. It returns zero if the
// degradation already counts as lasting.
func (d Degradation) Due(now time.Time) time.Time {
	due := cmp.Or(d.Since, now).Add(degradedFor)
	if d.Lasting || !now.Before(due) {
		return time.Time{}
	}
	return due
}

// noteDegraded maintains the Degraded condition, which times an unhealthy release across restarts and changes of phase.
func (o Observation) noteDegraded(s *api.InstallationStatus) {
	if s.Phase != api.PhaseDegraded && !s.Degraded {
		meta.RemoveStatusCondition(&s.Conditions, degradedCondition)
		return
	}
	last := DegradationOf(o.Stored.Status)
	reason := reasonRecent
	if o.Restarting {
		reason = reasonRestarting
	} else if last.Due(o.Now).IsZero() {
		reason = reasonLasting
	}
	meta.SetStatusCondition(&s.Conditions, metav1.Condition{
		Type: degradedCondition, Status: metav1.ConditionTrue, Reason: reason,
		ObservedGeneration: s.ObservedGeneration, LastTransitionTime: Stamp(cmp.Or(last.Since, o.Now)),
	})
}
