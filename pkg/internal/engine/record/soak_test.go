package record

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// play makes a status for each moment, written as "SECOND PHASE VERSION TARGET FILES". The files are - while a hop is
// pending, and ? where there is no commit. The phase may go on with /PHASE, for the installed release.
// A last word, restarting, says that a container keeps doing so.
// It returns the spans as "VERSION/FILES SINCE-UNTIL", with ! for a broken one.
func play(t *testing.T, reports *api.Reports, moments ...string) string {
	stored := &api.Installation{}
	for _, moment := range moments {
		var second int64
		var s api.InstallationStatus
		var digest string
		if _, err := fmt.Sscan(moment, &second, &s.Phase, &s.Version, &s.Target, &digest); err != nil {
			t.Fatal(err)
		}
		s.Version = s.Version + ".0.0"
		s.Target = s.Target + ".0.0"
		o := Observation{Stored: stored, Record: New(), Now: time.Unix(second, 0), Restarting: strings.HasSuffix(moment, " restarting")}
		o.Record.Installed = &render.Release{Scope: render.Scope{Version: version.MustParse(s.Version)}}
		if digest != "?" {
			o.HasCommit = true
			o.Cluster = &catalog.Cluster{Reports: reports}
		}
		if digest != "?" && digest != "-" {
			o.Contents.Running = &api.Content{Version: s.Version, Files: digest}
		}
		phase, installed, _ := strings.Cut(string(s.Phase), "/")
		s.Phase = api.Phase(phase)
		s.Degraded = installed == string(api.PhaseDegraded)
		s.Conditions = slices.Clone(stored.Status.Conditions)
		o.Installed = api.Phase(installed)
		o.Continue(&s)
		stored.Status = s
	}
	var spans []string
	for _, s := range stored.Status.Soaks {
		text := fmt.Sprintf("%s/%s %d-", strings.TrimSuffix(s.Version, ".0.0"), s.Files, s.Since.Unix())
		if s.Until != nil {
			text += fmt.Sprint(s.Until.Unix())
		}
		if s.Broken {
			text += "!"
		}
		spans = append(spans, text)
	}
	return strings.Join(spans, ", ")
}

func TestSoaks(t *testing.T) {
	for name, c := range map[string]struct{ moments, want string }{
		"passes change nothing":        {"5 Ready 1 1 a; 9 Ready 1 1 a", "1/a 1-"},
		"a version starts from zero":   {"5 Upgrading 1 2 -; 9 Ready 2 2 b", "1/a 1-5, 2/b 9-"},
		"the next one's failure":       {"5 Upgrading 1 2 -; 9 Failed 1 2 -", "1/a 1-5"},
		"healthy behind a window":      {"5 Waiting/Ready 1 2 -; 9 Upgrading 1 2 -", "1/a 1-9"},
		"degraded behind a window":     {"5 Waiting/Degraded 1 2 -; 305 Waiting/Degraded 1 2 -", "1/a 1-305!"},
		"resumed behind a window":      {"5 Waiting 1 2 -; 9 Waiting/Ready 1 2 -", "1/a 1-5, 1/a 9-"},
		"degraded":                     {"5 Degraded 1 1 a; 304 Degraded 1 1 a; 305 Degraded 1 1 a", "1/a 1-305!"},
		"degraded briefly, twice":      {"5 Degraded 1 1 a; 300 Ready 1 1 a; 301 Degraded 1 1 a; 600 Degraded 1 1 a", "1/a 1-"},
		"degraded across phases":       {"5 Degraded 1 1 a; 200 Waiting/Degraded 1 2 -; 305 Waiting/Degraded 1 2 -", "1/a 1-305!"},
		"a crash loop":                 {"5 Degraded 1 1 a restarting", "1/a 1-5!"},
		"degraded after a wait":        {"5 Waiting 1 2 -; 7 Degraded 1 1 a restarting", "1/a 1-5!"},
		"a failed change of values":    {"5 Upgrading 1 1 -; 7 Failed 1 1 -", "1/a 1-5"},
		"recovery starts again":        {"5 Degraded 1 1 a restarting; 9 Ready 1 1 a", "1/a 9-"},
		"other files start again":      {"5 Ready 1 1 b", "1/a 1-5, 1/b 5-"},
		"a clock that was ahead":       {"1000 Ready 1 1 b; 5 Ready 1 1 b", "1/a 1-1000, 1/b 5-"},
		"a pause keeps the longest":    {"50 Waiting 1 1 a; 60 Ready 1 1 a; 61 Upgrading 1 1 -; 62 Ready 1 1 a", "1/a 1-50, 1/a 62-"},
		"a fault breaks that one too":  {"50 Waiting 1 1 a; 60 Ready 1 1 a; 61 Degraded 1 1 a restarting", "1/a 1-50!, 1/a 60-61!"},
		"a restart while git is down":  {"5 Ready 1 1 ?; 9 Ready 1 1 a", "1/a 1-"},
		"degraded while git is down":   {"5 Degraded 1 1 ? restarting", "1/a 1-5!"},
		"ready with a change to apply": {"5 Ready 1 1 -", "1/a 1-5"},
	} {
		if got := play(t, &api.Reports{}, strings.Split("1 Ready 1 1 a; "+c.moments, "; ")...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	if got := play(t, nil, "1 Ready 1 1 -", "2 Ready 1 1 ?"); got != "" {
		t.Errorf("a cluster that does not report has %q", got)
	}
}

func TestABurstOfCommitsKeepsAFinishedSoak(t *testing.T) {
	moments := []string{"0 Ready 1 1 a"}
	for i := 100; i <= 100+3*maxSoaks; i++ {
		moments = append(moments, fmt.Sprintf("%d Ready %[1]d %[1]d a", i))
	}
	if got := play(t, &api.Reports{}, moments...); strings.Count(got, "/") != maxSoaks || !strings.HasSuffix(got, "160/a 160-") || !strings.HasPrefix(got, "1/a 0-100") {
		t.Errorf("got %s", got)
	}
}
