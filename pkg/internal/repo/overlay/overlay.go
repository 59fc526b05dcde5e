// Package overlay shows a repository with files that are not written yet.
package overlay

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"
)

// FS has the files of Top, and the files of Base that Top lacks.
type FS struct {
	Base fs.FS
	Top  fstest.MapFS
	// removed has the files and folders of Base that are hidden.
	removed map[string]bool
}

// New returns an FS with no files on top of base.
func New(base fs.FS) FS { return FS{base, fstest.MapFS{}, map[string]bool{}} }

// Put lays a file on top.
func (o FS) Put(name string, content []byte) { o.Top[name] = &fstest.MapFile{Data: content} }

// Apply lays some files on top, and hides each file or folder whose content is nil.
func (o FS) Apply(edits map[string][]byte) FS {
	for name, content := range edits {
		if content == nil {
			o.removed[name] = true
		} else {
			o.Put(name, content)
		}
	}
	return o
}

// layer returns the layer in which to look up a name.
func (o FS) layer(name string) fs.FS {
	if _, isOnTop := o.Top[name]; isOnTop || o.isRemoved(name) {
		return o.Top
	}
	if _, err := fs.Lstat(o.Base, name); errors.Is(err, fs.ErrNotExist) {
		return o.Top
	}
	return o.Base
}

func (o FS) isRemoved(name string) bool {
	for ; len(o.removed) > 0 && fs.ValidPath(name) && name != "."; name = path.Dir(name) {
		if o.removed[name] {
			return true
		}
	}
	return false
}

// Open opens a file. To list a folder, call ReadDir.
func (o FS) Open(name string) (fs.File, error) { return o.layer(name).Open(name) }

// Stat implements fs.StatFS.
func (o FS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.layer(name), name) }

// Lstat implements fs.ReadLinkFS.
func (o FS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(o.layer(name), name) }

// ReadLink implements fs.ReadLinkFS.
func (o FS) ReadLink(name string) (string, error) { return fs.ReadLink(o.layer(name), name) }

// ReadDir lists both layers.
func (o FS) ReadDir(name string) ([]fs.DirEntry, error) {
	top, topErr := o.Top.ReadDir(name)
	if o.isRemoved(name) {
		return top, topErr
	}
	base, err := fs.ReadDir(o.Base, name)
	onlyOnTop := topErr == nil && errors.Is(err, fs.ErrNotExist)
	if err != nil && !onlyOnTop {
		return nil, err
	}
	all := append(top, slices.DeleteFunc(base, func(e fs.DirEntry) bool { return o.removed[path.Join(name, e.Name())] })...)
	slices.SortStableFunc(all, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(all, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}
