package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func TestBranchesAreValidAndNeverCollide(t *testing.T) {
	if got := Branch("prod") + " " + Branch("eu/prod-1.a"); got != "status/prod status/eu+prod-1.a" {
		t.Errorf("got %s", got)
	}
	piece := rapid.SampledFrom([]string{"eu", "/", "+", "%2B", ".", "lock", " ", "~", "@{", "é", "\\", "-"})
	name := rapid.Map(rapid.SliceOfN(piece, 1, 4), func(pieces []string) string { return "c" + strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		a := name.Draw(t, "a")
		b := name.Draw(t, "b")
		if err := plumbing.NewBranchReferenceName(Branch(a)).Validate(); err != nil || strings.Count(Branch(a), "/") != 1 {
			t.Fatalf("%q gives %q: %v", a, Branch(a), err)
		}
		if a != b && Branch(a) == Branch(b) {
			t.Fatalf("%q and %q are both %q", a, b, Branch(a))
		}
	})
}

func TestReadingHostileReports(t *testing.T) {
	const sound = `{"format": 1, "cluster": "eu", "reportedAt": "2026-03-02T11:59:00Z", "later": true,
		"products": [{"name": "shop", "version": "1.0.0", "phase": "Ready", "message": "", "soaks": []}]}`
	for _, c := range []struct{ old, edit, want string }{
		{"", "", "fresh "},
		{"11:59", "12:04", "fresh "},
		{"11:59", "10:59", "stale its last report is from 2026-03-02T10:59:00Z"},
		{"11:59", "12:06", "invalid its report is ignored: it is dated in the future"},
		{`"eu"`, `"us\u001b"`, `about another cluster, "us\\x1b"`},
		{`"format": 1`, `"format": 2, "products": 7`, "from a newer Hopwise"},
		{`"format": 1,`, "", "malformed: it lacks format"},
		{sound, "", "malformed"},
		{sound, "null", "malformed"},
		{sound, sound + sound, "malformed"},
		{sound, strings.Repeat("[", 100000), "malformed"},
		{`"shop"`, `"a; rm -rf"`, "has a name that none can have"},
		{`"Ready"`, `"ready"`, "unknown phase"},
		{`"1.0.0"`, `"<b>"`, "a version that is none"},
		{`[]`, `[{"version": "1.0.0"}]`, "a soak with no start"},
		{`"soaks": []`, `"units": [` + strings.Repeat("{},", maxItems) + "{}]", "too long"},
		{`"products": [`, `"products": [{"name": "shop"},`, "listed twice"},
	} {
		r := Read([]byte(strings.Replace(sound, c.old, c.edit, 1)), "eu", time.Hour, now)
		if got := string(r.State) + " " + r.Fault; !strings.Contains(got, c.want) || (r.Report == nil) != (r.State == Invalid) {
			t.Errorf("%.40s: got %q, want %q", c.edit, got, c.want)
		}
	}
}

func TestNoTextOfAReportSteersATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\x1b[2J\n\u202e"
		in := Of(&api.Installation{})
		in.Name = "shop"
		in.Product = text
		in.Target = text
		in.Message = text
		in.Commit = text
		in.WaitingFor = text
		in.Path = []string{text}
		in.Steps = []string{text}
		in.Approvals = []string{text}
		in.Warnings = []string{text}
		in.Units = []api.UnitStatus{{Name: text, State: text, Version: text, Message: text}}
		data, _ := Report{Cluster: "eu", ReportedAt: now, Commit: text, Hopwise: text, Kubernetes: text, Products: []Installation{in}}.Encode()
		r, err := Parse(data, "eu", now)
		if err != nil || strings.ContainsFunc(fmt.Sprint(*r), func(c rune) bool { return unicode.IsControl(c) || c == '\u202e' }) {
			t.Fatalf("got %q, %v", fmt.Sprint(r), err)
		}
	})
}

func TestAReportHasNoLogs(t *testing.T) {
	const message = "Job m failed; pod m-x: Error: LOG (image m:1)\nits log ends:\n  LOG\nto run it again: hopwise retry shop"
	stored := &api.Installation{Status: api.InstallationStatus{
		Message: message, Warnings: []string{message}, Units: []api.UnitStatus{{Message: message}},
		History:  []api.HistoryEntry{{From: "1.0.0", To: "2.0.0", Message: message}},
		Remedies: []api.Remedy{{Purpose: "to run it again", Command: []string{"hopwise", "retry", "shop"}}},
	}}
	stored.Name = "shop"
	in := Of(stored)
	if strings.Contains(fmt.Sprint(in), "LOG") || in.Message != "Job m failed; pod m-x: Error (image m:1)" || !in.Retry {
		t.Errorf("got %+v", in)
	}
	if stored.Status.Warnings[0] != message || stored.Status.Units[0].Message != message {
		t.Error("the Installation, which others share, was changed")
	}
}

func TestALargeClusterFitsAndKeepsItsLaggingUnits(t *testing.T) {
	units := slices.Repeat([]api.UnitStatus{{Name: "node", State: "Done", Message: strings.Repeat("m", 500)}}, 499)
	r := Report{Cluster: "eu", ReportedAt: now}
	for i := range 100 {
		stored := &api.Installation{Status: api.InstallationStatus{Units: append(units[:499:499], api.UnitStatus{State: "Deferred"})}}
		stored.Name = fmt.Sprint("p", i)
		r.Products = append(r.Products, Of(stored))
	}
	data, err := r.Encode()
	if err != nil || len(data) > MaxSize || strings.Count(string(data), "Deferred") != 100 {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func TestOnlyARealChangeIsWorthAPush(t *testing.T) {
	gist := func(s api.InstallationStatus) string { return Gist([]Installation{Of(&api.Installation{Status: s})}) }
	before := gist(api.InstallationStatus{Phase: api.PhaseUpgrading, Commit: "a", Message: "1 of 9 ready"})
	if gist(api.InstallationStatus{Phase: api.PhaseUpgrading, Commit: "b", Message: "2 of 9 ready"}) != before {
		t.Error("mere progress is a change")
	}
	if gist(api.InstallationStatus{Phase: api.PhaseFailed}) == before {
		t.Error("a failure is no change")
	}
}

// Clusters are upgraded at different times, so a later Hopwise must read this one's reports, and write none that it misreads.
func TestTheFrozenReportMeansTheSame(t *testing.T) {
	frozen, err := os.ReadFile("../../../../test/frozen/testdata/reports/format-1/report.json")
	if err != nil {
		t.Fatal(err)
	}
	r, err := Parse(frozen, "eu/prod", now)
	if err != nil {
		t.Fatal(err)
	}
	again, err := r.Encode()
	if squeeze := func(data []byte) string { return strings.Join(strings.Fields(string(data)), "") }; squeeze(again) != squeeze(frozen) {
		t.Errorf("it is written again as %s, %v", again, err)
	}
}

func TestUninstalledIsWrittenAsAPhaseThatFormat1Has(t *testing.T) {
	now := time.Now()
	gone := Installation{Report: status.Report{Name: "shop", Phase: api.PhaseUninstalled}}
	data, err := Report{Cluster: "prod", ReportedAt: now, Products: []Installation{gone}}.Encode()
	if err != nil || !strings.Contains(string(data), `"phase":"Ready"`) {
		t.Fatalf("got %s, %v", data, err)
	}
	if read, err := Parse(data, "prod", now); err != nil || read.Products[0].Phase != api.PhaseUninstalled {
		t.Errorf("got %+v, %v", read, err)
	}
}
