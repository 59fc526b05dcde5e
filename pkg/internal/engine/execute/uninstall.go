package execute

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// uninstall removes one component.
func (e *Executor) uninstall(ctx context.Context, run *work.Run, s plan.Step) (step.Outcome, error) {
	if run.Progress.Done(s.Key) {
		return step.Outcome{}, nil
	}
	entries := e.pass.Record.Inventory.Entries(s.Objects)
	if run.Progress.Steps[s.Key] == nil {
		if err := e.beginRemoval(ctx, run, s.Key, entries); err != nil {
			return step.Outcome{}, err
		}
	}
	outcome, err := e.writer.Remove(ctx, entries, e.view.Others.Snapshot(ctx))
	if err != nil {
		return outcome, err
	}
	return work.Note(run.Begin(s.Key), outcome), nil
}

// markKept ends an uninstall. It marks the objects that are kept, so that they are not mistaken for an earlier install,
// and so that a later install knows which version the data was left at.
func (e *Executor) markKept(ctx context.Context, run *work.Run, others *peers.Snapshot) (step.Outcome, error) {
	entries := e.pass.Record.Inventory.Sorted()
	current, err := e.writer.ForgetGone(ctx, entries)
	if err != nil {
		return step.Outcome{}, err
	}
	var kept []*unstructured.Unstructured
	for _, entry := range entries {
		u := current[entry.Object.ID]
		if u == nil {
			continue
		}
		if stay, err := e.view.Stays(ctx, run.Hop, entry, u, others); stay.ForNow || err != nil {
			return step.Is(step.Waiting, "%s stays: %s", entry.Object.ID, stay.Reason).Polled().For(step.AwaitsCondition), err
		}
		kept = append(kept, u)
	}
	objects := run.Hop.Release.Objects()
	if installed := e.pass.Record.Installed; installed != nil { // The entry may have lost its namespace, or its values.
		objects = append(objects, installed.Objects()...)
	}
	if interrupted := e.pass.Record.Journal.Interrupted; interrupted != nil {
		objects = append(objects, interrupted.Release.Objects()...)
	}
	claims, err := e.claimsOf(ctx, objects)
	if err != nil {
		return step.Outcome{}, err
	}
	claims = slices.DeleteFunc(claims, func(u *unstructured.Unstructured) bool {
		return u.GetDeletionTimestamp() != nil || len(u.GetOwnerReferences()) > 0 || u.GetLabels()[object.InstallationLabel] != ""
	})
	release := run.Hop.Release.Scope.Product + "/" + e.dataVersion(ctx, run).String()
	for _, u := range slices.Concat(kept, claims) {
		err := e.view.Applier.MarkKept(ctx, u, release)
		// If Hopwise may not mark a claim, the history is used in place of the mark.
		if err != nil && (current[object.IDOf(u)] != nil || !apierrors.IsForbidden(err)) {
			return step.Outcome{}, err
		}
	}
	return step.Outcome{}, nil
}

// claimsOf returns the PersistentVolumeClaims of the StatefulSets among objects, as far as Hopwise may read them.
func (e *Executor) claimsOf(ctx context.Context, objects []*object.Object) ([]*unstructured.Unstructured, error) {
	claims, err := e.view.Applier.Observer.ClaimsOf(ctx, objects)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return claims, err
}

// dataVersion returns the version that an uninstall leaves the data at. That is the
// version that an interrupted hop was going to, if that hop had run all its migrations.
func (e *Executor) dataVersion(ctx context.Context, run *work.Run) version.Version {
	interrupted := e.pass.Record.Journal.Interrupted
	if interrupted == nil || interrupted.Hop.Irreversible == "" {
		return run.Hop.From
	}
	hop := interrupted.Planned(e.pass.Record.Installed)
	steps, err := hop.Steps(ctx)
	if err != nil || slices.ContainsFunc(steps, func(s plan.Step) bool { return s.Writes() && !interrupted.Hop.Done(s.Key) }) {
		return cmp.Or(hop.Start(), run.Hop.From)
	}
	return interrupted.Hop.To
}
