package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/changes"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/textdiff"
)

// Diff returns one diff for each object that the next hop would change in the live cluster. It uses a server-side dry
// run. If there is no hop to take, the diffs show the drift.
func (p Preview) Diff(ctx context.Context) ([]string, error) {
	if p.Err != nil {
		return nil, p.Err
	}
	hop := plan.Hop{Kind: plan.Change, Release: p.pass.work.Record.Installed}
	if len(p.Plan.Hops) > 0 {
		hop = p.Plan.Hops[0]
	}
	differences, err := p.differences(ctx, hop)
	if err != nil {
		return nil, errors.New(p.pass.hide(err.Error()))
	}
	var diffs []string
	for _, d := range differences {
		before := content(d.Before)
		after := content(d.After)
		if id := object.IDOf(cmp.Or(after, before)); id.GroupKind() != object.Secret {
			textdiff.HideWhere(before, after, p.pass.work.Record.Installed.Hides(id), hop.Release.Hides(id))
		}
		if diff := textdiff.Hiding(before, after, p.pass.hide); diff != "" {
			diffs = append(diffs, diff)
		}
	}
	return diffs, nil
}

func (p Preview) differences(ctx context.Context, hop plan.Hop) ([]changes.Difference, error) {
	if err := p.Plan.Err(); err != nil || hop.Release == nil {
		return nil, err
	}
	finder := p.pass.changes
	var set changeset.ChangeSet
	var err error
	if len(p.Plan.Hops) == 0 {
		set, err = finder.OfRepair(ctx, hop)
	} else {
		set, err = finder.Of(ctx, hop, hop.Release.Objects())
	}
	if err != nil {
		return nil, err
	}
	return finder.Differences(ctx, hop, set)
}

// AddedByHand names the fields that kubectl has added. No hop removes these fields, so no diff shows them.
func (p Preview) AddedByHand(ctx context.Context) []string {
	return p.pass.view.AddedByHand(ctx)
}

// content drops what the server, and the bookkeeping of Hopwise and other tools, add to an object.
func content(u *unstructured.Unstructured) *unstructured.Unstructured {
	if u == nil {
		return nil
	}
	delete(u.Object, "status")
	for _, field := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"} {
		unstructured.RemoveNestedField(u.Object, "metadata", field)
	}
	metadata, _ := u.Object["metadata"].(map[string]any)
	for _, field := range []string{"labels", "annotations"} {
		marks, _ := metadata[field].(map[string]any)
		maps.DeleteFunc(marks, func(key string, _ any) bool { return object.IsToolMark(key) })
		if len(marks) == 0 {
			delete(metadata, field)
		}
	}
	return u
}

// Notes says what the next hop keeps, and what it does to data. No diff shows either.
func (p Preview) Notes(ctx context.Context) ([]string, error) {
	if p.Err != nil || len(p.Plan.Hops) == 0 || p.Plan.Err() != nil {
		return nil, nil
	}
	hop := p.Plan.Hops[0]
	notes, err := p.pass.changes.Notes(ctx, hop)
	var steps []plan.Step
	if err == nil {
		steps, err = hop.Steps(ctx)
	}
	var losses []changeset.Loss
	if err == nil {
		losses, err = p.pass.changes.Losses(ctx, hop, steps)
	}
	if err != nil {
		return nil, errors.New(p.pass.hide(err.Error()))
	}
	if len(losses) > 0 {
		notes = append(notes, fmt.Sprintf("%s; that needs the approval %s", changeset.Describe(losses), hop.Request(approval.Data).ID()))
	}
	for i, note := range notes {
		notes[i] = p.pass.hide(note)
	}
	return notes, nil
}
