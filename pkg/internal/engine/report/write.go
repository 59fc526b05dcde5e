package report

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const (
	maxHops  = 10
	maxUnits = 100
	maxText  = 500
)

// Of returns what a report says of an Installation.
func Of(stored *api.Installation) Installation {
	s := stored.Status
	in := Installation{Report: status.ReportOf(stored), Digest: s.Digest, Wanted: s.Wanted, Soaks: s.Soaks, Upgrades: s.Upgrades, Setbacks: s.Setbacks}
	in.Retry = s.Offers(problem.Retry(stored.Name))
	in.Message = Summary(in.Message)
	in.Warnings = status.AboutReports.Without(in.Warnings)
	in.Units = fewerUnits(in.Units, maxUnits)
	for i, warning := range in.Warnings {
		in.Warnings[i] = Summary(warning)
	}
	for i, unit := range in.Units {
		in.Units[i].Message = Summary(unit.Message)
	}
	for _, entry := range s.History {
		// Changes of values come often, and must not push the changes of version out.
		if entry.From != entry.To {
			in.Hops = append(in.Hops, HopOutcome{entry.Time.UTC(), entry.Kind, entry.From, entry.To, entry.Result})
		}
	}
	in.Hops = latest(in.Hops, maxHops)
	return in
}

func latest[T any](items []T, limit int) []T { return items[max(len(items)-limit, 0):] }

// containerMessage matches the text after a pod's reason. A container that has ended may have put the end of its log
// there.
var containerMessage = regexp.MustCompile(`(; pod \S+: \w+): .*?( \(image \S+\))?$`)

// Summary is a message's first line. The later lines can hold a pod's log, or the values of fields that differ.
func Summary(message string) string {
	first, _, _ := strings.Cut(message, "\n")
	return terminal.Clip(containerMessage.ReplaceAllString(first, "$1$2"), maxText)
}

// fewerUnits returns a copy with at most limit units. It first leaves out units that are done, and then units that have
// not begun.
func fewerUnits(units []api.UnitStatus, limit int) []api.UnitStatus {
	units = slices.Clone(units)
	for _, state := range []string{"Done", "Pending"} {
		spare := len(units) - limit
		units = slices.DeleteFunc(units, func(u api.UnitStatus) bool {
			if u.State != state {
				return false
			}
			spare--
			return spare >= 0
		})
	}
	return units[:min(len(units), limit)]
}

// Encode returns the report as JSON. It leaves out units, and then the oldest soaks and hops, if that is what it takes to stay within MaxSize.
func (r Report) Encode() ([]byte, error) {
	r.Format = Format
	r.Products = append([]Installation{}, r.Products...)
	for i := range r.Products {
		if in := &r.Products[i]; in.Phase == api.PhaseUninstalled {
			in.Phase = api.PhaseReady
			in.Uninstalled = true
		}
	}
	for _, limit := range []struct{ units, past int }{{maxUnits, maxItems}, {10, maxItems}, {0, maxItems}, {0, 6}, {0, 2}} {
		for i := range r.Products {
			in := &r.Products[i]
			in.Units = fewerUnits(in.Units, limit.units)
			in.Soaks = latest(in.Soaks, limit.past)
			in.Upgrades = latest(in.Upgrades, limit.past)
			in.Setbacks = latest(in.Setbacks, limit.past)
			in.Hops = latest(in.Hops, limit.past)
		}
		if data, err := json.Marshal(r); err != nil || len(data) < MaxSize {
			return append(data, '\n'), err
		}
	}
	return nil, fmt.Errorf("the report of %d installations is above the limit of %d bytes\n"+
		"  divide them among cluster files that have a state namespace each", len(r.Products), MaxSize)
}

// Gist is equal for two sets of installations if a change from one to the other can wait for the next heartbeat.
// A commit that changes nothing here must not make every cluster of a fleet push, nor must each pod that gets ready.
func Gist(installations []Installation) string {
	installations = slices.Clone(installations)
	for i := range installations {
		in := &installations[i]
		in.Commit = ""
		in.Units = slices.Clone(in.Units)
		for j := range in.Units {
			in.Units[j].Message = ""
		}
		if in.Phase == api.PhaseUpgrading || in.WaitingFor == string(step.AwaitsCondition) {
			in.Message = ""
		}
	}
	data, _ := json.Marshal(installations) // It has only texts and times.
	return string(data)
}
