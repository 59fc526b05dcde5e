package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// pushSession is one conversation with git-receive-pack.
type pushSession interface {
	AdvertisedReferencesContext(context.Context) (*packp.AdvRefs, error)
	ReceivePack(context.Context, *packp.ReferenceUpdateRequest) (*packp.ReportStatus, error)
	Close() error
}

// Replacement is a commit with one file and no parent. It replaces the whole history of a branch.
type Replacement struct {
	Branch, File, Message string
	Content               []byte
	Time                  time.Time
}

// Replace signs a replacement, and force-pushes it. The branch's previous commit is left to the server's garbage collection.
func (b *Branches) Replace(ctx context.Context, r Replacement) error {
	commit, pack, err := r.pack(b.signer)
	if err != nil {
		return err
	}
	ctx, cancel := withTimeout(ctx, b.remote.listTimeout)
	defer cancel()
	update := &packp.Command{Name: plumbing.NewBranchReferenceName(r.Branch), Old: b.pushed[r.Branch], New: commit}
	// HTTP lets a client that knows the old commit skip the list of all branches, which is most of a push's traffic.
	skipList := b.remote.http != nil && !update.Old.IsZero()
	if err = b.send(ctx, update, pack, skipList); err != nil && skipList {
		err = b.send(ctx, update, pack, false)
	}
	delete(b.pushed, r.Branch)
	if err == nil {
		b.pushed[r.Branch] = commit
	}
	return b.withRepoName(err)
}

// CanPush returns nil if the server lets a push begin. It changes nothing.
func (b *Branches) CanPush(ctx context.Context) error {
	ctx, cancel := withTimeout(ctx, b.remote.listTimeout)
	defer cancel()
	return b.withRepoName(b.send(ctx, nil, nil, false))
}

// send pushes one update with its pack. If update is nil, it only lists the branches.
func (b *Branches) send(ctx context.Context, update *packp.Command, pack []byte, skipList bool) error {
	c := b.remote.credentials()
	session, err := b.remote.dialToPush(ctx, c)
	if err != nil {
		return c.explain(ctx, err)
	}
	defer session.Close()
	if !skipList {
		refs, err := session.AdvertisedReferencesContext(ctx)
		if err != nil || update == nil {
			return explainPush(err, func(err error) error { return c.explainRefs(ctx, err) })
		}
		update.Old = refs.References[update.Name.String()]
	}
	request := packp.NewReferenceUpdateRequest()
	request.Commands = []*packp.Command{update}
	request.Packfile = io.NopCloser(bytes.NewReader(pack))
	if err := request.Capabilities.Set(capability.ReportStatus); err != nil {
		return err
	}
	switch report, err := session.ReceivePack(ctx, request); {
	case err != nil && report != nil:
		return c.hide(fmt.Errorf("the git server refused the push: %w\n"+
			"  let this credential create the branch %s and force-push to it, and do not protect that branch", err, update.Name.Short()))
	case err == nil && report == nil:
		return errNotGit
	default:
		return explainPush(err, func(err error) error { return c.explain(ctx, err) })
	}
}

func explainPush(err error, explain func(error) error) error {
	if err == nil {
		return nil
	}
	if err = explain(err); errors.Is(err, errRefused) {
		return errors.New("the git server refused access\n" +
			"  check the URL, and give a user and token that may write to the repository")
	}
	return err
}
