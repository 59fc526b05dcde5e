// Package lease lets one process write to a cluster at a time.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

const (
	leaseName     = "hopwise"
	leaseDuration = 15 * time.Second
	// trustedFor is how long after a renewal writes may still be sent. The rest of the lease's duration gives those
	// writes time to arrive.
	trustedFor  = 12 * time.Second
	retryPeriod = 2 * time.Second
)

// ErrLost means that someone else may be writing.
var ErrLost = errors.New("the lease could not be renewed, so another Hopwise may be writing")

// Lease lets one process write at a time.
type Lease struct {
	resourcelock.Interface
	client    *cluster.Client
	namespace string
	leases    coordinationv1.LeaseInterface

	// seizing is held while the lease is taken from a live holder. That holder may go on writing until clearAt.
	seizing sync.Mutex
	clearAt time.Time

	mu      sync.Mutex
	renewed time.Time
	holder  string
	failure error
	refused chan struct{}
}

// New returns a lease that is not yet held, and sends no request. Role says, in the holder's name, what this process
// is.
func New(client *cluster.Client, namespace, role string) (*Lease, error) {
	leases, err := coordinationv1.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	identity := fmt.Sprintf("%s@%s/%d/%s", role, host, os.Getpid(), strings.ToLower(rand.Text()[:5]))
	lock := &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: leaseName},
		Client:     leases,
		Labels:     map[string]string{roleLabel: role},
		LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
	}
	return &Lease{
		Interface: lock, client: client, namespace: namespace, leases: leases.Leases(namespace), refused: make(chan struct{}, 1),
	}, nil
}

// Check returns nil while the lease is surely ours.
func (l *Lease) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// The monotonic clock stands still while a laptop sleeps, so the wall clock counts too.
	if max(time.Since(l.renewed), time.Since(l.renewed.Round(0))) > trustedFor {
		return ErrLost
	}
	return nil
}

// Hold waits for the lease, for ever if timeout is 0, and calls work with a context that ends if the lease is lost. It
// releases the lease only once work has returned. It calls waiting with each holder that it waits for.
func (l *Lease) Hold(ctx context.Context, timeout time.Duration, waiting func(holder string), work func(context.Context) error) error {
	leading := make(chan context.Context, 1)
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: l, LeaseDuration: leaseDuration, RenewDeadline: trustedFor - retryPeriod, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) { leading <- ctx },
			OnStoppedLeading: func() {},
			OnNewLeader: func(holder string) {
				if holder != l.Identity() && holder != "" {
					waiting(holder)
				}
			},
		},
	})
	if err != nil {
		return err
	}
	electing, resign := context.WithCancel(context.WithoutCancel(ctx))
	var elections sync.WaitGroup
	elections.Go(func() { elector.Run(electing) })
	defer func() {
		resign()
		elections.Wait()
		l.release(context.WithoutCancel(ctx))
	}()
	held, err := l.await(ctx, timeout, leading)
	if err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(held, func() { stop(ErrLost) })()
	select {
	case <-time.After(l.untilClear()):
		err = work(working)
	case <-working.Done():
		err = working.Err()
	}
	if errors.Is(context.Cause(working), ErrLost) {
		return ErrLost
	}
	return err
}

func (l *Lease) await(ctx context.Context, timeout time.Duration, leading <-chan context.Context) (context.Context, error) {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case held := <-leading:
		return held, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.refused:
	case <-expired:
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure != nil {
		return nil, fmt.Errorf("taking the lease %s: %w", l.Describe(), l.failure)
	}
	return nil, fmt.Errorf("the lease %s is held by %s\n"+
		"one apply or agent writes at a time: let that one finish, or commit and leave it to the agent", l.Describe(), l.holder)
}

// Unclaimed waits for the server to answer after the lease was lost, and reports whether no other process has held the
// lease since.
func (l *Lease) Unclaimed(ctx context.Context, timeout time.Duration) bool {
	var holder string
	err := wait.PollUntilContextTimeout(ctx, retryPeriod, timeout, true, func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, trustedFor)
		defer cancel()
		record, _, err := l.Interface.Get(ctx)
		if err == nil {
			holder = record.HolderIdentity
		}
		return err == nil || apierrors.IsNotFound(err), nil
	})
	return err == nil && holder == l.Identity()
}

// release gives the lease up. This is not left to client-go, which releases the lease as soon as a renewal fails, while
// work may still be writing.
func (l *Lease) release(ctx context.Context) {
	if l.Check() != nil || l.untilClear() > 0 {
		return
	}
	l.mu.Lock()
	l.renewed = time.Time{}
	l.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, retryPeriod)
	defer cancel()
	if record, _, err := l.Interface.Get(ctx); err == nil && record.HolderIdentity == l.Identity() {
		record.HolderIdentity = ""
		record.LeaseDurationSeconds = 1
		_ = l.Interface.Update(ctx, *record) // If this fails, the lease runs out.
	}
}
