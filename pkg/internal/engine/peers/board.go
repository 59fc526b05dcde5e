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

// Board has the position of every installation of a cluster. It is safe for concurrent use.
type Board struct {
	// ctx ends all planning.
	ctx       context.Context
	namespace string
	// planner is called with no lock held.
	planner Planner

	now func() time.Time

	mu      sync.Mutex
	members map[string]*member
	// moves counts the changes to what anyone knows of anyone.
	moves int
}

// Planner sets up the planning of an entry, which ends with the context.
type Planner func(context.Context, *decide.Wanted, *catalog.Entry) (plan.Planner, error)

type member struct {
	position record.Position
	outlook  *Outlook
	// expired is set if the member must plan again. The others may go on using its outlook.
	expired bool
	// wake is called at the next move, while the member waits for one.
	wake func()
}

// NewBoard returns one for the installations of a state namespace.
func NewBoard(ctx context.Context, namespace string, now func() time.Time, planner Planner) *Board {
	return &Board{ctx: ctx, namespace: namespace, now: now, planner: planner, members: map[string]*member{}}
}

// Join adds an installation.
func (b *Board) Join(name string, position record.Position) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.members[name] = &member{position: position}
	b.moved()
}

// Leave removes an installation.
func (b *Board) Leave(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.members, name)
	b.moved()
}

// Size returns the number of installations.
func (b *Board) Size() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.members)
}

// Moves returns a count that changes whenever an installation moves.
func (b *Board) Moves() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.moves
}

// Publish sets an installation's position.
func (b *Board) Publish(name string, position record.Position) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.place(name, position)
}

func (b *Board) place(name string, position record.Position) {
	if m := b.members[name]; m.position != position {
		m.position = position
		b.moved()
	}
}

func (b *Board) moved() {
	b.moves++
	for _, m := range b.members {
		if m.wake != nil {
			m.wake()
			m.wake = nil
		}
	}
}

// Notify calls wake, which must not block, once there has been a move since Moves returned seen.
func (b *Board) Notify(name string, seen int, wake func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if seen != b.moves {
		wake()
		return
	}
	b.members[name].wake = wake
}
