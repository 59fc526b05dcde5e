package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/go-git/go-git/v5/config"
)

// folder is a repository that is read as it is on disk.
type folder struct {
	// top is a real path: it has no symlinks.
	top string
	// git is nil outside git.
	git *local
}

func (f *folder) path(name string) string { return filepath.Join(f.top, filepath.FromSlash(name)) }

func (f *folder) snapshot(ctx context.Context, prefix string) (*Snapshot, error) {
	tree := diskTree{folder: f, submodules: f.submodules(), reads: &reads{}}
	files, err := newFiles(tree, prefix)
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{Files: files}
	tree.recordCommit(ctx, prefix, snapshot)
	return snapshot, nil
}

// submodules returns the paths of the folder's submodules. They are refused on disk too, because what is reviewed here
// must be what an agent reads.
func (f *folder) submodules() map[string]bool {
	paths := map[string]bool{}
	modules := config.NewModules()
	if content, err := os.ReadFile(f.path(".gitmodules")); err == nil && modules.Unmarshal(content) == nil {
		for _, module := range modules.Submodules {
			// An entry can outlive its submodule, whose files may since have been copied in.
			entries, _ := os.ReadDir(f.path(module.Path))
			paths[path.Clean(module.Path)] = len(entries) == 0 || hasGit(f.path(module.Path))
		}
	}
	return paths
}

// diskTree is the tree of a folder.
type diskTree struct {
	folder     *folder
	submodules map[string]bool
	// reads is nil for a tree whose reads are no part of a snapshot.
	reads *reads
}

func (t diskTree) top() node { return node{path: ".", kind: folderKind} }

func (t diskTree) node(name string, mode fs.FileMode) node {
	switch {
	case mode&fs.ModeSymlink != 0:
		return node{path: name, kind: linkKind}
	case mode.IsDir() && t.submodules[name]:
		return node{path: name, kind: submoduleKind}
	case mode.IsDir():
		return node{path: name, kind: folderKind}
	}
	return node{path: name, kind: fileKind}
}

func (t diskTree) child(folder node, name string) (node, error) {
	if !isVisible(name) {
		return node{}, fs.ErrNotExist
	}
	name = path.Join(folder.path, name)
	info, err := os.Lstat(t.folder.path(name))
	if err != nil {
		return node{}, err
	}
	return t.node(name, info.Mode()), nil
}

func (t diskTree) children(folder node) (children []node, err error) {
	entries, err := os.ReadDir(t.folder.path(folder.path))
	for _, entry := range entries {
		if isVisible(entry.Name()) {
			children = append(children, t.node(path.Join(folder.path, entry.Name()), entry.Type()))
		}
	}
	return children, err
}

// target returns what a symlink points to. It makes an absolute target relative, so that a link into the
// repository can be followed.
func (t diskTree) target(link node) (string, error) {
	t.reads.note(link)
	file := t.folder.path(link.path)
	target, err := os.Readlink(file)
	if err != nil || !filepath.IsAbs(target) {
		return filepath.ToSlash(target), err
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	target, err = filepath.Rel(filepath.Dir(file), target)
	return filepath.ToSlash(target), err
}

func (t diskTree) content(file node) ([]byte, error) {
	info, err := os.Lstat(t.folder.path(file.path))
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("is a pipe, socket or device\n  put a plain file in its place")
	case info.Size() > maxFileSize:
		return nil, errTooLarge
	}
	t.reads.note(file)
	return os.ReadFile(t.folder.path(file.path))
}

func (t diskTree) describe(n node) (fileInfo, error) {
	info, err := os.Lstat(t.folder.path(n.path))
	if err != nil {
		return fileInfo{}, err
	}
	return fileInfo{size: info.Size(), modified: info.ModTime()}, nil
}
