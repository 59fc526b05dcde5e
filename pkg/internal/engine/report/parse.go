package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

const (
	// maxItems bounds each list, far above what Hopwise writes. Empty items take little JSON and much memory.
	maxItems = 1000
)

var (
	namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,252}$`)
	phases      = []api.Phase{
		"", api.PhaseReady, api.PhaseUpgrading, api.PhaseWaiting, api.PhaseBlocked, api.PhaseFailed, api.PhaseDegraded,
	}
)

// Parse reads a report, which anyone who can push may have written. No text of the result can control a terminal.
func Parse(data []byte, cluster string, now time.Time) (*Report, error) {
	var r Report
	err := json.Unmarshal(data, &r)
	switch {
	case r.Format > Format:
		return nil, fmt.Errorf("it has the format %d, which is from a newer Hopwise\n  upgrade this program", r.Format)
	case err != nil:
		return nil, fmt.Errorf("it is malformed: %s", clean(err.Error()))
	case r.Format < 1 || r.ReportedAt.IsZero() || r.Products == nil:
		return nil, errors.New("it is malformed: it lacks format, reportedAt or products")
	case r.Cluster != cluster:
		return nil, fmt.Errorf("it is about another cluster, %q", clean(r.Cluster))
	case r.ReportedAt.After(now.Add(record.ClockSkew)):
		return nil, fmt.Errorf("it is dated in the future, at %s\n"+
			"  check the cluster's clock, and this machine's", r.ReportedAt.UTC().Format(time.RFC3339))
	case r.Namespace != "" && !namePattern.MatchString(r.Namespace):
		return nil, errors.New("it is malformed: its namespace has a name that none can have")
	case len(r.Products) > maxItems:
		return nil, errors.New("it is malformed: it has too many products")
	}
	cleanAll(&r.Commit, &r.Hopwise, &r.Kubernetes, &r.GitFault)
	seen := map[string]bool{}
	for i := range r.Products {
		in := &r.Products[i]
		if fault := in.fault(); fault != "" || seen[in.Name] {
			if fault == "" {
				fault = "is listed twice"
			}
			return nil, fmt.Errorf("it is malformed: the installation %q %s", clean(in.Name), fault)
		}
		seen[in.Name] = true
		in.Remedies = problem.Steering(in.Name, in.Remedies)
		in.clean()
		if in.Uninstalled && in.Phase == api.PhaseReady {
			in.Phase = api.PhaseUninstalled
		}
		in.Uninstalled = false
	}
	return &r, nil
}

func (in *Installation) fault() string {
	switch _, err := version.Parse(in.Version); {
	case !namePattern.MatchString(in.Name):
		return "has a name that none can have"
	case !slices.Contains(phases, in.Phase):
		return "has an unknown phase"
	case in.Version != "" && err != nil:
		return "has a version that is none"
	case max(len(in.Path), len(in.Steps), len(in.Units), len(in.Approvals), len(in.Given),
		len(in.Warnings), len(in.Soaks), len(in.Hops), len(in.Remedies), len(in.Upgrades), len(in.Setbacks)) > maxItems:
		return "has a list that is too long"
	case slices.ContainsFunc(in.Soaks, func(s api.Soak) bool { return s.Since.IsZero() }):
		return "has a soak with no start"
	}
	return ""
}

func (in *Installation) clean() {
	cleanAll(&in.Product, &in.Version, &in.Target, &in.Message, &in.Commit, &in.WaitingFor, &in.Digest)
	for _, list := range [][]string{in.Path, in.Steps, in.Approvals, in.Given, in.Warnings} {
		for i := range list {
			cleanAll(&list[i])
		}
	}
	for i := range in.Units {
		cleanAll(&in.Units[i].Name, &in.Units[i].State, &in.Units[i].Version, &in.Units[i].Message)
	}
	for i := range in.Remedies {
		cleanAll(&in.Remedies[i].Purpose, &in.Remedies[i].Command[len(in.Remedies[i].Command)-1])
	}
	for i := range in.Hops {
		cleanAll(&in.Hops[i].Kind, &in.Hops[i].From, &in.Hops[i].To, &in.Hops[i].Result)
	}
}

func cleanAll(texts ...*string) {
	for _, text := range texts {
		*text = clean(*text)
	}
}

func clean(text string) string {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return terminal.Clip(terminal.Line(text), 2*maxText)
		}
	}
	return terminal.Clip(text, 2*maxText)
}
