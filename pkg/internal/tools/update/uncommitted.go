package update

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// keepUncommitted takes out of unneeded each release that git could not bring back, and returns those. A product that
// is in no commit yet is nobody's history, so all of it may go.
func keepUncommitted(ctx context.Context, root string, unneeded map[*catalog.Release]bool) (kept []*catalog.Release, err error) {
	repository, err := source.Open(source.Options{Repo: root, Commits: true})
	var head *source.Snapshot
	if err == nil {
		defer repository.Close()
		head, err = repository.Pull(ctx)
	}
	if source.HasNoCommit(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for release := range unneeded {
		if _, err := fs.Stat(head.Files, path.Dir(release.Dir)); err == nil && !isCommitted(os.DirFS(root), head.Files, release.Dir) {
			delete(unneeded, release)
			kept = append(kept, release)
		}
	}
	return kept, nil
}

// isCommitted passes over carriage returns, which git may add on checkout.
func isCommitted(disk, head fs.FS, dir string) bool {
	committed := true
	err := fs.WalkDir(disk, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		own, ownErr := fs.ReadFile(disk, name)
		theirs, headErr := fs.ReadFile(head, name)
		withoutReturns := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), nil) }
		committed = committed && headErr == nil && bytes.Equal(withoutReturns(own), withoutReturns(theirs))
		return ownErr
	})
	return committed && err == nil
}
