package source

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// objects holds git's blobs, trees and commits, and is safe for concurrent use.
type objects interface {
	size(plumbing.Hash) (int64, error)
	read(plumbing.Hash) ([]byte, error)
	close() error
}

var emptyTree = plumbing.ComputeHash(plumbing.TreeObject, nil)

// commitTree is the tree of a commit.
type commitTree struct {
	objects objects
	root    plumbing.Hash
	// folders caches each folder's []node, sorted by name. linked caches the results of hasLinks. The key of both is a hash.
	folders, linked sync.Map
}

func readCommit(objects objects, hash plumbing.Hash) (*object.Commit, error) {
	raw, err := encoded(objects, plumbing.CommitObject, hash)
	if err != nil {
		return nil, err
	}
	var commit object.Commit
	if err := commit.Decode(raw); err != nil {
		return nil, fmt.Errorf("%.12s is not a commit: %w", hash, err)
	}
	return &commit, nil
}

func newCommitTree(objects objects, root plumbing.Hash) *commitTree {
	t := &commitTree{objects: objects, root: root}
	t.folders.Store(emptyTree, []node(nil))
	return t
}

func encoded(objects objects, kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	content, err := objects.read(hash)
	if err != nil {
		return nil, fmt.Errorf("reading %s %.12s: %w", kind, hash, err)
	}
	raw := &plumbing.MemoryObject{}
	raw.SetType(kind)
	_, err = raw.Write(content)
	return raw, err
}

func (t *commitTree) top() node { return node{path: ".", kind: folderKind, hash: t.root} }

// entries returns the children of a folder. The path of each node is only its name.
func (t *commitTree) entries(hash plumbing.Hash) ([]node, error) {
	if cached, ok := t.folders.Load(hash); ok {
		return cached.([]node), nil
	}
	raw, err := encoded(t.objects, plumbing.TreeObject, hash)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(raw); err != nil {
		return nil, err
	}
	kinds := map[filemode.FileMode]kind{filemode.Dir: folderKind, filemode.Symlink: linkKind, filemode.Submodule: submoduleKind}
	var entries []node
	for _, entry := range tree.Entries {
		if isVisible(entry.Name) {
			entries = append(entries, node{path: entry.Name, kind: kinds[entry.Mode], hash: entry.Hash})
		}
	}
	slices.SortFunc(entries, func(a, b node) int { return strings.Compare(a.path, b.path) })
	t.folders.Store(hash, entries)
	return entries, nil
}

func (t *commitTree) child(folder node, name string) (node, error) {
	entries, err := t.entries(folder.hash)
	if err != nil {
		return node{}, err
	}
	i, found := slices.BinarySearchFunc(entries, name, func(n node, name string) int { return strings.Compare(n.path, name) })
	if !found {
		return node{}, fs.ErrNotExist
	}
	child := entries[i]
	child.path = path.Join(folder.path, name)
	return child, nil
}

func (t *commitTree) children(folder node) ([]node, error) {
	entries, err := t.entries(folder.hash)
	children := slices.Clone(entries)
	for i := range children {
		children[i].path = path.Join(folder.path, children[i].path)
	}
	return children, err
}

func (t *commitTree) target(link node) (string, error) {
	target, err := t.objects.read(link.hash)
	return string(target), err
}

func (t *commitTree) content(file node) ([]byte, error) { return t.objects.read(file.hash) }

func (t *commitTree) describe(n node) (info fileInfo, err error) {
	info.sys = contentID{t, n}
	if n.kind == fileKind {
		info.size, err = t.objects.size(n.hash)
	}
	return info, err
}

func authorOf(commit *object.Commit) string {
	return terminal.Clip(terminal.Line(commit.Author.String()), 200)
}
