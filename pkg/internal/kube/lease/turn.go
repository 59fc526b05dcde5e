package lease

import (
	"context"
	"errors"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

const (
	// leaseTimeout is long enough for the lease of a process that was killed to run out.
	leaseTimeout = 30 * time.Second
	// outageTimeout is long enough for an API server to restart.
	outageTimeout = 2 * time.Minute
)

// Turn is a command's turn at writing to a cluster.
type Turn struct {
	Client *cluster.Client
	// Namespace holds the lease, and Role says in the holder's name what the command is.
	Namespace, Role string
	// Say is called with a message that says what the command waits for.
	Say func(string)
}

// Work is given a client that writes only while the lease is held.
type Work func(context.Context, *cluster.Client) error

// Take waits for the lease, and does the work.
func (t Turn) Take(ctx context.Context, work Work) error {
	l, err := New(t.Client, t.Namespace, t.Role)
	if err != nil {
		return err
	}
	return t.hold(ctx, l, work)
}

func (t Turn) hold(ctx context.Context, l *Lease, work Work) error {
	waiting := func(holder string) { t.Say("waiting for the lease, which " + holder + " holds") }
	return l.Hold(ctx, leaseTimeout, waiting, func(ctx context.Context) error { return work(ctx, t.Client.Guarded(l.Check)) })
}

// TakeThroughOutages is like Take, for work that can resume after the lease was lost. It gives up once another process
// has held the lease, as that process may have applied a newer commit.
func (t Turn) TakeThroughOutages(ctx context.Context, work Work) error {
	l, err := New(t.Client, t.Namespace, t.Role)
	if err != nil {
		return err
	}
	for {
		err := t.hold(ctx, l, work)
		if !errors.Is(err, ErrLost) {
			return err
		}
		t.Say(fmt.Sprintf("the lease has run out; waiting up to %s for the cluster to answer", outageTimeout))
		if !l.Unclaimed(ctx, outageTimeout) {
			return fmt.Errorf("%w\n  see hopwise status, and run this again to resume", err)
		}
	}
}
