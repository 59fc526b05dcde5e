// Package parallel makes calls side by side.
package parallel

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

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

// Map is like Each, for calls that have a result. It returns the results in the order of the items.
func Map[T, R any](ctx context.Context, limit int, items []T, do func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	places := make([]int, len(items))
	for i := range places {
		places[i] = i
	}
	return results, Each(ctx, limit, places, func(ctx context.Context, i int) (err error) {
		results[i], err = do(ctx, items[i])
		return err
	})
}

// Together makes calls in parallel, and returns their errors in the order of the calls.
func Together(calls ...func() error) []error {
	errs := make([]error, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() { errs[i] = call() })
	}
	running.Wait()
	return errs
}

// Compute calls do for each number below n, with at most one call running for each core. It returns the errors of all
// the calls, in order.
func Compute(n int, do func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				errs[i] = do(i)
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}
