package owned

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// judgement is the health of one state of a live object.
type judgement struct {
	item   *live.Item
	result health.Result
	// polled is set if a rule may read more than the object, so that no watch tells of a change.
	polled bool
	// evidence is what a custom resource's status can show of a change.
	evidence rules.Evidence
}

// health judges an entry's object.
func (v *View) health(ctx context.Context, entry *record.Entry) (judgement, error) {
	item, err := v.Live(ctx, entry.Object)
	known := v.current().health
	switch last := known[entry.Object.ID]; {
	case err != nil, entry.Finished:
		return judgement{item: item}, err
	case item == nil:
		result, ended, err := v.Vanished(ctx, entry)
		if !ended {
			result = health.Result{State: health.Progressing, Message: "is missing"}
		}
		return judgement{result: result}, err
	case last.item == item && !last.polled:
		return last, nil
	}
	j, err := v.judge(ctx, entry.Object, item)
	if err == nil {
		known[entry.Object.ID] = j
	}
	return j, err
}

func (v *View) judge(ctx context.Context, o *object.Object, item *live.Item) (judgement, error) {
	j := judgement{item: item}
	release := v.Pass.Record.Release()
	if v.Pass.Record.Journal.Hop != nil && v.Pass.Record.Installed != nil && !v.current().has(o) {
		release = v.Pass.Record.Installed // It still has that release's content, which the new rules may not fit.
	}
	policy, err := v.Policy(ctx, release, o)
	if err != nil {
		return j, err
	}
	if policy.Healthy == "" && o.ID.GroupKind() == object.Job && health.Finished(item.Unstructured) {
		j.result = health.Ending(item.Unstructured)
		return j, nil
	}
	if policy.Healthy == "" && o.ID.GroupKind() == object.Claim {
		if late, err := v.awaitsConsumer(ctx, item); late || err != nil {
			return j, err
		}
	}
	if o.ID.Custom() {
		j.evidence = policy.Evidence(ctx, item.Unstructured)
	}
	j.result, err = policy.Health(ctx, item.Unstructured, item.Owned.Applied, v.vars(release))
	j.polled = j.unhealthy() && policy.Healthy+policy.Failed != ""
	return j, err
}

// unhealthy is false for a status that says nothing. The package seen decides whether to wait for such a status.
func (j judgement) unhealthy() bool {
	return j.result.State == health.Progressing || j.result.State == health.Failed
}

// awaitsConsumer reports whether a claim is pending only because no pod uses it yet.
func (v *View) awaitsConsumer(ctx context.Context, claim *live.Item) (bool, error) {
	class := object.Text(claim.Object, "spec", "storageClassName")
	late := v.current().lateBinding
	pending := object.Text(claim.Object, "status", "phase") == "Pending"
	if class == "" || !pending || claim.GetAnnotations()["volume.kubernetes.io/selected-node"] != "" {
		return false, nil
	}
	if !late[class] {
		found, err := v.Applier.Observer.Get(ctx, "storage.k8s.io/v1", "StorageClass", "", class)
		if err != nil {
			return false, err
		}
		late[class] = found["volumeBindingMode"] == "WaitForFirstConsumer"
	}
	return late[class], nil
}

// judged is an object of the inventory, and its health.
type judged struct {
	entry *record.Entry
	judgement
}

// judgeAll returns the objects that are unhealthy by their own status and, separately, the custom resources that are
// not unhealthy.
func (v *View) judgeAll(ctx context.Context, objects []*object.Object) (unhealthy, custom []judged, err error) {
	inHop := v.Pass.Record.Journal.Hop != nil
	for _, o := range objects {
		entry := v.Pass.Record.Inventory.Get(o.ID)
		if entry != nil && entry.Disturbed && !inHop {
			v.Pass.Warnings.Add(o.ID.String() + " was changed or deleted by an action, and stays so until its component is next applied")
		}
		if entry == nil {
			continue
		}
		if entry.Disturbed && (inHop || entry.State == record.Deleted) {
			continue
		}
		j, err := v.health(ctx, entry)
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("%s: %w", o.ID, err)
		case j.unhealthy():
			unhealthy = append(unhealthy, judged{entry, j})
		case o.ID.Custom() && j.item != nil:
			custom = append(custom, judged{entry, j})
		case j.result.Message != "":
			v.Pass.Warnings.Add(o.ID.String() + " " + j.result.Message)
		}
	}
	return unhealthy, custom, nil
}

// whyAwaited says why a run's wait goes on.
func (v *View) whyAwaited(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	unhealthy, _, err := v.judgeAll(ctx, objects)
	if len(unhealthy) == 0 {
		return step.Is(step.Working, "waiting for health").Polled(), err
	}
	return v.awaitUnhealthy(ctx, unhealthy, len(objects)), nil
}

func (v *View) awaitUnhealthy(ctx context.Context, unhealthy []judged, total int) step.Outcome {
	for _, j := range unhealthy {
		reacted := j.entry.Unseen.EndsWithTrouble() && j.entry.Unseen.Generation > 0
		if reacted && j.entry.Settled() && j.item != nil {
			v.Pass.Record.Inventory.NoteUnseen(j.entry, nil)
			v.Pass.Record.ForgetSilence(j.entry.Object.ID)
		}
	}
	return v.describe(ctx, unhealthy, total)
}

// healthy is done once objects are healthy, and the controllers of custom resources have seen and finished their changes.
func (v *View) healthy(ctx context.Context, objects []*object.Object) (step.Outcome, error) {
	unhealthy, custom, err := v.judgeAll(ctx, objects)
	if err != nil {
		return step.Outcome{}, err
	}
	if len(unhealthy) > 0 {
		return v.awaitUnhealthy(ctx, unhealthy, len(objects)), nil
	}
	var resources []seen.Resource
	for _, j := range custom {
		resources = append(resources, seen.Resource{
			Live: j.item.Unstructured, State: j.result.State, Evidence: j.evidence, Content: j.entry.Object,
			Unseen: j.entry.Unseen, Changed: j.entry.Respecified,
			Seen: func() { v.Pass.Record.Inventory.NoteUnseen(j.entry, nil) },
		})
	}
	return seen.Await(ctx, v.Pass, resources)
}

// describe names the first object that has failed, or else the first unhealthy object, with the cause that its pods
// give.
func (v *View) describe(ctx context.Context, unhealthy []judged, total int) step.Outcome {
	worst := unhealthy[max(slices.IndexFunc(unhealthy, func(j judged) bool { return j.result.State == health.Failed }), 0)]
	id := worst.entry.Object.ID
	outcome := step.Judge(worst.result).In(id.String())
	outcome.Poll = slices.ContainsFunc(unhealthy, func(j judged) bool { return j.polled })
	if worst.item != nil && (id.HasPods() || id.GroupKind() == object.Claim) {
		cause, due := v.Pass.Explain(ctx, worst.item.Unstructured, outcome.State == step.Failed || v.Pass.Record.Journal.Hop == nil)
		outcome.Message += cause
		outcome = outcome.WakeBy(due)
	}
	if total > 1 {
		outcome.Message = fmt.Sprintf("%d of %d healthy; %s", total-len(unhealthy), total, outcome.Message)
	}
	return outcome
}
