package child

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"
)

// children is the pool of this process's child processes.
var children = &pool{slots: make(chan struct{}, runtime.GOMAXPROCS(0)), large: make(chan struct{}, 1)}

// pool keeps children between tasks, and bounds how many work at once.
type pool struct {
	// slots has an element for each task that is running and is not slow yet.
	slots chan struct{}
	// large is held by the one task that may use all the memory.
	large chan struct{}

	mu   sync.Mutex
	idle []*process
}

// run gives a job a quarter of the memory first, so that several jobs that grow without end do not use up the machine's
// memory.
func (p *pool) run(ctx context.Context, j job) (message, error) {
	j.request.Memory = memoryLimit() / 4
	reply, err := p.runOnce(ctx, j)
	if e, ok := errors.AsType[*limitError](err); !ok || !e.memory {
		return reply, err
	}
	notifySlow(ctx)
	release, err := acquire(ctx, p.large)
	if err != nil {
		return reply, err
	}
	defer release()
	j.request.Memory = memoryLimit()
	return p.runOnce(ctx, j)
}

func (p *pool) runOnce(ctx context.Context, j job) (message, error) {
	release, err := acquire(ctx, p.slots)
	if err != nil {
		return message{}, err
	}
	defer release()
	child, err := p.take()
	if err != nil {
		return message{}, err
	}
	slow := time.AfterFunc(slowAfter, func() {
		release()
		notifySlow(ctx)
	})
	defer slow.Stop()
	reply, err := child.run(ctx, j)
	if err == nil {
		p.keep(child)
	}
	return reply, err
}

func notifySlow(ctx context.Context) {
	if notify, ok := ctx.Value(slowKey{}).(func()); ok {
		notify()
	}
}

// acquire takes a place in a channel. Release may be called more than once.
func acquire(ctx context.Context, places chan struct{}) (release func(), err error) {
	if ctx.Err() == nil {
		select {
		case places <- struct{}{}:
			return sync.OnceFunc(func() { <-places }), nil
		case <-ctx.Done():
		}
	}
	return nil, context.Cause(ctx)
}

// take returns the idle child that worked last, so that the other children expire. If no child is idle, it starts a new
// child.
func (p *pool) take() (*process, error) {
	p.mu.Lock()
	for len(p.idle) > 0 {
		last := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if last.expiry.Stop() {
			p.mu.Unlock()
			return last, nil
		}
	}
	p.mu.Unlock()
	return start()
}

func (p *pool) keep(child *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	child.expiry = time.AfterFunc(idleFor, func() {
		child.end()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = slices.DeleteFunc(p.idle, func(other *process) bool { return other == child })
	})
	p.idle = append(p.idle, child)
}
