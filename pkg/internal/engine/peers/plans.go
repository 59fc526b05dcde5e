package peers

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/requeue"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// planTimeout is how long an installation waits for the plan of another installation, before it treats that plan as
// unknown.
const planTimeout = 30 * time.Second

// overLimitRetryDelay is how long a plan that has exceeded a rendering limit is kept, unless a commit or a retry comes.
const overLimitRetryDelay = 10 * time.Minute

var errStillPlanning = errors.New("it is still being planned")

// PlanResult is what a commit wants of an installation, from one position.
type PlanResult struct {
	decide.Desired
	Position record.Position
	// Answers has the renderings that decisions in mid-hop have asked for. Only the installation itself uses it.
	Answers decide.Answers
	// Started is when the planning started.
	Started time.Time

	wanted *decide.Wanted
	// leftRunning has the objects of an installation that the commit does not list.
	leftRunning map[object.ID]bool
	// missed is set once another installation has gone on without this result. The registry's lock guards it.
	missed bool
	// ready is closed once the fields above are set.
	ready chan struct{}
	// slow is closed once a rendering turns out to be slow. After that, ctx ends if the commit is replaced.
	slow chan struct{}
	ctx  context.Context
}

// Abandoned reports whether a slow rendering was ended, as its commit is no longer the newest. The result must then be
// ignored.
func (p *PlanResult) Abandoned() bool { return p.ctx != nil && p.ctx.Err() != nil }

// Own returns an installation's PlanResult, for its own decisions.
func (r *Registry) Own(ctx context.Context, name string, wanted *decide.Wanted) (*PlanResult, error) {
	r.mu.Lock()
	m := r.members[name]
	failedBriefly := m.planned != nil && m.planned.isReady() && cluster.Transient(m.planned.Err)
	result := r.startPlanning(name, wanted, m.expired || failedBriefly)
	r.mu.Unlock()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-result.ready:
		return result, nil
	}
}

// Drop makes an installation plan again, if some of what it has rendered is stale. A plan that has exceeded a rendering
// limit is kept for a while, unless everything is stale.
func (r *Registry) Drop(name string, stale requeue.Stale) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.members[name]
	switch last := m.planned; {
	case stale == requeue.AllStale:
		m.planned = nil
	case stale == requeue.NothingStale:
	case last == nil, !last.isReady(), !last.OverLimit(), r.now().Sub(last.Started) > overLimitRetryDelay:
		m.expired = true
	}
}

// startPlanning starts to plan, unless that was done for this commit and position. Any installation may start the
// planning of any other, so that no installation waits for a busy installation to catch up.
func (r *Registry) startPlanning(name string, wanted *decide.Wanted, again bool) *PlanResult {
	m := cmp.Or(r.members[name], &member{}) // It may just have left.
	last := m.planned
	if last != nil && last.wanted == wanted && last.Position == m.position && !again {
		return last
	}
	result := &PlanResult{Position: m.position, Answers: decide.Answers{}, Started: r.now(),
		wanted: wanted, ready: make(chan struct{}), slow: make(chan struct{})}
	r.watchSpeed(result, last != nil && last.tookTooLong())
	m.planned = result
	m.expired = false
	var earlier decide.Desired
	if last != nil && last.isReady() {
		earlier = last.Desired
	}
	go func() {
		r.plan(result, wanted.Entry(name), earlier)
		r.mu.Lock()
		defer r.mu.Unlock()
		close(result.ready)
		if result.missed {
			r.moved()
		}
	}()
	return result
}

// watchSpeed gives a PlanResult its context. A new commit ends only a slow rendering, so that frequent commits cannot
// keep a plan from finishing. If the last planning was slow, this planning counts as slow from its start. So a bad
// template delays the other installations only at its first commit.
func (r *Registry) watchSpeed(result *PlanResult, wasSlow bool) {
	markSlow := sync.OnceFunc(func() { close(result.slow) })
	if wasSlow {
		markSlow()
	}
	// A child of the registry's context would stay in memory for as long as that context does.
	ctx, abandon := context.WithCancel(context.WithoutCancel(r.ctx))
	result.ctx = render.OnSlow(ctx, sync.OnceFunc(func() {
		markSlow()
		end := r.ctx
		if result.wanted != nil && result.wanted.Current != nil {
			end = result.wanted.Current
		}
		context.AfterFunc(end, abandon)
	}))
}

func (r *Registry) plan(result *PlanResult, entry *catalog.Entry, earlier decide.Desired) {
	if entry == nil {
		result.leftRunning = plan.IDs(result.Position.End())
		return
	}
	planner, err := r.planner(result.ctx, result.wanted, entry)
	if err != nil {
		result.Err = err
		return
	}
	result.Desired = decide.Desire(planner, result.Position, earlier)
}

// tookTooLong reports whether the planning exceeded a limit, or was slow and has not ended by itself.
func (p *PlanResult) tookTooLong() bool {
	if p.isReady() {
		return p.Abandoned() || p.OverLimit()
	}
	select {
	case <-p.slow:
		return true
	default:
		return false
	}
}

func (p *PlanResult) isReady() bool {
	select {
	case <-p.ready:
		return true
	default:
		return false
	}
}

// await returns a PlanResult once it is ready. If that takes too long, it returns a PlanResult whose target is unknown.
// If matters returns false, await gives up as soon as a rendering is slow.
func (r *Registry) await(ctx context.Context, result *PlanResult, matters func() bool) *PlanResult {
	select {
	case <-result.ready:
		return result
	case <-ctx.Done():
	case <-result.slow:
	case <-time.After(planTimeout - r.now().Sub(result.Started)):
	}
	if matters() {
		r.awaitUntilTimeout(ctx, result)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if result.isReady() {
		return result
	}
	result.missed = true
	return &PlanResult{Position: result.Position, Desired: decide.Desired{Err: errStillPlanning}}
}

func (r *Registry) awaitUntilTimeout(ctx context.Context, result *PlanResult) {
	select {
	case <-result.ready:
	case <-ctx.Done():
	case <-time.After(planTimeout - r.now().Sub(result.Started)):
	}
}

// wants reports whether the installation's target has an object. Known is false if that cannot be told.
func (p *PlanResult) wants(id object.ID) (wants, known bool) {
	switch {
	case p.Position.Unknown, p.Err != nil, p.Plan != nil && p.Plan.Err() != nil:
		return false, false
	case p.Plan == nil:
		return p.leftRunning[id], true
	}
	return p.Plan.Ends(id), true
}
