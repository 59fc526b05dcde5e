package source

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

var errNotGit = errors.New("the server's answer is not git's: it may be a page for signing in, or a shell's greeting\n" +
	"  give the URL that git clone takes, and for a private repository over HTTPS a user and token")

var (
	errRefused = errors.New("the git server refused access\n" +
		"  check the URL, and give a user and token that may read the repository")
	errEmpty = errors.New("the repository is empty\n  push a commit to it")
)

// explain rewords an error from a remote repository. It drops the body of an HTTP error, which is a web page or may
// echo credentials.
func (c Credentials) explain(ctx context.Context, err error) error {
	var unexpected *plumbing.UnexpectedError
	if errors.As(err, &unexpected) {
		err = unexpected.Err
	}
	var status *githttp.Err
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errRefused
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("the git server has no such repository\n  check the URL; a private repository needs a user and token")
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return errEmpty
	case errors.As(err, &status):
		err = fmt.Errorf("the git server answered %s", status.Response.Status)
	case errors.As(err, &x509.UnknownAuthorityError{}):
		return errors.New("the git server's certificate is from an unknown authority\n" +
			"  put the authority's certificate in the git Secret as ca.crt, or name its file in SSL_CERT_FILE")
	}
	return c.hide(err)
}

// explainRefs is like explain, but for the server's first answer, which go-git parses whatever its content type is.
func (c Credentials) explainRefs(ctx context.Context, err error) error {
	switch data, garbled := errors.AsType[*packp.ErrUnexpectedData](err); {
	case ctx.Err() != nil:
	case garbled && strings.Contains(string(data.Data), "object-format=sha256"):
		return errSHA256
	case errors.Is(err, pktline.ErrInvalidPktLen), strings.Contains(err.Error(), "does not end with /info/refs"):
		return errNotGit
	}
	return c.explain(ctx, err)
}
