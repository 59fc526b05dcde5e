// Package window says whether a cluster's windows and freezes let a change
// start, and if not, when they will.
package window

import (
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"hopwise.dev/hopwise/pkg/api"
)

// Calendar is a cluster's windows and freezes. The zero Calendar is always open.
type Calendar struct {
	general  []window
	forUnits []window
	freezes  []freeze
}

// Closure says why nothing may start.
type Closure struct {
	// Reason reads "outside the maintenance window" or "frozen: year end".
	Reason string
	// Opens is the next moment at which a window is open and no freeze holds. It is zero if there is no such moment.
	Opens time.Time
}

// New checks the windows and freezes, and reports the faults of all of them.
func New(windows []api.Window, freezes []api.Freeze) (Calendar, error) {
	var c Calendar
	var faults []error
	for _, spec := range windows {
		w, err := parseWindow(spec)
		faults = append(faults, err)
		if spec.Units == "" {
			c.general = append(c.general, w)
		} else {
			c.forUnits = append(c.forUnits, w)
		}
	}
	for _, spec := range freezes {
		f, err := parseFreeze(spec)
		faults = append(faults, err)
		c.freezes = append(c.freezes, f)
	}
	if err := errors.Join(faults...); err != nil {
		return Calendar{}, err
	}
	return c, nil
}

// Closed reports whether the start of a hop, or of a change of values, must wait.
func (c Calendar) Closed(now time.Time) (Closure, bool) {
	return c.closed(now, c.general)
}

// ClosedForUnit reports whether a rollout unit with these labels must wait. A unit that some window selects uses only
// those windows. Freezes hold for all units.
func (c Calendar) ClosedForUnit(now time.Time, unitLabels map[string]string) (Closure, bool) {
	own := slices.DeleteFunc(slices.Clone(c.forUnits), func(w window) bool {
		return !w.units.Matches(labels.Set(unitLabels))
	})
	if len(own) == 0 {
		return c.Closed(now)
	}
	return c.closed(now, own)
}

func (c Calendar) closed(now time.Time, windows []window) (Closure, bool) {
	opens := c.firstAllowed(now, windows)
	if f, frozen := c.freezeAt(now); frozen {
		return Closure{Reason: f.reason, Opens: opens}, true
	}
	if opens.Equal(now) {
		return Closure{}, false
	}
	return Closure{Reason: "outside the maintenance window", Opens: opens}, true
}

// firstAllowed returns the first moment from t on that is in a window and in no freeze, or zero. The loop ends, because
// each round leaves a freeze behind for good.
func (c Calendar) firstAllowed(t time.Time, windows []window) time.Time {
	for {
		t = firstOpen(t, windows)
		f, frozen := c.freezeAt(t)
		if t.IsZero() || !frozen {
			return t
		}
		t = f.end
	}
}

func (c Calendar) freezeAt(t time.Time) (freeze, bool) {
	for _, f := range c.freezes {
		if !t.Before(f.start) && t.Before(f.end) {
			return f, true
		}
	}
	return freeze{}, false
}
