package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/storage/memory"
)

// remote is a repository on a server. Each commit is fetched by itself, with no
// history and nothing assumed from before, so a force push is a push like any other.
type remote struct {
	// name has no credentials.
	name        string
	dial        dialer
	credentials func() Credentials
	dialToPush  func(context.Context, Credentials) (pushSession, error)
	// http is nil for SSH.
	http *httpServer
	// strict is set if the server gives only what a ref points at, unless its capabilities say otherwise.
	strict bool
	// pinned has the commits that were asked for by their hash.
	pinned map[plumbing.Hash]bool

	listTimeout, fetchTimeout time.Duration
}

type dialer func(context.Context, Credentials) (session, error)

// session is one conversation with the server.
type session interface {
	AdvertisedReferencesContext(context.Context) (*packp.AdvRefs, error)
	UploadPack(context.Context, *packp.UploadPackRequest) (*packp.UploadPackResponse, error)
	Close() error
}

func newRemote(name string, dial dialer, credentials func() Credentials) *remote {
	return &remote{
		name:         name,
		dial:         dial,
		credentials:  credentials,
		pinned:       map[plumbing.Hash]bool{},
		listTimeout:  30 * time.Second,
		fetchTimeout: 5 * time.Minute,
	}
}

// connect returns a session, for the caller to close, and the server's refs.
func (r *remote) connect(ctx context.Context, c Credentials) (session, *packp.AdvRefs, error) {
	ctx, cancel := withTimeout(ctx, r.listTimeout)
	defer cancel()
	session, err := r.dial(ctx, c)
	if err != nil {
		return nil, nil, c.explain(ctx, err)
	}
	refs, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return nil, nil, errors.Join(c.explainRefs(ctx, err), session.Close())
	}
	return session, refs, nil
}

func (r *remote) resolve(ctx context.Context, ref string) (plumbing.Hash, error) {
	if plumbing.IsHash(ref) {
		r.pinned[plumbing.NewHash(ref)] = true
		return plumbing.NewHash(ref), nil
	}
	session, refs, err := r.connect(ctx, r.credentials())
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer session.Close()
	if ref == "" || ref == "HEAD" {
		if refs.Head == nil {
			return plumbing.ZeroHash, errNoHead
		}
		return *refs.Head, nil
	}
	for _, name := range fullNames(ref) {
		if commit, isTag := refs.Peeled[name]; isTag {
			return commit, nil
		}
		if commit, ok := refs.References[name]; ok {
			return commit, nil
		}
	}
	return plumbing.ZeroHash, fmt.Errorf("%w %q\n  check the name; for a commit, give all 40 digits", ErrNoRef, ref)
}

func (r *remote) load(ctx context.Context, commit plumbing.Hash, depth int) (objects, error) {
	return r.fetch(ctx, fetchSpec{commits: []plumbing.Hash{commit}, depth: depth})
}

func (r *remote) mergeBase(ctx context.Context, a, b plumbing.Hash) (plumbing.Hash, error) {
	fetched, err := r.fetch(ctx, fetchSpec{commits: []plumbing.Hash{a, b}, history: true})
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer func() { _ = fetched.close() }()
	commits := memory.NewStorage()
	for hash := range fetched.index {
		commit, err := encoded(fetched, plumbing.CommitObject, hash)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		commits.Objects[hash] = commit
	}
	return commonAncestor(commits, a, b)
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("the git server did not finish answering in %s: %w", limit, context.DeadlineExceeded))
}
