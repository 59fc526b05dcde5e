package source

import (
	"context"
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
			past, err := s.loadPast(ctx, head, depth)
			if err != nil {
				return nil, nil, err
			}
			oldest, ended := search(past.Commits, has)
			if !ended && past.Cut {
				past.Close()
				return nil, nil, errShallow
			}
			if ended || len(past.Commits) < depth {
				return oldest, past.Close, nil
			}
			past.Close()
		}
		return nil, nil, fmt.Errorf("the last %d commits all have it: %w", searchDepths[len(searchDepths)-1], fs.ErrNotExist)
	}
}

// search goes back through some commits. It has ended if it has met a commit that lacks what is sought.
func search(commits []fs.FS, has func(fs.FS) (bool, bool)) (oldest fs.FS, ended bool) {
	for _, files := range commits {
		found, known := has(files)
		if known && !found {
			return oldest, true
		}
		if known {
			oldest = files
		}
	}
	return oldest, false
}
