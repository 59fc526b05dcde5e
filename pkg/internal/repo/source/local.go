package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// local is a repository on disk. It is opened directly, since go-git's file
// transport runs git-upload-pack.
type local struct {
	mu      sync.Mutex // go-git's storage is not safe for concurrent use
	storage *diskStorage
}

func openLocal(gitDir string) *local {
	files := osfs.New(gitDir)
	objectsParent := gitDir
	if common, err := pathIn(filepath.Join(gitDir, "commondir"), ""); err == nil { // a linked worktree
		files = dotgit.NewRepositoryFilesystem(files, osfs.New(common))
		objectsParent = common
	}
	return &local{storage: openStorage(files, objectsParent, cache.NewObjectLRU(16*cache.MiByte), 0)}
}

// gitDirOf returns the git folder of a working tree. It follows .git if that is a file, as in a linked
// worktree or a submodule.
func gitDirOf(top string) (string, error) {
	dotGit := filepath.Join(top, ".git")
	if isDir(dotGit) {
		return dotGit, nil
	}
	return pathIn(dotGit, "gitdir:")
}

// pathIn reads a file that holds a path, which may be relative to the file.
func pathIn(file, label string) (string, error) {
	content, err := os.ReadFile(file)
	path := strings.TrimSpace(strings.TrimPrefix(string(content), label))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return path, err
}

// withStorage calls read under the lock. If read fails, it tries a second time, since a push or git gc may have changed
// the packs after go-git listed them.
func withStorage[T any](l *local, read func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if result, err := read(); err == nil {
		return result, nil
	}
	l.storage.Reindex()
	return read()
}

func (l *local) resolve(_ context.Context, ref string) (plumbing.Hash, error) {
	// go-git takes reflog and path suffixes, and then ignores them.
	if strings.Contains(ref, "@{") || strings.Contains(ref, ":") {
		return plumbing.ZeroHash, fmt.Errorf("cannot read the revision %q\n  give the commit that git rev-parse prints for it", ref)
	}
	commit, err := withStorage(l, func() (plumbing.Hash, error) { return revision(l.storage, ref) })
	switch {
	case err == nil:
		return commit, nil
	case errors.Is(err, errAmbiguous):
		return commit, fmt.Errorf("%q %w", ref, err)
	case l.checkFormat() != nil:
		return commit, l.checkFormat()
	case errors.Is(err, plumbing.ErrObjectNotFound) && !l.isShallow():
		return commit, fmt.Errorf("reading the revision %q: %w", cmp.Or(ref, "HEAD"), l.explainAbsence(err))
	case ref == "":
		return commit, errNoHead
	case l.isShallow():
		return commit, fmt.Errorf("%w %q, and %w", ErrNoRef, ref, errShallow)
	case !errors.Is(err, plumbing.ErrReferenceNotFound) && !errors.Is(err, io.EOF):
		return commit, fmt.Errorf("reading the revision %q: %w", ref, err)
	}
	return commit, fmt.Errorf("%w %q\n  check the name, or run git fetch; a remote's branch is written origin/NAME", ErrNoRef, ref)
}

func (l *local) mergeBase(_ context.Context, a, b plumbing.Hash) (plumbing.Hash, error) {
	base, err := withStorage(l, func() (plumbing.Hash, error) { return commonAncestor(l.storage, a, b) })
	if err != nil && l.isShallow() {
		return base, fmt.Errorf("cannot find the merge base: %w", errShallow)
	}
	return base, l.explainAbsence(err)
}

var errShallow = errors.New("this is a shallow clone\n  run git fetch --unshallow, or check out with fetch-depth: 0")

func (l *local) isShallow() bool {
	cuts, _ := withStorage(l, l.storage.Shallow)
	return len(cuts) > 0
}

func (l *local) load(context.Context, plumbing.Hash, int) (objects, error) { return l, nil }

func (l *local) size(hash plumbing.Hash) (int64, error) {
	size, err := withStorage(l, func() (int64, error) { return l.storage.EncodedObjectSize(hash) })
	return size, l.explainAbsence(err)
}

func (l *local) read(hash plumbing.Hash) ([]byte, error) {
	content, err := withStorage(l, func() ([]byte, error) {
		object, err := l.storage.EncodedObject(plumbing.AnyObject, hash)
		if err != nil {
			return nil, err
		}
		if object.Size() > maxFileSize {
			return nil, errTooLarge
		}
		content, err := object.Reader()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return io.ReadAll(content)
	})
	return content, l.explainAbsence(err)
}

func (l *local) close() error { return nil }
