package owned

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/live"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Vanished says how a missing Job ended, if it has ended. A Job that was not seen to end never counts as a success.
func (v *View) Vanished(ctx context.Context, entry *record.Entry) (result health.Result, ended bool, err error) {
	switch {
	case entry.Object.ID.GroupKind() != object.Job, !entry.Settled():
		return result, false, nil
	case entry.Finished:
		return result, true, nil
	case entry.Failure != "":
		return health.Result{State: health.Failed, Message: entry.Failure}, true, nil
	}
	last, err := v.Applier.Cache.Vanished(ctx, entry.Object.ID)
	if last == nil || last.UID != entry.UID {
		unseen := health.Result{State: health.Failed, Message: "vanished before it was seen to finish, so its outcome cannot be known"}
		return unseen, err == nil && entry.Object.TTL() != nil, err
	}
	result = health.Ending(last.Unstructured)
	return result, result.State != health.Progressing, nil
}

// JobFailed reports whether an entry's object is a Job that has failed.
func (v *View) JobFailed(ctx context.Context, entry *record.Entry) (bool, error) {
	if entry.Object.ID.GroupKind() != object.Job {
		return false, nil
	}
	j, err := v.health(ctx, entry)
	return j.result.State == health.Failed, err
}

// NoteJobs records how the components' Jobs have ended. Once that is stored, each Job gets its TTL.
func (w *Writer) NoteJobs(ctx context.Context) error {
	jobs := w.pass.Record.Inventory.Where(func(e *record.Entry) bool { return e.Object.ID.GroupKind() == object.Job && e.Settled() })
	for _, entry := range jobs {
		j, err := w.view.health(ctx, entry)
		if err != nil {
			return err
		}
		if j.result.State == health.Progressing {
			continue
		}
		if j.result.State == health.Healthy {
			j.result.Message = ""
		}
		w.pass.Record.Inventory.EndJob(entry, w.pass.Hide(j.result.Message))
		if entry.TTL != nil {
			if err := w.releaseTTL(ctx, entry, j.item); err != nil {
				return fmt.Errorf("giving %s its TTL: %w", entry.Object.ID, err)
			}
		}
	}
	return nil
}

func (w *Writer) releaseTTL(ctx context.Context, entry *record.Entry, job *live.Item) error {
	if job != nil && job.UID == entry.UID {
		if err := w.pass.Save(ctx); err != nil {
			return err
		}
		if err := w.pass.Client.SetTTL(ctx, job.Unstructured, *entry.TTL); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	w.pass.Record.Inventory.ReleaseTTL(entry)
	return nil
}
