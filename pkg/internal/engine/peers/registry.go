// Package peers is what one installation may know of the others. All that it hands out is
// immutable, and it holds no lock while anyone renders.
package peers

import (
	"context"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Registry has the position of every installation of a cluster. It is safe for concurrent use.
type Registry struct {
	// ctx ends all planning.
	ctx       context.Context
	namespace string
	// planner is called with no lock held.
	planner Planner

	now func() time.Time

	mu      sync.Mutex
	members map[string]*member
	// moves counts the changes to what the installations know about each other.
	moves int
}

// Planner sets up the planning of an entry, which ends with the context.
type Planner func(context.Context, *decide.Wanted, *catalog.Entry) (plan.Planner, error)

type member struct {
	position record.Position
	planned  *PlanResult
	// expired is set if the member must plan again. The other members may go on using its PlanResult.
	expired bool
	// wake is called at the next move, while the member waits for one.
	wake func()
}

// NewRegistry returns a registry for the installations of a state namespace.
func NewRegistry(ctx context.Context, namespace string, now func() time.Time, planner Planner) *Registry {
	return &Registry{ctx: ctx, namespace: namespace, now: now, planner: planner, members: map[string]*member{}}
}

// Join adds an installation.
func (r *Registry) Join(name string, position record.Position) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members[name] = &member{position: position}
	r.moved()
}

// Leave removes an installation.
func (r *Registry) Leave(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.members, name)
	r.moved()
}

// Size returns the number of installations.
func (r *Registry) Size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.members)
}

// Moves returns a count that changes whenever an installation moves.
func (r *Registry) Moves() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.moves
}

// Publish sets an installation's position.
func (r *Registry) Publish(name string, position record.Position) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.setPosition(name, position)
}

func (r *Registry) setPosition(name string, position record.Position) {
	if m := r.members[name]; m.position != position {
		m.position = position
		r.moved()
	}
}

func (r *Registry) moved() {
	r.moves++
	for _, m := range r.members {
		if m.wake != nil {
			m.wake()
			m.wake = nil
		}
	}
}

// Notify calls wake, which must not block, once there has been a move since Moves returned seen.
func (r *Registry) Notify(name string, seen int, wake func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if seen != r.moves {
		wake()
		return
	}
	r.members[name].wake = wake
}
