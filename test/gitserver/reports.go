package gitserver

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// NewSigner returns a new SSH key, and its public half as a cluster file has it.
func (r *Repo) NewSigner() (signer ssh.Signer, public string) {
	_, signer = r.newKey()
	return signer, string(bytes.TrimSpace(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}

// PutReports sets branches under status/ to one commit with a report.json each, without Hopwise. Signer may be nil.
// It writes one pack, so that thousands take seconds.
func (r *Repo) PutReports(reports map[string]string, signer ssh.Signer) {
	r.t.Helper()
	objects := memory.NewStorage()
	var hashes []plumbing.Hash
	put := func(kind plumbing.ObjectType, content string) plumbing.Hash {
		o := &plumbing.MemoryObject{}
		o.SetType(kind)
		_, _ = o.Write([]byte(content)) // It writes to memory.
		if objects.Objects[o.Hash()] == nil {
			objects.Objects[o.Hash()] = o
			hashes = append(hashes, o.Hash())
		}
		return o.Hash()
	}
	for branch, content := range reports {
		blob := put(plumbing.BlobObject, content)
		tree := put(plumbing.TreeObject, "100644 report.json\x00"+string(blob[:]))
		head := fmt.Sprintf("tree %s\nauthor T <t@example.com> %d +0000\ncommitter T <t@example.com> %[2]d +0000\n", tree, time.Now().Unix())
		const message = "\nReport\n"
		if signer != nil {
			signature, err := sshsig.Sign(bytes.NewBufferString(head+message), signer, sshsig.HashSHA512, "git")
			r.must(err)
			head += "gpgsig " + string(bytes.ReplaceAll(bytes.TrimSpace(sshsig.Armor(signature)), []byte("\n"), []byte("\n "))) + "\n"
		}
		commit := put(plumbing.CommitObject, head+message)
		ref := filepath.Join(r.Dir, ".git", "refs", "heads", "status", branch)
		r.must(os.MkdirAll(filepath.Dir(ref), 0o755))
		r.must(os.WriteFile(ref, []byte(commit.String()+"\n"), 0o644))
	}
	var pack bytes.Buffer
	name, err := packfile.NewEncoder(&pack, objects, false).Encode(hashes, 0)
	r.must(err)
	file := filepath.Join(r.Dir, ".git", "objects", "pack", "pack-"+name.String()+".pack")
	r.must(os.WriteFile(file, pack.Bytes(), 0o644))
	r.Git("index-pack", file)
	r.Git("pack-refs", "--all")
}
