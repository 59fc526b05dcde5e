package source

import (
	"context"
	"errors"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
)

// pastDepth is how many commits a snapshot's Past has at most.
const pastDepth = 4096

// Past is the history of a snapshot, along first parents.
type Past struct {
	// Commits has the files of each commit, the snapshot's own commit first. They can be read until Close is called.
	Commits []fs.FS
	// Cut is set if the history goes on before the last of them, and a shallow clone lacks that part.
	Cut     bool
	objects objects
}

// Close frees what the commits are read from.
func (p *Past) Close() { _ = p.objects.close() }

func (s *Source) pastFrom(head plumbing.Hash) func(context.Context) (*Past, error) {
	return func(ctx context.Context) (*Past, error) { return s.loadPast(ctx, head, pastDepth) }
}

// loadPast returns at most depth commits. It ends before a commit that lacks the repository's subfolder.
func (s *Source) loadPast(ctx context.Context, head plumbing.Hash, depth int) (*Past, error) {
	s.mu.Lock()
	objects, err := s.history.load(ctx, head, depth)
	s.mu.Unlock()
	if err != nil {
		return nil, s.withRepoName(err)
	}
	past := &Past{objects: objects}
	if err := past.walk(head, depth, s.prefix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		past.Close()
		return nil, s.withRepoName(err)
	}
	return past, nil
}

func (p *Past) walk(at plumbing.Hash, depth int, prefix string) error {
	for range depth {
		if _, err := p.objects.size(at); errors.Is(err, plumbing.ErrObjectNotFound) {
			p.Cut = true
			return nil
		}
		commit, err := readCommit(p.objects, at)
		if err != nil {
			return err
		}
		files, err := newFiles(newCommitTree(p.objects, commit.TreeHash), prefix)
		if err != nil {
			return err
		}
		p.Commits = append(p.Commits, files)
		if len(commit.ParentHashes) == 0 {
			return nil
		}
		at = commit.ParentHashes[0]
	}
	return nil
}
