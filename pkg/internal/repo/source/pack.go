package source

import (
	"bytes"
	"errors"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
	"golang.org/x/crypto/ssh"

	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// pack returns the commit's hash, and its three objects as a push sends them.
func (r Replacement) pack(signer ssh.Signer) (plumbing.Hash, []byte, error) {
	blob := &plumbing.MemoryObject{}
	tree := &plumbing.MemoryObject{}
	commit := &plumbing.MemoryObject{}
	blob.SetType(plumbing.BlobObject)
	_, err := blob.Write(r.Content)
	files := object.Tree{Entries: []object.TreeEntry{{Name: r.File, Mode: filemode.Regular, Hash: blob.Hash()}}}
	err = errors.Join(err, files.Encode(tree))
	author := object.Signature{Name: "Hopwise", Email: "hopwise@noreply.invalid", When: r.Time}
	made := &object.Commit{Author: author, Committer: author, Message: r.Message + "\n", TreeHash: tree.Hash()}
	err = errors.Join(err, trust.Sign(made, signer))
	if err = errors.Join(err, made.Encode(commit)); err != nil {
		return plumbing.ZeroHash, nil, err
	}
	objects := memory.NewStorage()
	for _, o := range []plumbing.EncodedObject{blob, tree, commit} {
		objects.Objects[o.Hash()] = o
	}
	var pack bytes.Buffer
	_, err = packfile.NewEncoder(&pack, objects, false).Encode([]plumbing.Hash{commit.Hash(), tree.Hash(), blob.Hash()}, 0)
	return commit.Hash(), pack.Bytes(), err
}
