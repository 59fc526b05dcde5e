package agent

import (
	"context"
	"time"
)

// signal wakes one waiter. Any number of raises before it wakes count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// await returns false if ctx ends first.
func (s signal) await(ctx context.Context) bool {
	select {
	case <-s:
		return true
	case <-ctx.Done():
		return false
	}
}

// sleep waits for delay, or until ctx ends or the signal wake is raised. The signal may be nil.
func sleep(ctx context.Context, delay time.Duration, wake signal) {
	ctx, cancel := context.WithTimeout(ctx, delay)
	defer cancel()
	wake.await(ctx)
}
