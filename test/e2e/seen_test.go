package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/standin"
)

func operate(w *h.World, habits standin.Habits) *standin.Operator {
	return standin.Operate(w.T, w.Sandbox.Config(), w.Expand("$NS.example.com/v1"), w.NS, habits)
}

// throughAStop writes three releases, of which the second cannot be skipped.
func throughAStop(w *h.World, rules string, objects func(version string) []string) {
	for _, version := range []string{"1", "2", "3"} {
		w.Release("shop/"+version+".0.0", strings.ReplaceAll(rules, "$V", version), objects(version)...)
	}
	w.Write("releases/shop/product.yaml", "namespace: $NS\nstops: [2.0.0]\n")
}

func widgetAt(version string) []string {
	return []string{h.CRD("", "v1"), h.Widget("v1", "db", "{version: '"+version+"'}")}
}

func byPhase(r standin.Report) map[string]any {
	if r.Busy {
		return map[string]any{"phase": "Upgrading"}
	}
	return map[string]any{"phase": "Running"}
}

func byCondition(r standin.Report) map[string]any {
	condition := map[string]any{"type": "Ready", "status": map[bool]string{true: "False", false: "True"}[r.Busy]}
	return map[string]any{"conditions": []any{condition}}
}

func TestEveryOperatorFinishesEveryStop(t *testing.T) {
	const slow = time.Second
	const patch = `actions: [{name: raise, patch: {select: {kind: Widget, apiVersion: $NS.example.com/v1}, merge: {spec: {version: '$V'}}}%s}]`
	onlyCRD := func(string) []string { return []string{h.CRD("", "v1")} }
	for name, c := range map[string]struct {
		habits  standin.Habits
		rules   string
		objects func(string) []string
		// others is set if someone else has made the resource.
		others bool
	}{
		"slow, with a generation": {habits: standin.Habits{Reaction: slow, Status: func(r standin.Report) map[string]any {
			status := byCondition(r)
			status["observedGeneration"] = r.Generation
			return status
		}}},
		"a stale Ready": {habits: standin.Habits{Reaction: slow, Status: byCondition}},
		"only a phase":  {habits: standin.Habits{Reaction: slow, Status: byPhase}},
		"a phase, under a rule": {
			habits: standin.Habits{Reaction: slow, Status: byPhase},
			rules:  `rules: [{select: {kind: Widget}, healthy: "object.status.phase == 'Running'"}]`,
		},
		"only the running version": {
			habits: standin.Habits{Reaction: slow, Status: func(r standin.Report) map[string]any { return map[string]any{"runs": r.Running} }},
			rules:  `rules: [{select: {kind: Widget}, healthy: "object.status.runs == object.spec.version"}]`,
		},
		"only a workload": {habits: standin.Habits{Reaction: slow, Workload: true}},
		"ready before its workload": {habits: standin.Habits{Workload: true, Status: func(r standin.Report) map[string]any {
			return map[string]any{"phase": "Running", "observedGeneration": r.Generation}
		}}},
		"a unit of a rollout, with its own done": {
			habits: standin.Habits{Reaction: slow, Status: byPhase},
			rules:  `components: [{name: db, rollout: {select: {kind: Widget}, done: "unit.status.phase == 'Running'"}}]`,
		},
		"patched by an action": {
			habits: standin.Habits{Reaction: slow, Status: byPhase}, rules: fmt.Sprintf(patch, ""), objects: onlyCRD, others: true,
		},
		"patched in a rollout": {
			habits: standin.Habits{Reaction: slow, Status: byPhase}, rules: fmt.Sprintf(patch, ", rollout: {}"), objects: onlyCRD, others: true,
		},
		"resources that follow the operator": {
			habits: standin.Habits{Reaction: slow, Status: byPhase, Workload: true, Follows: "operator"}, others: true,
			objects: func(version string) []string {
				return []string{h.CRD("", "v1"), h.Deployment("operator", "operator:"+version)}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			if c.objects == nil {
				c.objects = widgetAt
			}
			throughAStop(w, "settle: 4s\n"+c.rules, c.objects)
			operator := operate(w, c.habits)
			w.Want("shop: {version: 1.0.0}")
			w.Apply(0)
			if c.others {
				w.Create(h.Widget("v1", "db", "{version: '1'}"))
				w.AwaitField(h.Widgets("v1"), "db", "status.phase", "Running")
			}
			if c.habits.Workload {
				w.AwaitField(h.Deployments, "of-db", "status.availableReplicas", "1")
			}
			w.Want("shop: {version: 3.0.0}")
			w.Apply(0, "Ready at 3.0.0")
			if got := operator.Finished("db"); !slices.Equal(got, []string{"1", "2", "3"}) {
				t.Errorf("the operator has finished %q", got)
			}
		})
	}
}

// stoppedOperator installs a resource whose operator has written a status once, and no longer runs.
func stoppedOperator(w *h.World, rules string) {
	throughAStop(w, rules, widgetAt)
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Patch(h.Widgets("v1"), "db", "status: {phase: Running, lastHeartbeatTime: '2026-01-01T00:00:00Z'}", "status")
}

func TestStopThatNoControllerSawNeedsApproval(t *testing.T) {
	w := world(t)
	stoppedOperator(w, "")
	w.Want("shop: {version: 3.0.0, settle: 1s}")
	w.Apply(3, "Widget $NS/db", "3.0.0 changes it again", "object.status.version == object.spec.version", "hopwise approve shop 2.0.0/unconfirmed")
	w.Patch(h.Widgets("v1"), "db", "status: {lastHeartbeatTime: '2026-01-01T00:01:00Z'}", "status")
	w.Apply(3, "2.0.0/unconfirmed")
	w.Has(h.Widgets("v1"), "db", "spec.version", "2")
	w.Run("approve", "shop", "2.0.0/unconfirmed").Want(0)
	w.Apply(0, "Ready at 3.0.0", "saw no controller react to its change of Widget $NS/db")
}

func TestStopThatNoControllerSawIsRememberedForTheNextCommit(t *testing.T) {
	atSilentStop := func(t *testing.T, product string) *h.World {
		w := world(t)
		stoppedOperator(w, "settle: 1s")
		w.Write("releases/shop/product.yaml", "namespace: $NS\n"+product)
		w.Want("shop: {version: 2.0.0}")
		w.Apply(0, "Ready at 2.0.0", "saw no controller react")
		w.Want("shop: {version: 3.0.0}")
		return w
	}
	t.Run("until it is approved", func(t *testing.T) {
		w := atSilentStop(t, "stops: [2.0.0]")
		w.Apply(3, "Widget $NS/db", "might skip a stop", "hopwise approve shop 3.0.0/unconfirmed")
		w.Has(h.Widgets("v1"), "db", "spec.version", "2")
		w.Run("approve", "shop", "3.0.0/unconfirmed").Want(0)
		w.Apply(0, "Ready at 3.0.0")
	})
	t.Run("until the operator reacts", func(t *testing.T) {
		w := atSilentStop(t, "stops: [2.0.0]")
		w.Agent()
		w.AwaitStatus("shop", api.PhaseWaiting, "2.0.0", "3.0.0/unconfirmed")
		operator := operate(w, standin.Habits{Status: byPhase})
		w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
		if got := operator.Finished("db"); !slices.Contains(got, "2") {
			t.Errorf("the operator has finished %q", got)
		}
	})
	t.Run("until a rule finds the running version", func(t *testing.T) {
		w := world(t)
		stoppedOperator(w, "settle: 1s")
		w.Patch(h.Widgets("v1"), "db", "status: {release: '2'}", "status")
		w.Want("shop: {version: 2.0.0}")
		w.Apply(0, "saw no controller react")
		w.Want("shop: {version: 3.0.0}")
		w.Apply(3, "3.0.0/unconfirmed")
		w.Want(`shop: {version: 3.0.0, rules: [{select: {kind: Widget}, healthy: "object.status.release == object.spec.version"}]}`)
		apply := w.Start("hopwise", "apply")
		w.AwaitField(h.Widgets("v1"), "db", "spec.version", "3")
		w.Patch(h.Widgets("v1"), "db", "status: {release: '3'}", "status")
		apply.Wait().Want(0, "Ready at 3.0.0")
	})
	t.Run("through a version that is no stop", func(t *testing.T) {
		w := atSilentStop(t, "stops: [2.x]")
		w.Release("shop/2.1.0", "settle: 1s", widgetAt("2.1")...)
		w.Want("shop: {version: 2.1.0}")
		w.Apply(0, "Ready at 2.1.0")
		w.Want("shop: {version: 3.0.0}")
		w.Apply(3, "3.0.0/unconfirmed")
		w.Want("shop: {version: 2.1.0}")
		w.Apply(0, "Ready at 2.1.0")
	})
	t.Run("but not if the version could have been skipped", func(t *testing.T) {
		atSilentStop(t, "").Apply(0, "Ready at 3.0.0")
	})
}

func TestLateReactionEndsTheWaitForApproval(t *testing.T) {
	w := world(t)
	stoppedOperator(w, "")
	w.Want("shop: {version: 3.0.0, settle: 1s}")
	w.Agent()
	w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "2.0.0/unconfirmed")
	operator := operate(w, standin.Habits{Status: byPhase})
	w.AwaitStatus("shop", api.PhaseReady, "3.0.0")
	if got := operator.Finished("db"); !slices.Contains(got, "2") {
		t.Errorf("the operator has finished %q", got)
	}
}

func TestSilenceIsTimedAnewAfterAKillAndIsNoTimeout(t *testing.T) {
	w := world(t)
	stoppedOperator(w, "components: [{name: db, timeout: 2s}]")
	w.Want("shop: {version: 2.0.0, settle: 4s}")
	first := w.Start("hopwise", "apply")
	status := w.AwaitStatus("shop", api.PhaseWaiting, "1.0.0", "Widget $NS/db: waiting for a controller to react", "s left")
	if status.Until == nil {
		t.Error("the status does not say when the wait ends")
	}
	first.Kill()
	w.FreeLease()
	began := time.Now()
	w.Apply(0, "Ready at 2.0.0")
	if took := time.Since(began); took < 4*time.Second {
		t.Errorf("the second run waited for %s", took)
	}
}

func TestNothingToSeeIsDoneAtOnce(t *testing.T) {
	statusless := strings.NewReplacer("subresources: {status: {}},", "", ", status: {type: object, x-kubernetes-preserve-unknown-fields: true}", "")
	for name, c := range map[string]struct {
		rules   string
		objects func(string) []string
	}{
		"no status in the CRD": {"", func(v string) []string { return []string{statusless.Replace(h.CRD("", "v1")), widgetAt(v)[1]} }},
		"no status by a rule":  {`rules: [{select: {kind: Widget}, healthy: "true"}]`, widgetAt},
		"only a label changes": {"", func(v string) []string {
			return []string{h.CRD("", "v1"), h.With(widgetAt("1")[1], "labels: {v: '"+v+"'}")}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := world(t)
			throughAStop(w, c.rules, c.objects)
			w.Want("shop: {version: 1.0.0}")
			w.Apply(0)
			w.Want("shop: {version: 3.0.0, settle: 24h}")
			w.Apply(0, "Ready at 3.0.0")
		})
	}
}

func TestOperandThatWasUnhealthyIsNamedAndNotAwaited(t *testing.T) {
	w := world(t)
	throughAStop(w, "settle: 1s\n"+brief, func(version string) []string {
		return []string{h.CRD("", "v1"), h.Deployment("operator", "operator:"+version)}
	})
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	for name, image := range map[string]string{"sick": "never-starts", "well": "db"} {
		w.Create(h.Widget("v1", name, "{}"))
		w.Create(ownedBy(w, name, h.Deployment(name, image)))
	}
	w.AwaitField(h.Deployments, "well", "status.availableReplicas", "1")
	w.Want("shop: {version: 2.0.0}")
	w.Mark()
	w.Apply(0, "1 operand must stay healthy", "does not wait for what was unhealthy before it: Widget $NS/sick")
	for _, r := range w.Requests() {
		if r.Verb == "watch" && (r.Resource == "widgets" || r.Resource == "pods") {
			t.Errorf("it watches %s", r.Resource)
		}
	}

	w.Want("shop: {version: 3.0.0, settle: 24h}")
	apply := w.Start("hopwise", "apply")
	apply.Await("1 operand must stay healthy")
	w.Kubectl("set", "image", "deployment/well", "main=fails")
	apply.Await("operands: 0 of 1 healthy; Widget $NS/well: its Deployment $NS/well is not ready")
	apply.Kill()
	w.FreeLease()
	w.Want("shop: {version: 3.0.0}")
	w.Apply(1, "timed out", "Widget $NS/well", "exited with code 1")
}

func TestOperandIsAwaitedUnderARuleThatOnlyTheNewOperatorMeets(t *testing.T) {
	w := world(t)
	const rule = "rules: [{select: {kind: Widget}, healthy: \"has(object.status) && object.status.operator == '$V'\"}]\n"
	throughAStop(w, rule+"settle: 1s\n"+brief, func(version string) []string {
		return []string{h.CRD("", "v1"), h.Deployment("operator", "operator:"+version)}
	})
	w.Want("shop: {version: 1.0.0}")
	w.Apply(0)
	w.Create(h.Widget("v1", "db", "{}"))
	w.Create(ownedBy(w, "db", h.Deployment("db", "db")))
	w.Patch(h.Widgets("v1"), "db", "status: {operator: '1'}", "status")
	w.AwaitField(h.Deployments, "db", "status.availableReplicas", "1")
	w.Want("shop: {version: 2.0.0}")
	w.Apply(1, "timed out", "operands: 0 of 1 healthy")
}

func ownedBy(w *h.World, widget, manifest string) string {
	uid := w.Get(h.Widgets("v1"), widget).GetUID()
	return h.With(manifest, fmt.Sprintf("ownerReferences: [{apiVersion: $NS.example.com/v1, kind: Widget, name: %s, uid: %s}]", widget, uid))
}
