package action

import (
	"cmp"
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// defaultTTL keeps a finished Job, and so its log, for a day.
const defaultTTL = int64(24 * 60 * 60)

func (c call) job(ctx context.Context) (step.Outcome, error) {
	objects, err := c.Hop.Release.File(ctx, c.action, c.moment())
	if err != nil {
		return step.Outcome{}, err
	}
	job := objects[len(objects)-1]
	support := objects[:len(objects)-1]
	hash := plan.Digest(objects)
	if c.subject != nil {
		hash = object.DigestOf([]any{hash, c.subject.Started.UnixNano()})
	}
	for _, o := range support {
		c.Progress.Leave(record.Target{ID: o.ID, Version: o.Version})
	}
	return task{
		Runner: c.Runner, key: c.key, object: job, timeout: c.timeout(), hash: hash, ttl: new(defaultTTL),
		action: c.action.Name, backsUp: catalog.BacksUp(c.action), name: c.nameOf(job),
		prepare: func(ctx context.Context) error { return c.applySupporting(ctx, support) },
	}.advance(ctx)
}

// nameOf returns a function that names an object for one attempt. The name has at most 63 characters, because the name
// of a Job or a backup goes into a label.
func (c call) nameOf(o *object.Object) func(token string) string {
	base := cmp.Or(o.ID.Name, o.Content().GetGenerateName(), c.action.Name)
	return func(token string) string { return strings.TrimRight(base[:min(len(base), 54)], "-.") + "-" + token }
}

// applySupporting applies the other objects of a Job's file. An object that exists, and that no action created, is used
// as it is.
func (c call) applySupporting(ctx context.Context, objects []*object.Object) error {
	for _, o := range objects {
		current, err := c.Pass.Client.Read(ctx, o.ID, o.Version)
		if err == nil && (current == nil || current.GetAnnotations()[object.RunAnnotation] != "") {
			_, err = c.put(ctx, o.Content(), c.Progress.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Tidy deletes the objects that came with the hop's Jobs, except objects that hold data. It gives failed Jobs a TTL.
func (r Runner) Tidy(ctx context.Context) error {
	for _, t := range r.Progress.Leftovers {
		current, err := r.Pass.Client.Read(ctx, t.ID, t.Version)
		switch {
		case current == nil:
		case t.UID != "": // Only a Job is recorded with its UID.
			err = r.releaseTTL(ctx, &record.Step{Targets: []record.Target{t}, TTL: new(defaultTTL)})
		case r.Pass.Record.Inventory.Get(t.ID) == nil && r.createdByAction(current):
			err = r.deleteUnlessData(ctx, current)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// createdByAction reports whether one of the installation's actions or hooks created an object.
func (r Runner) createdByAction(u *unstructured.Unstructured) bool {
	return u.GetAnnotations()[object.RunAnnotation] != "" && u.GetLabels()[object.InstallationLabel] == r.Pass.Name
}
