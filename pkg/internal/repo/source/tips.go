package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// maxTipObject bounds a tip's commit and its tree, which anyone who can push may have made huge.
const maxTipObject = 64 << 10

// ErrNoBranch is the error for a branch that the repository lacks.
var ErrNoBranch = errors.New("there is no such branch")

// Tips has the last commits of some branches, in a temporary file. It is safe for concurrent use.
type Tips struct {
	commits map[string]plumbing.Hash
	// objects is nil if there are no commits.
	objects *spool
}

// Tips fetches the last commits of the branches in one pack, with no history. The caller closes the result.
func (b *Branches) Tips(ctx context.Context, branches []string) (*Tips, error) {
	tips, err := b.remote.tips(ctx, branches)
	for tries := 1; errors.Is(err, errMoved) && tries < 5; tries++ {
		tips, err = b.remote.tips(ctx, branches)
	}
	return tips, b.withRepoName(err)
}

func (r *remote) tips(ctx context.Context, branches []string) (*Tips, error) {
	c := r.credentials()
	tips := &Tips{commits: map[string]plumbing.Hash{}}
	session, refs, err := r.connect(ctx, c)
	if errors.Is(err, errEmpty) {
		return tips, nil
	} else if err != nil {
		return nil, err
	}
	defer session.Close()
	wanted := map[plumbing.Hash]bool{}
	for _, branch := range branches {
		if commit, exists := refs.References["refs/heads/"+branch]; exists {
			tips.commits[branch] = commit
			wanted[commit] = true
		}
	}
	if len(wanted) == 0 {
		return tips, nil
	}
	ctx, cancel := withTimeout(ctx, r.fetchTimeout)
	defer cancel()
	request, err := fetchSpec{commits: slices.Collect(maps.Keys(wanted))}.request(refs.Capabilities)
	if err != nil {
		return nil, err
	}
	response, err := session.UploadPack(ctx, request)
	if err == nil {
		defer response.Close()
		tips.objects, err = unpack(packStream(request.Capabilities, response), false)
	}
	branchMayHaveMoved := err != nil && ctx.Err() == nil && !errors.Is(err, errSpoolFull)
	if branchMayHaveMoved && r.http != nil {
		tips.objects, _ = r.http.fetchReplaced(ctx, c, request.Wants)
		if tips.objects != nil {
			return tips, nil
		}
		return nil, hiddenError{errMoved, "fetching the branches: " + c.explain(ctx, err).Error()}
	}
	if err != nil {
		return nil, fmt.Errorf("fetching the branches: %w", c.explain(ctx, err))
	}
	return tips, nil
}

// Read returns a file of at most limit bytes from the top folder of a branch, and the key that has signed the branch's
// commit. The key is zero if the commit has no good signature.
func (t *Tips) Read(branch, file string, limit int64) ([]byte, trust.Key, error) {
	hash, exists := t.commits[branch]
	if !exists {
		return nil, trust.Key{}, ErrNoBranch
	}
	if err := t.fits(hash, "its commit", maxTipObject); err != nil {
		return nil, trust.Key{}, err
	}
	commit, err := readCommit(t.objects, hash)
	if err != nil {
		return nil, trust.Key{}, err
	}
	data, err := t.readFile(commit, file, limit)
	return data, trust.SignerOf(commit), err
}

func (t *Tips) readFile(commit *object.Commit, file string, limit int64) ([]byte, error) {
	if commit.TreeHash != emptyTree {
		if err := t.fits(commit.TreeHash, "its list of files", maxTipObject); err != nil {
			return nil, err
		}
	}
	tree := newCommitTree(t.objects, commit.TreeHash)
	found, err := tree.child(tree.top(), file)
	isOtherKind := err == nil && found.kind != fileKind
	if errors.Is(err, fs.ErrNotExist) || isOtherKind {
		err = fmt.Errorf("its branch has no file %s", file)
	}
	if err == nil {
		err = t.fits(found.hash, file, limit)
	}
	if err != nil {
		return nil, err
	}
	return tree.content(found)
}

func (t *Tips) fits(hash plumbing.Hash, what string, limit int64) error {
	size, err := t.objects.size(hash)
	if err == nil && size > limit {
		return fmt.Errorf("it is too large: %s has %d bytes, and the limit is %d", what, size, limit)
	}
	return err
}

// Close frees the disk space.
func (t *Tips) Close() error {
	if t.objects == nil {
		return nil
	}
	return t.objects.close()
}
