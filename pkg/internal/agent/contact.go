package agent

import (
	"context"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// silenceLimit is how long the agent may go without an answer from the API server. Both the leader and a standby ask
// for the lease every few seconds.
const silenceLimit = 15 * time.Second

// apiContact notes when the API server last answered a request for the lease, so that a probe needs no request of its own.
type apiContact struct {
	resourcelock.Interface
	heard atomic.Pointer[time.Time]
}

func (c *apiContact) recent() bool {
	heard := c.heard.Load()
	return heard != nil && time.Since(*heard) < silenceLimit
}

func (c *apiContact) note(err error) error {
	if err == nil || apierrors.IsConflict(err) {
		c.heard.Store(new(time.Now()))
	}
	return err
}

func (c *apiContact) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := c.Interface.Get(ctx)
	return record, raw, c.note(err)
}

func (c *apiContact) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return c.note(c.Interface.Create(ctx, record))
}

func (c *apiContact) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return c.note(c.Interface.Update(ctx, record))
}
