package gitssh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"golang.org/x/crypto/ssh"
)

const maxStderr = 1 << 10

// Session is one run of git-upload-pack or git-receive-pack. The session ends if the context of a call ends.
type Session struct {
	conn net.Conn
	in   io.WriteCloser
	out  io.Reader
	// stderrText receives the start of the server's standard error, once that stream ends or reaches maxStderr bytes.
	stderrText chan string
	asked      bool
	// access is "read" or "write".
	access string
}

// Dial logs in with identity or, if identity is nil, with ssh-agent and ~/.ssh.
func Dial(ctx context.Context, address Address, identity *Identity) (*Session, error) {
	return dial(ctx, address, identity, transport.UploadPackServiceName)
}

func dial(ctx context.Context, address Address, identity *Identity, program string) (_ *Session, err error) {
	var l *login
	if identity != nil {
		l = identity.login(address)
	} else if l, err = homeLogin(ctx, address); err != nil {
		return nil, err
	}
	defer l.release()
	s := &Session{stderrText: make(chan string, 1), access: "read"}
	if program == transport.ReceivePackServiceName {
		s.access = "write"
		l.noAccess = strings.Replace(l.noAccess, "read access", "write access", 1)
	}
	if s.conn, err = new(net.Dialer).DialContext(ctx, "tcp", l.server); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, s.hangUp)()
	if err := s.start(l, address.command(program)); err != nil {
		s.hangUp()
		return nil, l.explain(err)
	}
	return s, nil
}

func (s *Session) start(l *login, command string) error {
	conn, channels, requests, err := ssh.NewClientConn(s.conn, l.server, l.config())
	if err != nil {
		return err
	}
	session, err := ssh.NewClient(conn, channels, requests).NewSession()
	if err != nil {
		return err
	}
	// These fail only once the command has started.
	s.in, _ = session.StdinPipe()
	s.out, _ = session.StdoutPipe()
	stderr, _ := session.StderrPipe()
	go func() {
		text, _ := io.ReadAll(io.LimitReader(stderr, maxStderr))
		s.stderrText <- strings.Join(strings.Fields(string(text)), " ")
		_, _ = io.Copy(io.Discard, stderr)
	}()
	return session.Start(command)
}

// AdvertisedReferencesContext reads the server's refs. It is called once, and first.
func (s *Session) AdvertisedReferencesContext(ctx context.Context) (*packp.AdvRefs, error) {
	defer context.AfterFunc(ctx, s.hangUp)()
	refs := packp.NewAdvRefs()
	switch err := refs.Decode(s.out); {
	case errors.Is(err, packp.ErrEmptyAdvRefs), err == nil && refs.IsEmpty() && s.access == "read":
		return nil, transport.ErrEmptyRemoteRepository
	case errors.Is(err, packp.ErrEmptyInput):
		return nil, fmt.Errorf("the git server ended the session, saying %q\n"+
			"  check the repository's path, and that the key may %s it", <-s.stderrText, s.access)
	case err != nil:
		return nil, err
	}
	transport.FilterUnsupportedCapabilities(refs.Capabilities)
	return refs, nil
}

// UploadPack asks for a pack, with no negotiation. The response can be read until ctx ends.
func (s *Session) UploadPack(ctx context.Context, request *packp.UploadPackRequest) (*packp.UploadPackResponse, error) {
	context.AfterFunc(ctx, s.hangUp)
	var message bytes.Buffer
	if err := errors.Join(request.UploadRequest.Encode(&message), pktline.NewEncoder(&message).EncodeString("done\n")); err != nil {
		return nil, err
	}
	s.asked = true
	if _, err := message.WriteTo(s.in); err != nil {
		return nil, err
	}
	response := packp.NewUploadPackResponse(request)
	return response, response.Decode(io.NopCloser(s.out))
}

// Close ends the session. If nothing was asked for, it first tells the server so. Otherwise the server would log each
// poll as a broken connection.
func (s *Session) Close() error {
	if !s.asked {
		_ = s.conn.SetDeadline(time.Now().Add(time.Second))
		_, _ = s.in.Write(pktline.FlushPkt)
		_, _ = io.Copy(io.Discard, s.out)
	}
	s.hangUp()
	return nil
}

func (s *Session) hangUp() { _ = s.conn.Close() }
