// Package gitssh talks to git-upload-pack and git-receive-pack over SSH. go-git's own
// transport has no way to give up on a server that hangs in the handshake.
package gitssh

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// Address is a repository on an SSH server. User and port may be empty.
type Address struct {
	user, host, port, path string
}

// shortForm is git's [USER@]HOST:PATH. A host of one letter is a Windows drive,
// and an @ after the colon ends a password.
var shortForm = regexp.MustCompile(`^(?:([^/:@]+)@)?([^/\\:@\[]{2,}|\[[0-9a-fA-F:]+\]):([^@]+)$`)

// Is reports whether text is meant as an SSH address.
func Is(text string) bool {
	if scheme, _, isURL := strings.Cut(text, "://"); isURL {
		return strings.EqualFold(scheme, "ssh")
	}
	return shortForm.MatchString(text)
}

// Parse reads ssh://[USER@]HOST[:PORT]/PATH or [USER@]HOST:PATH. Its errors never quote text.
func Parse(text string) (Address, error) {
	if parts := shortForm.FindStringSubmatch(text); parts != nil && !strings.Contains(text, "://") {
		return Address{user: parts[1], host: strings.Trim(parts[2], "[]"), path: parts[3]}, nil
	}
	parsed, err := url.Parse(text)
	if err != nil || !isWellFormed(text, parsed) {
		return Address{}, errors.New("the repository's SSH URL is malformed\n" +
			"  write ssh://USER@HOST[:PORT]/PATH, or USER@HOST:PATH")
	}
	if _, has := parsed.User.Password(); has {
		return Address{}, errors.New("the repository's SSH URL has a password\n  take it out, and use a key")
	}
	path := parsed.Path
	if strings.HasPrefix(path, "/~") { // As in git, such a path starts from a home folder.
		path = path[1:]
	}
	return Address{parsed.User.Username(), parsed.Hostname(), parsed.Port(), path}, nil
}

// isWellFormed reports whether a URL has a host and a path, and no sign of a password with a raw /, ? or # in it.
func isWellFormed(text string, parsed *url.URL) bool {
	hasHostAndPath := parsed.Hostname() != "" && len(parsed.Path) >= 2
	mayHaveRawPassword := strings.ContainsAny(text, "?#") || strings.Contains(parsed.Path, "@")
	return hasHostAndPath && !mayHaveRawPassword
}

// command returns the command to run on the server. The path is quoted as git quotes it, because
// git-shell accepts nothing else.
func (a Address) command(program string) string {
	return program + " '" + strings.NewReplacer(`'`, `'\''`, `!`, `'\!'`).Replace(a.path) + "'"
}
