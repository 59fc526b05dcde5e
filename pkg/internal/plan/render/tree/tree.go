// Package tree reads a repository for one rendering: it keeps every path
// inside the repository, reads each file once, and identifies its content.
package tree

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// maxBytes is the most that one release may read.
const maxBytes = 256 << 20

// Tree is a repository as one rendering reads it. It is safe for concurrent use.
type Tree struct {
	fsys    fs.FS
	entries memo[entry]
	data    memo[[]byte]
	ids     memo[string]
	bytes   atomic.Int64
}

// New returns a Tree that has read nothing yet.
func New(fsys fs.FS) *Tree {
	return &Tree{fsys: fsys}
}

// Stat describes a file or folder. It follows symbolic links.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	e, err := t.resolve(name, 0)
	return e.info, err
}

// Has says whether there is a file or folder of that name, readable or not.
func (t *Tree) Has(name string) bool {
	_, err := t.Stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// Read returns a file's bytes, which the caller must not change.
func (t *Tree) Read(name string) ([]byte, error) {
	e, err := t.resolve(name, 0)
	if err != nil {
		return nil, err
	}
	return t.data.get(e.path, func() ([]byte, error) {
		if size := e.info.Size(); size <= yamlfile.MaxSize && t.bytes.Add(size) > maxBytes {
			return nil, fmt.Errorf("%s: the release's files exceed the limit of %d MiB; split the product", name, maxBytes>>20)
		}
		return yamlfile.Read(t.fsys, e.path)
	})
}

// ID returns a file's git blob hash. If there is no readable file, it returns "absent", "unreadable" or "folder".
func (t *Tree) ID(name string) string {
	id, _ := t.ids.get(name, func() (string, error) { return t.identify(name), nil })
	return id
}

func (t *Tree) identify(name string) string {
	info, err := t.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "absent"
	case err != nil:
		return "unreadable"
	case info.IsDir():
		return "folder"
	}
	if known, ok := info.Sys().(interface{ ContentID() string }); ok {
		return known.ContentID()
	}
	data, err := t.Read(name)
	if err != nil {
		return "unreadable"
	}
	sum := sha1.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil))
}

// memo holds the first answer for each name.
type memo[T any] struct{ answers sync.Map }

func (m *memo[T]) get(name string, find func() (T, error)) (T, error) {
	answer, _ := m.answers.LoadOrStore(name, sync.OnceValues(find))
	return answer.(func() (T, error))()
}

// IsFolder reports whether a name is a folder. It follows symbolic links. Its error matches fs.ErrNotExist if nothing
// has the name.
func (t *Tree) IsFolder(name string) (bool, error) {
	info, err := t.Stat(name)
	return err == nil && info.IsDir(), err
}

// Reader is a Tree, or a child process's access to its parent's Tree.
type Reader interface {
	Has(name string) bool
	IsFolder(name string) (bool, error)
	Read(name string) ([]byte, error)
}
