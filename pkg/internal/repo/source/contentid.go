package source

import (
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// contentID is the Sys of a FileInfo in a commit.
type contentID struct {
	tree *commitTree
	node node
}

// ContentID returns the hash of the blob or tree. A hash says nothing about what a symlink points to, so the ID of a
// symlink, or of a tree that has symlinks, also includes the hash of the whole commit's tree.
func (c contentID) ContentID() string {
	if c.tree.hasLinks(c.node) {
		return c.node.hash.String() + "+" + c.tree.root.String()
	}
	return c.node.hash.String()
}

func (t *commitTree) hasLinks(n node) bool {
	if n.kind != folderKind {
		return n.kind == linkKind
	}
	return t.folderHasLinks(n.hash)
}

func (t *commitTree) folderHasLinks(hash plumbing.Hash) bool {
	if cached, ok := t.linked.Load(hash); ok {
		return cached.(bool)
	}
	entries, err := t.entries(hash)
	linked := err != nil || slices.ContainsFunc(entries, t.hasLinks)
	t.linked.Store(hash, linked)
	return linked
}
