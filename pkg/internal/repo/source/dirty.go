package source

import (
	"context"
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// recordCommit records in a snapshot which commit is on disk. It compares the catalog with HEAD at once, and any other
// file only after that file has been read. It does not use go-git's status, which reads the whole working tree.
func (t diskTree) recordCommit(ctx context.Context, prefix string, snapshot *Snapshot) {
	git := t.folder.git
	if git == nil {
		return
	}
	head, err := git.resolve(ctx, "")
	if err != nil {
		return
	}
	decoded, err := readCommit(git, head)
	if err != nil {
		return
	}
	committed := newCommitTree(git, decoded.TreeHash)
	inHead := catalogHashes(committed, prefix, func(n node) plumbing.Hash { return n.hash })
	withoutReads := diskTree{folder: t.folder, submodules: t.submodules}
	onDisk := withoutReads.hasher()
	if !maps.Equal(inHead, catalogHashes(withoutReads, prefix, onDisk)) {
		snapshot.Commit = head.String() + "-dirty"
		return
	}
	snapshot.Commit = head.String()
	snapshot.Author = authorOf(decoded)
	snapshot.Edited = func() bool {
		return t.reads.anyDiffers(func(n node) bool {
			_, compared := inHead[n.path]
			return !compared && hashAt(committed, n.path) != onDisk(n)
		})
	}
}

// hashAt returns the hash of a file or link in a commit, or the zero hash if the commit lacks it.
func hashAt(t tree, file string) plumbing.Hash {
	n := t.top()
	for name := range strings.SplitSeq(file, "/") {
		var err error
		if n.kind != folderKind {
			return plumbing.ZeroHash
		}
		if n, err = t.child(n, name); err != nil {
			return plumbing.ZeroHash
		}
	}
	return n.hash
}

// reads has the files of a folder that were read, and are yet to be compared with HEAD.
type reads struct {
	mu      sync.Mutex
	pending map[string]node
	differs bool
}

func (r *reads) note(n node) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending == nil {
		r.pending = map[string]node{}
	}
	r.pending[n.path] = n
}

func (r *reads) anyDiffers(differs func(node) bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range r.pending {
		r.differs = r.differs || differs(n)
	}
	clear(r.pending)
	return r.differs
}

// catalogHashes returns the hashes of the files and links in releases/ and clusters/, except the hidden ones.
func catalogHashes(t tree, prefix string, hash func(node) plumbing.Hash) map[string]plumbing.Hash {
	hashes := map[string]plumbing.Hash{}
	var visit func(node)
	visit = func(n node) {
		switch {
		case strings.HasPrefix(path.Base(n.path), "."), n.kind == submoduleKind:
		case n.kind == folderKind:
			children, _ := t.children(n)
			for _, child := range children {
				visit(child)
			}
		default:
			hashes[n.path] = hash(n)
		}
	}
	for _, name := range []string{"releases", "clusters"} {
		if folder, err := (&resolver{tree: t}).walk(t.top(), path.Join(prefix, name)); err == nil {
			visit(folder)
		}
	}
	return hashes
}

// hasher returns a function that hashes a file on disk. As git does, it uses the hash in git's index if the index has
// the file's current size and time.
func (t diskTree) hasher() func(node) plumbing.Hash {
	staged := map[string]*index.Entry{}
	if listed, err := withStorage(t.folder.git, t.folder.git.storage.Index); err == nil {
		for _, entry := range listed.Entries {
			staged[entry.Name] = entry
		}
	}
	return func(n node) plumbing.Hash {
		info, err := t.describe(n)
		if entry := staged[n.path]; err == nil && matchesIndex(info, entry) {
			return entry.Hash
		}
		if n.kind == linkKind {
			target, _ := t.target(n)
			return plumbing.ComputeHash(plumbing.BlobObject, []byte(target))
		}
		content, _ := t.content(n)
		return plumbing.ComputeHash(plumbing.BlobObject, content)
	}
}

// matchesIndex reports whether a file has the size and time of its entry in git's index. The entry may be nil.
func matchesIndex(info fileInfo, entry *index.Entry) bool {
	return entry != nil && int64(entry.Size) == info.size && entry.ModifiedAt.Equal(info.modified)
}
