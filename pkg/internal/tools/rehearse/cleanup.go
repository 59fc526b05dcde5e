package rehearse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// cleanUpTimeout applies to each part of cleaning up, so that a part that hangs leaves time for the rest.
const cleanUpTimeout = 5 * time.Minute

// cleanUp deletes the samples while their controllers still run. It then uninstalls the product, and deletes the
// objects that the uninstall kept.
func (r *Rehearsal) cleanUp(ctx context.Context, last bool) error {
	ctx = context.WithoutCancel(ctx)
	var samples []*object.Object
	for _, sample := range r.Samples {
		if !sample.object.ID.Shared() {
			samples = append(samples, sample.object)
		}
	}
	err := r.destroy(ctx, samples)
	if installation, _ := r.store.Get(ctx, r.Entry.Name); installation != nil {
		r.Say("cleaning up")
		limited, cancel := context.WithTimeout(ctx, cleanUpTimeout)
		_ = r.apply(limited, "") // What a failed uninstall leaves is deleted next.
		cancel()
	}
	rest := slices.Collect(maps.Values(r.footprint.objects))
	labelled, failed := r.labelled(ctx)
	for _, u := range labelled {
		rest = append(rest, &object.Object{ID: object.IDOf(u)})
	}
	if last {
		rest = append(rest, r.footprint.namespaces...)
	}
	if err = errors.Join(err, failed, r.destroy(ctx, rest), r.store.Delete(ctx, r.Entry.Name)); err != nil {
		return fmt.Errorf("cleaning up: %w", err)
	}
	return nil
}

// destroy deletes objects, and waits until they are gone.
func (r *Rehearsal) destroy(ctx context.Context, objects []*object.Object) error {
	ctx, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	var stuck error
	err := wait.PollUntilContextCancel(ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		found, err := r.Client.ReadAll(ctx, objects)
		if err != nil {
			return false, err
		}
		objects = slices.DeleteFunc(objects, func(o *object.Object) bool { return found[o.ID] == nil })
		for id, u := range found {
			stuck = fmt.Errorf("%s %s", id, health.Terminating(u))
		}
		deleteOnce := func(ctx context.Context, u *unstructured.Unstructured) error {
			if u.GetDeletionTimestamp() != nil {
				return nil
			}
			return r.Client.Delete(ctx, u, metav1.DeletePropagationBackground)
		}
		allGone := len(found) == 0
		return allGone, parallel.Each(ctx, r.Client.Concurrency, slices.Collect(maps.Values(found)), deleteOnce)
	})
	if ctx.Err() != nil && stuck != nil {
		return stuck
	}
	return err
}
