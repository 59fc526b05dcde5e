package window

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/labels"

	"hopwise.dev/hopwise/pkg/api"
)

type window struct {
	schedule cron.Schedule
	duration time.Duration
	zone     *time.Location
	units    labels.Selector
	text     string
}

func parseWindow(spec api.Window) (window, error) {
	schedule, scheduleErr := parseSchedule(spec.Schedule)
	zone, zoneErr := parseZone(spec.TimeZone)
	duration, durationErr := time.ParseDuration(string(spec.Duration))
	if durationErr != nil || duration <= 0 {
		durationErr = fmt.Errorf("duration %q is not a length of time; write it as in 90m, 4h or 48h", spec.Duration)
	}
	units, unitsErr := labels.Parse(spec.Units)
	if unitsErr != nil {
		unitsErr = fmt.Errorf(`units %q is not a label selector; write it as in "tenant=radio"`, spec.Units)
	}
	return window{schedule, duration, zone, units, describeWindow(spec)}, errors.Join(scheduleErr, durationErr, zoneErr, unitsErr)
}

func parseSchedule(text string) (cron.Schedule, error) {
	const remedy = `write minute, hour, day of month, month and day of week, as in "0 2 * * SAT"`
	if strings.Contains(text, "TZ=") {
		return nil, fmt.Errorf("schedule %q names a time zone; put that in timeZone", text)
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return nil, fmt.Errorf("schedule %q is not valid: %w; %s", text, err, remedy)
	}
	if _, fixed := schedule.(*cron.SpecSchedule); !fixed {
		return nil, fmt.Errorf("schedule %q has no fixed times; %s", text, remedy)
	}
	if schedule.Next(time.Unix(0, 0).UTC()).IsZero() {
		return nil, fmt.Errorf("schedule %q never comes; %s", text, remedy)
	}
	return schedule, nil
}

// openingAfter returns the window's first opening after t, or zero. It runs the schedule on the wall clock, where every
// time comes exactly once. Run in the zone itself, cron loses an opening in the hour that daylight saving skips, and
// doubles an opening in the hour that it repeats.
func (w window) openingAfter(t time.Time) time.Time {
	for wall := w.schedule.Next(wallClock(t, w.zone)); !wall.IsZero(); wall = w.schedule.Next(wall) {
		if opening := firstMoment(wall, w.zone); opening.After(t) {
			return opening
		}
	}
	return time.Time{}
}

// firstOpen returns the first moment from t on that is in one of the windows, or zero.
func firstOpen(t time.Time, windows []window) time.Time {
	if len(windows) == 0 {
		return t
	}
	var first time.Time
	for _, w := range windows {
		switch opening := w.openingAfter(t.Add(-w.duration)); {
		case opening.IsZero():
		case !opening.After(t):
			return t
		case first.IsZero() || opening.Before(first):
			first = opening
		}
	}
	return first
}
