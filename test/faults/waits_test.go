package faults

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/standin"
)

func phaseAlone(r standin.Report) map[string]any {
	if r.Busy {
		return map[string]any{"phase": "Upgrading"}
	}
	return map[string]any{"phase": "Running"}
}

// throughAStop cuts a path of two hops short. The operator, which is slow to react, must finish each version all the same.
func throughAStop(t *testing.T, habits standin.Habits, objects func(version string) []string, installed func(*h.World)) {
	var operators sync.Map
	habits.Reaction = 500 * time.Millisecond
	habits.Status = phaseAlone
	habits.Workload = true
	atEachCut(t, func(w *h.World) {
		for _, version := range []string{"1", "2", "3"} {
			w.Release("shop/"+version+".0.0", "settle: 2s", append(objects(version), h.CRD("", "v1"))...)
		}
		w.Write("releases/shop/product.yaml", "namespace: $NS\nstops: [2.0.0]\n")
		operators.Store(w, standin.Operate(w.T, w.Sandbox.Config(), w.Expand("$NS.example.com/v1"), w.NS, habits))
		w.Want("shop: {version: 1.0.0}")
		w.Apply(0)
		installed(w)
		w.AwaitField(h.Widgets("v1"), "db", "status.phase", "Running")
		w.AwaitField(h.Deployments, "of-db", "status.availableReplicas", "1")
		w.Want("shop: {version: 3.0.0}")
	}, func(w *h.World) {
		w.Apply(0, "Ready at 3.0.0")
		operator, _ := operators.Load(w)
		if got := operator.(*standin.Operator).Finished("db"); !slices.Equal(got, []string{"1", "2", "3"}) {
			w.T.Errorf("the operator has finished %q", got)
		}
	})
}

func TestCutWaitForAResource(t *testing.T) {
	widget := func(version string) []string { return []string{h.Widget("v1", "db", "{version: '"+version+"'}")} }
	throughAStop(t, standin.Habits{}, widget, func(*h.World) {})
}

func TestCutWaitForOperands(t *testing.T) {
	operator := func(version string) []string { return []string{h.Deployment("operator", "operator:"+version)} }
	throughAStop(t, standin.Habits{Follows: "operator"}, operator, func(w *h.World) { w.Create(h.Widget("v1", "db", "{}")) })
}

// The pull fails in the one, and the Job never starts in the other. Either hop must go back, and leave nothing that could run.
func TestCutWayBackFromWhatNeverRan(t *testing.T) {
	for name, c := range map[string]struct{ image, job string }{
		"a failed pull":   {"never-starts", h.Job("migrate", "migrate")},
		"a suspended Job": {"web:2", h.Job("migrate", "migrate", "suspend: true")},
	} {
		t.Run(name, func(t *testing.T) {
			atEachCut(t, func(w *h.World) {
				w.Release("shop/1.0.0", "", h.Deployment("web", "web:1"))
				w.Release("shop/2.0.0", "actions: [{name: migrate, job: ../job.yaml, timeout: 500ms}]", h.Deployment("web", c.image))
				w.Write("releases/shop/job.yaml", c.job)
				w.Want("shop: {version: 1.0.0}")
				w.Apply(0)
				w.Want("shop: {version: 2.0.0}")
				w.Apply(1)
				w.Want("shop: {version: 1.0.0}")
			}, func(w *h.World) {
				w.Apply(0, "Ready at 1.0.0")
				if left := w.Kubectl("get", "jobs,pods", "-o", "name"); strings.Count(left, "\n") != 1 {
					w.T.Errorf("want the pod of web alone, among:\n%s", left)
				}
			})
		})
	}
}
