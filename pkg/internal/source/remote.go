package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/memory"
)

// remote is a repository on a server. Each commit is fetched by itself, with no
// history and nothing assumed from before, so a force push is a push like any other.
type remote struct {
	transport transport.Transport
	// endpoint has no credentials, so go-git's errors cannot quote them.
	endpoint transport.Endpoint
	auth     transport.AuthMethod

	listTimeout, fetchTimeout time.Duration
}

func newRemote(address string) (*remote, error) {
	// The parser's own error would quote the password; and one with a raw /, ? or # in it parses as something else.
	errMalformed := errors.New("the repository's URL is malformed\n  write https://HOST/PATH, and percent-encode any password in it")
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || strings.ContainsAny(address, "?#") || strings.Contains(parsed.EscapedPath(), "@") {
		return nil, errMalformed
	}
	r := &remote{transport: githttp.DefaultClient, listTimeout: 30 * time.Second, fetchTimeout: 5 * time.Minute}
	if parsed.User != nil {
		password, _ := parsed.User.Password()
		r.auth = &githttp.BasicAuth{Username: parsed.User.Username(), Password: password}
		parsed.User = nil
	}
	endpoint, err := transport.NewEndpoint(strings.TrimRight(parsed.String(), "/"))
	if err != nil {
		return nil, errMalformed
	}
	r.endpoint = *endpoint
	return r, nil
}

// connect returns a session, for the caller to close, and the server's refs.
func (r *remote) connect(ctx context.Context) (transport.UploadPackSession, *packp.AdvRefs, error) {
	ctx, cancel := withTimeout(ctx, r.listTimeout)
	defer cancel()
	endpoint := r.endpoint // a redirect changes it
	session, err := r.transport.NewUploadPackSession(&endpoint, r.auth)
	if err != nil {
		return nil, nil, err
	}
	refs, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return nil, nil, errors.Join(explain(ctx, err), session.Close())
	}
	return session, refs, nil
}

func (r *remote) resolve(ctx context.Context, ref string) (plumbing.Hash, error) {
	if plumbing.IsHash(ref) {
		return plumbing.NewHash(ref), nil
	}
	session, refs, err := r.connect(ctx)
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

func (r *remote) load(ctx context.Context, commit plumbing.Hash) (objects, error) {
	return r.fetch(ctx, wish{commits: []plumbing.Hash{commit}})
}

func (r *remote) mergeBase(ctx context.Context, a, b plumbing.Hash) (plumbing.Hash, error) {
	fetched, err := r.fetch(ctx, wish{commits: []plumbing.Hash{a, b}, history: true})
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
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("the git server did not finish answering in %s: %w", limit, context.DeadlineExceeded))
}

// explain also drops the body of an HTTP error, which is a web page or may echo credentials.
func explain(ctx context.Context, err error) error {
	var unexpected *plumbing.UnexpectedError
	if errors.As(err, &unexpected) {
		err = unexpected.Err
	}
	var status *githttp.Err
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errors.New("the git server refused access\n  check the URL, and give a user and token that may read the repository")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("the git server has no such repository\n  check the URL; a private repository needs a user and token")
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return errors.New("the repository is empty\n  push a commit to it")
	case errors.As(err, &status):
		return fmt.Errorf("the git server answered %s", status.Response.Status)
	}
	return err
}
