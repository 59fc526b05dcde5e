package source

import (
	"crypto/x509"
	"errors"
	"strings"
	"unicode"

	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/repo/source/gitssh"
)

// Credentials give access to a remote repository. The zero value has no credentials.
type Credentials struct {
	username, password, token string
	authority                 string
	identity                  *gitssh.Identity
	app                       *githubApp
}

// CredentialsFrom reads a Secret's data: username, password, bearerToken, ca.crt,
// identity, known_hosts and the GitHubAppKeys. Its errors name keys, and never quote a value.
func CredentialsFrom(data map[string][]byte) (c Credentials, err error) {
	text := secretKeys(data).text
	file := secretKeys(data).file
	c = Credentials{
		username:  text("username"),
		password:  text("password"),
		token:     strings.TrimSpace(text("bearerToken")),
		authority: text("ca.crt"),
	}
	switch isApp := secretKeys(data).namesGitHubApp(); {
	case isApp && c.username+c.password+c.token+text("identity") != "":
		err = errors.New("it has a GitHub App and another way to log in\n  keep one of the two")
	case isApp:
		c.app, err = newGitHubApp(data)
	case text("identity") != "":
		c.identity, err = gitssh.NewIdentity(file("identity"), c.password, file("known_hosts"))
	case c == Credentials{}:
		err = errors.New("it has no credentials\n" +
			"  for HTTPS give username and password, bearerToken, a GitHub App or ca.crt; for SSH, identity and known_hosts")
	case c.token != "" && c.password != "":
		err = errors.New("it has both password and bearerToken\n  keep one; most servers take an access token as the password")
	case strings.ContainsFunc(c.token, unicode.IsControl):
		err = errors.New("bearerToken has more than one line\n  give the token alone")
	}
	if c.authority != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(c.authority)) {
		err = errors.New("ca.crt has no certificate\n  give the authority's, in PEM form")
	}
	if err != nil {
		return Credentials{}, err
	}
	return c, nil
}

type secretKeys map[string][]byte

// text returns a key's value, trimmed. A value that was made by echo or an editor ends in a newline, and may start with
// a byte-order mark.
func (d secretKeys) text(key string) string {
	return strings.TrimRight(strings.TrimPrefix(string(d[key]), "\ufeff"), "\r\n")
}

func (d secretKeys) file(key string) []byte {
	return []byte(strings.ReplaceAll(d.text(key), "\r\n", "\n") + "\n")
}

// String keeps the values out of anything that prints them by mistake.
func (Credentials) String() string { return "credentials" }

func (c Credentials) httpAuth() githttp.AuthMethod {
	switch {
	case c.app != nil: // The transport logs in, as it may have to ask for a token first.
	case c.token != "":
		return &githttp.TokenAuth{Token: c.token}
	case c.username != "":
		return &githttp.BasicAuth{Username: c.username, Password: c.password}
	case c.password != "": // Servers that take a token as the password want some name with it.
		return &githttp.BasicAuth{Username: "git", Password: c.password}
	}
	return nil
}

// hiddenError is an error whose text has been cleared of credentials.
type hiddenError struct {
	error
	text string
}

func (e hiddenError) Error() string { return e.text }
func (e hiddenError) Unwrap() error { return e.error }

// hide removes the credentials from an error's text. An error may quote the server, which may echo what it was sent.
func (c Credentials) hide(err error) error {
	var secrets secret.Set
	secrets.AddValues([]any{c.password, c.token})
	if token := c.app.lastToken(); token != "" {
		secrets.AddValues([]any{token, tokenUser + ":" + token})
	}
	if basic, ok := c.httpAuth().(*githttp.BasicAuth); ok {
		secrets.AddValues(basic.Username + ":" + basic.Password)
	}
	if c.password == "" { // The username is then the token.
		secrets.AddValues(c.username)
	}
	return hiddenError{err, secrets.Hide(err.Error())}
}
