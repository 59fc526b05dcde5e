package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// tree is a commit or a folder, with symlinks not followed. Only resolver follows symlinks, so that
// commits and folders behave alike.
type tree interface {
	top() node
	child(folder node, name string) (node, error)
	// children are sorted by name.
	children(folder node) ([]node, error)
	target(link node) (string, error)
	content(file node) ([]byte, error)
	// describe leaves the name and mode unset.
	describe(node) (fileInfo, error)
}

type node struct {
	// path is from the repository's top, through no symlink.
	path string
	kind kind
	// hash is set in a commit.
	hash plumbing.Hash
}

type kind int

const (
	fileKind kind = iota
	folderKind
	linkKind
	submoduleKind
)

// isVisible hides git's own folder, which may hold credentials, and names that only a forged tree has.
func isVisible(name string) bool {
	return !strings.EqualFold(name, ".git") && name != "." && fs.ValidPath(name) && !strings.Contains(name, "/")
}

const maxLinks = 40

var errOutside = errors.New("leaves the repository")

// resolver follows the symlinks of one path.
type resolver struct {
	tree  tree
	links int
}

func (r *resolver) walk(at node, name string) (_ node, err error) {
	for element := range strings.SplitSeq(name, "/") {
		if at, err = r.step(at, element); err != nil {
			return node{}, err
		}
	}
	return at, nil
}

func (r *resolver) step(at node, element string) (node, error) {
	switch {
	case element == "." || element == "":
		return at, nil
	case at.kind == submoduleKind:
		return node{}, submoduleError(at)
	case at.kind != folderKind:
		return node{}, fs.ErrNotExist
	case element == ".." && at.path == ".":
		return node{}, errOutside
	case element == "..":
		return r.walk(r.tree.top(), path.Dir(at.path))
	}
	child, err := r.tree.child(at, element)
	if err != nil || child.kind != linkKind {
		return child, err
	}
	return r.resolveLink(at, child)
}

func (r *resolver) resolveLink(folder, link node) (node, error) {
	r.links++
	if r.links > maxLinks {
		return node{}, loopError(link.path)
	}
	target, err := r.tree.target(link)
	if err != nil {
		return node{}, err
	}
	found := node{}
	err = errOutside
	if !path.IsAbs(target) {
		found, err = r.walk(folder, target)
	}
	switch {
	case errors.Is(err, errOutside):
		return node{}, fmt.Errorf("the symlink %s points to %q, outside the repository\n"+
			"  copy the file into the repository, and link to it by a relative path", link.path, target)
	case errors.Is(err, fs.ErrNotExist): // Not wrapped, or a broken link to release.yaml would look like a missing file.
		return node{}, fmt.Errorf("the symlink %s points to %q, which does not exist\n"+
			"  commit that file, or remove the link", link.path, target)
	}
	return found, err
}

func loopError(name string) error {
	return fmt.Errorf("symlinks go round in a loop at %s\n  remove the link that points back", name)
}

func submoduleError(n node) error {
	return fmt.Errorf("%s is a git submodule, which Hopwise does not fetch\n"+
		"  commit its files to this repository, as hopwise add does", n.path)
}
