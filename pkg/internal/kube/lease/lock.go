package lease

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// The methods here wrap client-go's lock, to learn when the lease was last renewed, who holds it, and why it cannot be
// taken.

// Get reads the lease.
func (l *Lease) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := l.Interface.Get(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.holder = record.HolderIdentity
	}
	notOurs := err == nil && l.holder != l.Identity()
	if apierrors.IsNotFound(err) || notOurs {
		l.renewed = time.Time{}
	}
	l.noteError(err)
	return record, raw, err
}

// Create makes the lease, and its namespace if that is missing.
func (l *Lease) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renew(func() error {
		err := l.Interface.Create(ctx, record)
		if apierrors.IsNotFound(err) {
			if err = l.client.CreateNamespace(ctx, l.namespace); err == nil {
				err = l.Interface.Create(ctx, record)
			}
		}
		return err
	})
}

// Update takes or renews the lease.
func (l *Lease) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.renew(func() error { return l.Interface.Update(ctx, record) })
}

// renew calls write, and notes the renewal. It takes the time before the request, as other processes may count the
// lease's duration from any later moment.
func (l *Lease) renew(write func() error) error {
	asked := time.Now()
	err := write()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.renewed = asked
	}
	l.noteError(err)
	return err
}

func (l *Lease) noteError(err error) {
	l.failure = err
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		l.failure = nil
	}
	terminating := apierrors.HasStatusCause(err, "NamespaceTerminating")
	if apierrors.IsUnauthorized(err) || (apierrors.IsForbidden(err) && !terminating) {
		select {
		case l.refused <- struct{}{}:
		default:
		}
	}
}
