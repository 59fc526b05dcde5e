package admit

import (
	"context"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// play returns a world in which 1.0.0 was installed, and these events have happened since.
func play(t *testing.T, gates closable, events ...event) *world {
	t.Helper()
	s := &testCatalog{gates: gates, releases: testCatalogs()[0].releases}
	w, err := newWorld(s, noFault).after(t.Context(), asking("1.0.0"))
	for err == nil && w.goesOn() {
		w, err = w.after(t.Context(), finishing)
	}
	for _, e := range events {
		if err == nil {
			w, err = w.after(t.Context(), e)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestGates(t *testing.T) {
	freeze := committing("freeze", func(c *commit) { c.Frozen = true })
	resize := committing("other values", func(c *commit) { c.Size++ })
	slowJob := happening("a Job keeps running", func(w *world) { w.startJob(t.Context()) })
	for name, c := range map[string]struct {
		events []event
		// hop is where the hop under way leads, or "".
		hop    string
		awaits step.Awaited
		reason problem.Reason
	}{
		"an open way":                {events: []event{asking("2.0.0")}, hop: "2.0.0"},
		"a freeze":                   {events: []event{freeze, asking("2.0.0")}, awaits: step.AwaitsWindow},
		"a hotfix":                   {events: []event{freeze, asking("2.0.0"), approving("2.0.0/outside-window")}, hop: "2.0.0"},
		"another version's hotfix":   {events: []event{freeze, asking("2.0.0"), approving("2.1.0/outside-window")}, awaits: step.AwaitsWindow},
		"a hotfix that is altered":   {events: []event{freeze, busMoves, policyFlip, asking("2.0.0"), approving("2.0.0/outside-window"), resize, policyFlip}, awaits: step.AwaitsWindow},
		"an uninstall in a freeze":   {events: []event{freeze, absent}, awaits: step.AwaitsWindow},
		"a bump in a freeze":         {events: []event{busMoves, asking("2.0.0"), freeze, asking("2.1.0")}, hop: "2.0.0"},
		"a fix in a freeze":          {events: []event{busMoves, asking("2.0.0"), failing, freeze, asking("2.1.0")}, hop: "2.1.0"},
		"going back in a freeze":     {events: []event{asking("2.0.0"), freeze, policyFlip, asking("1.0.0")}, hop: "1.0.0"},
		"a product that is behind":   {events: []event{asking("2.1.0")}, awaits: step.AwaitsProduct},
		"a fix that waits for it":    {events: []event{asking("2.0.0"), failing, asking("2.1.0")}, hop: "2.0.0"},
		"that fix once it has moved": {events: []event{asking("2.0.0"), failing, asking("2.1.0"), busMoves}, hop: "2.1.0"},
		"a refused preflight":        {events: []event{policyFlip, asking("2.0.0")}, reason: problem.PreflightFailed},
		"refused values in mid-hop":  {events: []event{asking("2.0.0"), policyFlip, resize}, hop: "2.0.0", reason: problem.PreflightFailed},
		"an uninstall beside a Job":  {events: []event{asking("2.0.0"), slowJob, absent}, hop: "2.0.0", awaits: step.AwaitsJob},
		"new values beside a Job":    {events: []event{asking("2.0.0"), slowJob, resize}, hop: "2.0.0"},
	} {
		w := play(t, closable{freeze: true, bus: true, policy: true}, c.events...)
		var hop string
		if under := w.record.Journal.Hop; under != nil {
			hop = under.To.String()
		}
		reason := problem.Summarize(w.gate.Refused).Reason
		if hop != c.hop || w.gate.Wait.Awaits != c.awaits || reason != c.reason {
			t.Errorf("%s: the hop leads to %q, and the gate says %+v", name, hop, w.gate)
		}
	}
}

func TestFixThatWaitsForAnotherProductAsksToBeWokenByIt(t *testing.T) {
	a := play(t, closable{bus: true}, asking("2.0.0"), failing, asking("2.1.0")).admit(t.Context())
	if a.Decision.Kind != decide.Continue || !a.Reconsider.Peers {
		t.Errorf("the decision is %s, and it is reconsidered on %+v", a.Decision.Kind, a.Reconsider)
	}
}

func TestGatesChangeNoRecord(t *testing.T) {
	w := play(t, closable{freeze: true}, committing("freeze", func(c *commit) { c.Frozen = true }), asking("2.0.0"))
	if err := approving("2.0.0/outside-window").do(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	before := w.key()
	if a := w.admit(t.Context()); a.Decision.Kind != decide.Begin || !a.Result.Passed() || w.key() != before {
		t.Errorf("got %+v, and the record has changed: %t", a.Result, w.key() != before)
	}
}

// marked is a cluster whose one claim has a mark.
type marked struct {
	Cluster
	mark string
}

func (m marked) KeptData(context.Context, *render.Release) (map[object.ID]string, []string, error) {
	return map[object.ID]string{{Kind: "PersistentVolumeClaim", Name: "data"}: m.mark}, nil, nil
}

func TestKeptDataGate(t *testing.T) {
	w := newWorld(testCatalogs()[0], noFault)
	w.Commit.Version = "2.0.0"
	install := w.admit(t.Context()).Decision
	for mark, refused := range map[string]bool{"": false, "shop/2.0.0": false, "tool/2.0.0": false, "tool/1.0.0": true, "shop/1.0.0": true, "shop/3.0.0": true} {
		err := keptDataGate(t.Context(), Facts{Record: w.record, Cluster: marked{mark: mark}}, install).Refused
		if (err != nil) != refused || (refused && !strings.Contains(err.Error(), "set the version to "+mark[len("shop/"):])) {
			t.Errorf("%q: got %v", mark, err)
		}
	}
}
