package agent

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// maxPullDelay bounds the backoff while git cannot be reached.
const maxPullDelay = 2 * time.Minute

// puller keeps pulling from git. It does so on a standby too, which shows that the standby could take over.
type puller struct {
	agent       *agent
	source      *source.Source
	credentials *secret[source.Credentials]
	keys        *secret[trust.Keys]
	// using is what the Secrets held when the pull began.
	using struct {
		credentials source.Credentials
		keys        trust.Keys
	}
	// wanted asks for a pull at once. done is raised after each pull.
	wanted, done signal
	last         atomic.Pointer[pulled]
}

func newPuller(a *agent) (p *puller, err error) {
	p = &puller{
		agent: a, wanted: newSignal(), done: newSignal(),
		credentials: newSecret(a, a.GitSecret, source.CredentialsFrom), keys: newSecret(a, a.TrustedKeysSecret, trust.Parse),
	}
	p.last.Store(&pulled{})
	options := a.Source
	options.Commits = true
	if p.credentials != nil {
		options.Credentials = func() source.Credentials { return p.using.credentials }
	}
	if p.keys != nil {
		options.Trusted = func() trust.Keys { return p.using.keys }
	}
	p.source, err = source.Open(options)
	return p, err
}

func (p *puller) latest() pulled { return *p.last.Load() }

func (p *puller) run(ctx context.Context) {
	a := p.agent
	a.background.Go(func() { p.credentials.watch(ctx, p.wanted.raise) })
	a.background.Go(func() { p.keys.watch(ctx, p.wanted.raise) })
	for delay := a.Interval; ctx.Err() == nil; sleep(ctx, delay, p.wanted) {
		began := a.Engine.Now()
		snapshot, err := p.pull(ctx)
		if ctx.Err() != nil {
			return
		}
		delay = nextDelay(delay, a.Interval, err)
		p.last.Store(p.after(began, snapshot, err))
		p.done.raise()
	}
}

// nextDelay returns the delay before the next pull. It does not back off after an untrusted commit,
// because the server is working.
func nextDelay(last, interval time.Duration, err error) time.Duration {
	if err == nil || errors.Is(err, trust.ErrUntrusted) {
		return interval
	}
	return max(min(2*last, maxPullDelay), interval)
}

// pull goes on without credentials if the git Secret does not exist, because the repository may be public. If the
// trusted keys cannot be read, it trusts no commit.
func (p *puller) pull(ctx context.Context) (*source.Snapshot, error) {
	var credentialsErr, keysErr error
	p.using.credentials, credentialsErr = p.credentials.get(ctx)
	if credentialsErr != nil && !errors.Is(credentialsErr, errNoSecret) {
		return nil, credentialsErr
	}
	p.using.keys, keysErr = p.keys.get(ctx)
	snapshot, err := p.source.Pull(ctx)
	switch {
	case errors.Is(err, trust.ErrUntrusted):
		err = errors.Join(err, keysErr)
	case err != nil:
		err = errors.Join(err, credentialsErr)
	}
	return snapshot, err
}
