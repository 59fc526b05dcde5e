package cluster

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each calls do for every item, limit at a time, and stops at the first error.
func Each[T any](ctx context.Context, limit int, items []T, do func(context.Context, T) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(max(limit, 1))
	for _, item := range items {
		if inner.Err() == nil {
			group.Go(func() error { return do(inner, item) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// Map is Each for calls that have a result, which it returns in the order of the items.
func Map[T, R any](ctx context.Context, limit int, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results, places := make([]R, len(items)), make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	return results, Each(ctx, limit, places, func(ctx context.Context, i int) (err error) {
		results[i], err = do(ctx, items[i])
		return err
	})
}

// Together makes calls side by side, and returns each one's error in its place.
func Together(calls ...func() error) []error {
	errs := make([]error, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() { errs[i] = call() })
	}
	running.Wait()
	return errs
}
