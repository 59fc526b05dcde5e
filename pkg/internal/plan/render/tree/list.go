package tree

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// maxEntries has room for a file for each object that a release may have, and for their folders.
const maxEntries = 100_000

// List returns the files under dir, sorted by name within each folder, except the files and folders that skip excludes.
// It follows symbolic links.
func (t *Tree) List(dir string, skip func(name string, info fs.FileInfo) bool) ([]string, error) {
	l := lister{tree: t, skip: skip}
	err := l.folder(dir, nil)
	return l.files, err
}

type lister struct {
	tree    *Tree
	skip    func(string, fs.FileInfo) bool
	files   []string
	visited int
}

func (l *lister) folder(dir string, above []string) error {
	e, err := l.tree.resolve(dir, 0)
	if err != nil {
		return err
	}
	if slices.Contains(above, e.path) {
		return loop(dir)
	}
	children, err := fs.ReadDir(l.tree.fsys, e.path)
	if err != nil {
		return err
	}
	l.visited += len(children)
	if l.visited > maxEntries {
		return fmt.Errorf("%s: the component has more than the limit of %d files and folders; "+
			"give it a narrower path", dir, maxEntries)
	}
	for _, child := range children {
		if err := l.child(path.Join(dir, child.Name()), child, append(above, e.path)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) child(name string, child fs.DirEntry, above []string) error {
	info, err := l.tree.Stat(name)
	if err != nil {
		// An editor's lock file is a link to nothing, and can be skipped like any other file.
		if link, linkErr := child.Info(); linkErr == nil && l.skip(name, link) {
			return nil
		}
		return fmt.Errorf("%s cannot be read: %w", name, err)
	}
	switch {
	case l.skip(name, info):
	case info.IsDir():
		return l.folder(name, above)
	default:
		l.files = append(l.files, name)
	}
	return nil
}
