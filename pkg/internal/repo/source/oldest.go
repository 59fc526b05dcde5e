package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
)

// searchDepths are the depths to which Oldest loads the history, one after the other. Most searches end at the first.
var searchDepths = []int{4, 64, 4096}

// oldestFrom returns the Oldest of a snapshot that is at a commit, or is a folder with that commit as its HEAD.
func (s *Source) oldestFrom(head plumbing.Hash) func(context.Context, func(fs.FS) (bool, bool)) (fs.FS, func(), error) {
	return func(ctx context.Context, has func(fs.FS) (bool, bool)) (fs.FS, func(), error) {
		for _, depth := range searchDepths {
			s.mu.Lock()
			objects, err := s.history.load(ctx, head, depth)
			s.mu.Unlock()
			if err != nil {
				return nil, nil, s.withRepoName(err)
			}
			release := func() { _ = objects.close() }
			oldest, ended, err := s.search(objects, head, depth, has)
			if ended && err == nil {
				return oldest, release, nil
			}
			release()
			if err != nil {
				return nil, nil, s.withRepoName(err)
			}
		}
		return nil, nil, fmt.Errorf("the last %d commits all have it: %w", searchDepths[len(searchDepths)-1], fs.ErrNotExist)
	}
}

// search goes back from a commit, to at most a depth. It has ended if it has met a commit that lacks what is sought, or
// the start of the history. A shallow clone's history starts where it is cut.
func (s *Source) search(objects objects, at plumbing.Hash, depth int, has func(fs.FS) (bool, bool)) (oldest fs.FS, ended bool, err error) {
	for range depth {
		if _, err := objects.size(at); errors.Is(err, plumbing.ErrObjectNotFound) {
			return oldest, true, nil
		}
		commit, err := readCommit(objects, at)
		if err != nil {
			return nil, false, err
		}
		files, err := newFiles(newCommitTree(objects, commit.TreeHash), s.prefix)
		if errors.Is(err, fs.ErrNotExist) {
			return oldest, true, nil
		} else if err != nil {
			return nil, false, err
		}
		found, known := has(files)
		if found && known {
			oldest = files
		}
		if (known && !found) || len(commit.ParentHashes) == 0 {
			return oldest, true, nil
		}
		at = commit.ParentHashes[0]
	}
	return nil, false, nil
}
