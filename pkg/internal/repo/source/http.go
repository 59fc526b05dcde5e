package source

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"hopwise.dev/hopwise/pkg/internal/repo/https"
)

// httpServer reaches a repository over HTTP or HTTPS.
type httpServer struct {
	// endpoint has no credentials, so go-git's errors cannot quote them.
	endpoint transport.Endpoint
	// transport is kept from poll to poll, for its connection, until the authority changes.
	transport *http.Transport
	authority string
	wrap      func(http.RoundTripper) http.RoundTripper
	// app is kept for its token, though the Secret is read again.
	app *githubApp
}

func httpRemote(options Options) (*remote, error) {
	// The parser's own error would quote the password. Also, a URL whose password has a raw /, ? or # parses as
	// something else.
	errMalformed := errors.New("the repository's URL is malformed\n" +
		"  write https://HOST/PATH, and percent-encode any password in it")
	parsed, err := url.Parse(options.Repo)
	if err != nil || parsed.Host == "" {
		return nil, errMalformed
	}
	mayHaveRawPassword := strings.ContainsAny(options.Repo, "?#") || strings.Contains(parsed.EscapedPath(), "@")
	if mayHaveRawPassword {
		return nil, errMalformed
	}
	user := parsed.User
	parsed.User = nil
	endpoint, err := transport.NewEndpoint(strings.TrimRight(parsed.String(), "/"))
	if err != nil {
		return nil, errMalformed
	}
	server := &httpServer{endpoint: *endpoint, wrap: options.Wrap}
	r := newRemote(endpoint.String(), server.dial, func() Credentials {
		c := options.credentials()
		if c.identity != nil {
			c.password = "" // It is the key's passphrase, which no server may see.
		}
		if c.app.equal(server.app) {
			c.app = server.app
		}
		server.app = c.app
		if c.username == "" {
			c.username = user.Username()
		}
		if c.password == "" {
			c.password, _ = user.Password()
		}
		return c
	})
	r.http = server
	r.dialToPush = server.dialToPush
	return r, nil
}

func (s *httpServer) dial(_ context.Context, c Credentials) (session, error) {
	client, err := s.client(c)
	if err != nil {
		return nil, err
	}
	endpoint := s.endpoint // This is a copy, because a redirect changes the endpoint.
	return githttp.NewClient(client).NewUploadPackSession(&endpoint, c.httpAuth())
}

func (s *httpServer) dialToPush(_ context.Context, c Credentials) (pushSession, error) {
	client, err := s.client(c)
	if err != nil {
		return nil, err
	}
	endpoint := s.endpoint
	return githttp.NewClient(client).NewReceivePackSession(&endpoint, c.httpAuth())
}

func (s *httpServer) client(c Credentials) (*http.Client, error) {
	if s.transport == nil || s.authority != c.authority {
		if s.transport != nil {
			s.transport.CloseIdleConnections()
		}
		var err error
		if s.transport, err = https.Transport(c.authority); err != nil {
			return nil, err
		}
		s.authority = c.authority
	}
	client := &http.Client{Transport: s.transport}
	if s.wrap != nil {
		client.Transport = s.wrap(s.transport)
	}
	if c.app != nil {
		address, err := url.Parse(s.endpoint.String())
		if err != nil {
			return nil, err
		}
		client.Transport = appTransport{app: c.app, base: client.Transport, origin: address.Scheme + "://" + address.Host}
	}
	return client, nil
}
