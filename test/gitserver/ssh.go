package gitserver

import (
	"bytes"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// sshServer runs git upload-pack and receive-pack for the user git.
type sshServer struct {
	url                  string
	identity, knownHosts []byte
	authorized           ssh.PublicKey
}

var gitCommand = regexp.MustCompile(`^git-(upload-pack|receive-pack) '/?([\w.-]+)'$`)

// SSH serves the repository over SSH, and returns the private key that it accepts.
// The server has two host keys, and knownHosts only the one that clients like less.
func (r *Repo) SSH() (url string, identity, knownHosts []byte) {
	r.t.Helper()
	if r.ssh == nil {
		r.startSSH()
	}
	return r.ssh.url, r.ssh.identity, r.ssh.knownHosts
}

// RotateKey makes the SSH server accept a new private key, and no longer the old one.
func (r *Repo) RotateKey() (identity []byte) {
	r.t.Helper()
	key, signer := r.newKey()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ssh.identity = r.encode(key)
	r.ssh.authorized = signer.PublicKey()
	return r.ssh.identity
}

func (r *Repo) newKey() (crypto.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	r.must(err)
	signer, err := ssh.NewSignerFromKey(key)
	r.must(err)
	return key, signer
}

func (r *Repo) startSSH() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	_, known := r.newKey()
	otherKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	r.must(err)
	other, err := ssh.NewSignerFromKey(otherKey)
	r.must(err)
	config := &ssh.ServerConfig{PublicKeyCallback: r.admit}
	config.AddHostKey(other)
	config.AddHostKey(known)
	address := listener.Addr().String()
	r.ssh = &sshServer{url: "ssh://git@" + address + "/repo.git", knownHosts: []byte(knownhosts.Line([]string{address}, known.PublicKey()) + "\n")}
	r.RotateKey()

	var serving sync.WaitGroup
	serving.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serving.Go(func() { r.serveSSH(r.t.Context(), conn, config) })
		}
	})
	r.t.Cleanup(func() {
		_ = listener.Close()
		serving.Wait()
	})
}

func (r *Repo) admit(client ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if client.User() != "git" || !bytes.Equal(key.Marshal(), r.ssh.authorized.Marshal()) {
		return nil, errors.New("denied")
	}
	return nil, nil
}

func (r *Repo) serveSSH(ctx context.Context, conn net.Conn, config *ssh.ServerConfig) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		channel, requests, err := offer.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			var payload struct{ Command string }
			isExec := request.Type == "exec" && ssh.Unmarshal(request.Payload, &payload) == nil
			_ = request.Reply(isExec, nil)
			if isExec {
				_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{r.upload(ctx, payload.Command, channel)}))
				_ = channel.Close()
			}
		}
	}
}

func (r *Repo) upload(ctx context.Context, command string, channel ssh.Channel) (status uint32) {
	r.mu.Lock()
	r.requests = append(r.requests, "SSH "+command)
	r.mu.Unlock()
	name := gitCommand.FindStringSubmatch(command)
	if name == nil {
		return 127
	}
	cmd := exec.CommandContext(ctx, "git", name[1], name[2])
	cmd.Dir = filepath.Dir(r.Dir)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, isolated...)
	cmd.Stdout = channel
	cmd.Stderr = channel.Stderr()
	// Given as Stdin, the channel would keep Run from returning until the client closed it.
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return 1
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		_ = stdin.Close()
	}()
	if cmd.Run() != nil {
		return 128
	}
	return 0
}
