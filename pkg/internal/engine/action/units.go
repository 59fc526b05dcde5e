package action

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/rollout"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// liveUnits implements rollout.Work for a patch or delete action.
type liveUnits struct {
	call
	targets map[object.ID]record.Target
}

func (c call) rollOut(ctx context.Context, s *record.Step, spansNamespaces bool) (step.Outcome, error) {
	units := liveUnits{c, make(map[object.ID]record.Target, len(s.Targets))}
	r := rollout.Rollout{Run: c.Run, Key: c.key, Spec: *c.action.Rollout, Timeout: c.timeout(), Work: units, Act: c.Advance}
	for _, t := range s.Targets {
		units.targets[t.ID] = t
		r.Units = append(r.Units, rollout.Unit{ID: t.ID, Name: rollout.UnitName(t.ID, spansNamespaces)})
	}
	return r.Advance(ctx)
}

func (w liveUnits) Current(ctx context.Context, unit rollout.Unit) (*unstructured.Unstructured, error) {
	return w.read(ctx, w.targets[unit.ID])
}

// Change patches or deletes one unit. If a fix has changed a patch that is safe to run twice, the patch is sent again,
// so that the fix reaches a unit that the old patch broke.
func (w liveUnits) Change(ctx context.Context, key plan.Key, unit rollout.Unit) (step.Outcome, error) {
	s := w.Progress.Steps[key]
	inputs := w.Hop.Release.Inputs
	sendAgain := s != nil && s.Hash != inputs && w.raw.Patch != nil && plan.Repeatable(w.raw.Patch)
	if s == nil || sendAgain {
		target := w.targets[unit.ID]
		u, err := w.read(ctx, target)
		if u != nil {
			err = w.noteBaseline(ctx, &target, u, workload.Scope([]object.ID{unit.ID}))
		}
		if err != nil {
			return step.Outcome{}, err
		}
		s = w.Progress.Restart(key, w.Pass.Timer.Now())
		s.Choose(inputs, []record.Target{target})
		w.noteWrites(s.Targets)
		if err := w.Pass.Save(ctx); err != nil {
			return step.Outcome{}, err
		}
	}
	return w.writeAll(ctx, s)
}

func (w liveUnits) Settled(ctx context.Context, unit rollout.Unit, before *unstructured.Unstructured) (step.Outcome, error) {
	if w.raw.Delete != nil {
		return w.replaced(ctx, before)
	}
	u, err := w.Current(ctx, unit)
	if u == nil {
		return step.Outcome{}, err
	}
	return w.awaitPatched(ctx, w.patched(unit), u)
}

// Seen waits only for the controller of a patched custom resource, because Change has already waited for old pods.
func (w liveUnits) Seen(ctx context.Context, unit rollout.Unit, holds bool) (step.Outcome, error) {
	target := w.patched(unit)
	if !holds && target.Unseen.EndsWithTrouble() {
		target.NoteUnseen(nil)
		w.Pass.Record.ForgetSilence(target.ID)
	}
	if !holds || target.Unseen == nil {
		return step.Outcome{}, nil
	}
	u, err := w.Current(ctx, unit)
	if u == nil {
		return step.Outcome{}, err
	}
	return seen.Await(ctx, w.Pass, []seen.Resource{resourceOf(ctx, target, u, health.Healthy, rules.Policy{})})
}

// patched returns the target of a unit's change.
func (w liveUnits) patched(unit rollout.Unit) *record.Target {
	return &w.Progress.Steps[w.key.For(unit.ID).At(plan.ChangePart, "")].Targets[0]
}

// replaced is done when a deleted pod's controller has a ready pod in its place.
func (w liveUnits) replaced(ctx context.Context, old *unstructured.Unstructured) (step.Outcome, error) {
	ref := metav1.GetControllerOf(old)
	if old.GroupVersionKind().GroupKind() != object.Pod || ref == nil || ref.Kind == "Job" {
		return step.Outcome{}, nil
	}
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	owner, err := w.read(
		ctx,
		record.Target{
			ID:      object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: old.GetNamespace(), Name: ref.Name},
			Version: kind.Version,
			UID:     ref.UID,
		},
	)
	if owner == nil {
		return step.Outcome{}, err
	}
	pods, err := w.Pass.Client.Pods(ctx, owner)
	if err != nil {
		return step.Outcome{}, err
	}
	wanted := int64(1)
	switch ref.Kind {
	case "DaemonSet":
		node := object.Text(old.Object, "spec", "nodeName")
		pods = slices.DeleteFunc(pods, func(p *corev1.Pod) bool { return p.Spec.NodeName != node })
	case "StatefulSet":
		pods = slices.DeleteFunc(pods, func(p *corev1.Pod) bool { return p.Name != old.GetName() })
	default:
		wanted = object.Number(owner.Object, "spec", "replicas")
	}
	var ready int64
	for _, pod := range pods {
		if podstate.Ready(pod) && metav1.IsControlledBy(pod, owner) {
			ready++
		}
	}
	if ready >= wanted {
		return step.Outcome{}, nil
	}
	cause, due := w.Pass.Explain(ctx, owner, false)
	return step.Is(step.Working, "its replacement is not ready%s", cause).Polled().WakeBy(due), nil
}
