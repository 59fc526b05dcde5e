package faults

import (
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

const concurrency = 2

var units = []string{"a", "b", "c"}

// everyAction has each kind of action, and a rollout whose units note when they enter and leave.
var everyAction = &scenario{
	resources: []string{h.ConfigMaps, h.Deployments},
	write: func(w *h.World) {
		for _, version := range []string{"1.0.0", "2.0.0"} {
			objects := []string{h.ConfigMap("only-"+version, "x")}
			for _, unit := range units {
				objects = append(objects, h.Deployment(unit, "pool:"+version))
			}
			w.Release("shop/"+version, `
components:
  - name: pools
    rollout:
      select: {kind: Deployment}
      concurrency: 2
      beforeEach: [{name: enter, patch: {select: {kind: ConfigMap, name: "user-enter-{{ .Unit.metadata.name }}"}, merge: {data: {v: in}}}}]
      afterEach:
        - {name: verify, job: verify.yaml.tmpl}
        - {name: leave, patch: {select: {kind: ConfigMap, name: "user-leave-{{ .Unit.metadata.name }}"}, merge: {data: {v: out}}}}
actions:
  - {name: migrate, job: migrate.yaml}
  - {name: append, patch: {select: {kind: ConfigMap, name: user-log}, merge: {data: {v: "{{ .Object.data.v }}+"}}}}
  - {name: stop, patch: {select: {kind: Deployment, name: a}, json: [{op: replace, path: /spec/replicas, value: 0}]}}
  - {name: clear, delete: {select: {kind: ConfigMap, name: user-cache}}}
  - {name: settle, wait: {duration: 10ms}}
  - {name: cleared, wait: {until: "get('v1', 'ConfigMap', '$NS', 'user-cache') == null"}}
  - {name: confirm, after: pools, approval: Go on.}`, objects...)
			w.Write("releases/shop/"+version+"/migrate.yaml", h.Job("migrate", "x", "ttlSecondsAfterFinished: 0"))
			w.Write("releases/shop/"+version+"/verify.yaml.tmpl", h.Job(`"verify-{{ .Unit.metadata.name }}"`, "x", "ttlSecondsAfterFinished: 0"))
		}
	},
}

func beforeEveryAction(w *h.World) {
	everyAction.write(w)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Create(h.ConfigMap("user-log", ""), h.ConfigMap("user-cache", "x"))
	for _, unit := range units {
		w.Create(h.ConfigMap("user-enter-"+unit, ""), h.ConfigMap("user-leave-"+unit, ""))
	}
	w.Want("shop: {version: 2.0.0}")
	w.Run("approve", "shop", "2.0.0/confirm").Want(0)
	w.Mark()
}

func ranEachActionOnce(w *h.World) {
	w.T.Helper()
	w.Apply(0, "Ready at 2.0.0")
	everyAction.equalsFreshInstall(w, "2.0.0")
	w.Has(h.ConfigMaps, "user-log", "data.v", "+")
	w.Gone(h.ConfigMaps, "user-cache")

	runs := map[string]int{}
	flying := map[string]bool{}
	left := map[string]bool{}
	for _, r := range w.Requests() {
		if !r.IsWrite() || r.Code >= 300 {
			continue
		}
		if r.Resource == "jobs" && r.Code == 201 {
			runs[r.Name[:strings.LastIndex(r.Name, "-")]]++
		} else if unit, ok := strings.CutPrefix(r.Name, "user-enter-"); ok {
			flying[unit] = true
		} else if unit, ok := strings.CutPrefix(r.Name, "user-leave-"); ok {
			delete(flying, unit)
			left[unit] = true
		}
		if len(flying) > concurrency {
			w.T.Fatalf("%v were in flight at once", flying)
		}
	}
	for _, job := range []string{"migrate", "verify-a", "verify-b", "verify-c"} {
		if runs[job] != 1 {
			w.T.Errorf("the Job %s ran %d times", job, runs[job])
		}
	}
	if len(left) != len(units) {
		w.T.Errorf("only %v were done", left)
	}
}

func TestCutActionsRunOnce(t *testing.T) {
	atEachCut(t, beforeEveryAction, ranEachActionOnce)
}
