package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

const maxFileSize = 128 << 20

var (
	errTooLarge   = errors.New("is larger than 128 MiB\n  split it, or move it out of the catalog")
	errLFSPointer = errors.New("is a Git LFS pointer, and Hopwise does not fetch LFS files\n" +
		"  run git lfs untrack on it, and commit the file itself")
)

// files is the fs.FS of one folder of a tree. Symlinks may lead anywhere in the tree.
type files struct {
	tree tree
	root string
}

func newFiles(t tree, root string) (fs.FS, error) {
	f := files{t, root}
	found, _, err := f.find(".")
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && found.kind == fileKind:
		return nil, fmt.Errorf("the folder %s: %w\n  check --path, and that the folder is committed", root, fs.ErrNotExist)
	case err != nil:
		return nil, err
	}
	return f, nil
}

// find returns the node at name. The result looped is true if the path to name has already passed through that node.
func (f files) find(name string) (found node, looped bool, err error) {
	if !fs.ValidPath(name) {
		return node{}, false, fs.ErrInvalid
	}
	r := resolver{tree: f.tree}
	if found, err = r.walk(f.tree.top(), f.root); err != nil || name == "." {
		return found, false, err
	}
	var passed []string
	for element := range strings.SplitSeq(name, "/") {
		passed = append(passed, found.path)
		if found, err = r.step(found, element); err != nil {
			return node{}, false, err
		}
	}
	return found, slices.Contains(passed, found.path), nil
}

func (f files) Open(name string) (fs.File, error) {
	file, err := f.open(name)
	return file, pathError("open", name, err)
}

func (f files) open(name string) (fs.File, error) {
	found, looped, err := f.find(name)
	switch {
	case err != nil:
		return nil, err
	case looped: // Without this error, a walk would never end.
		return nil, loopError(name)
	case found.kind == submoduleKind:
		return nil, submoduleError(found)
	}
	info, err := f.info(name, found)
	if err != nil {
		return nil, err
	}
	if found.kind == folderKind {
		entries, err := f.list(found)
		return &openFolder{info, entries}, err
	}
	content, err := f.tree.content(found)
	if len(content) < 1024 && bytes.HasPrefix(content, []byte("version https://git-lfs.github.com/spec/")) {
		return nil, errLFSPointer
	}
	return openFile{bytes.NewReader(content), info}, err
}

func (f files) Stat(name string) (fs.FileInfo, error) {
	found, _, err := f.find(name)
	if err != nil {
		return nil, pathError("stat", name, err)
	}
	info, err := f.info(name, found)
	return info, pathError("stat", name, err)
}

func (f files) info(name string, n node) (fs.FileInfo, error) {
	info, err := f.tree.describe(n)
	info.name = path.Base(name)
	info.mode = n.mode()
	return info, err
}

// list returns a folder's entries, with symlinks followed. A link that cannot be followed is shown as a link, and fails
// only if it is opened.
func (f files) list(folder node) ([]fs.DirEntry, error) {
	children, err := f.tree.children(folder)
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		name := path.Base(child.path)
		if child.kind == linkKind {
			if target, err := (&resolver{tree: f.tree}).resolveLink(folder, child); err == nil {
				child = target
			}
		}
		entries[i] = dirEntry{f, name, child}
	}
	return entries, err
}

// pathError names the file as the caller does, not by its place on disk.
func pathError(operation, name string, err error) error {
	if err == nil {
		return nil
	}
	var onDisk *fs.PathError
	if errors.As(err, &onDisk) {
		err = onDisk.Err
	}
	return &fs.PathError{Op: operation, Path: name, Err: err}
}
