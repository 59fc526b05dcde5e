package window

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
)

// Windows describes each window, as in "0 2 * * SAT for 4h (UTC)". The windows for units are left out unless units is
// set.
func (c Calendar) Windows(units bool) (texts []string) {
	for _, w := range slices.Concat(c.general, c.forUnits) {
		if units || w.units.Empty() {
			texts = append(texts, w.text)
		}
	}
	return texts
}

// Freezes describes each freeze that has not ended, as in "2027-12-20 to 2028-01-02 (frozen: year end)".
func (c Calendar) Freezes(now time.Time) (texts []string) {
	for _, f := range c.freezes {
		if f.end.After(now) {
			texts = append(texts, fmt.Sprintf("%s (%s)", f.days, f.reason))
		}
	}
	return texts
}

func describeWindow(spec api.Window) string {
	text := fmt.Sprintf("%s for %s (%s)", spec.Schedule, spec.Duration, cmp.Or(spec.TimeZone, "UTC"))
	if spec.Units != "" {
		text += " for the units " + spec.Units
	}
	return text
}
