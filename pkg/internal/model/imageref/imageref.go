// Package imageref finds the references to container images in an object, and sends them to mirrors.
package imageref

import (
	"regexp"
	"strings"
)

const (
	hostPattern = `(?:localhost|[a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+)(?::\d+)?|[a-zA-Z0-9-]+:\d+`
	pathPattern = `[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*`
	dockerHub   = "docker.io"
)

var (
	reference = regexp.MustCompile(`^(?:(` + hostPattern + `)/)?(` + pathPattern + `)(:\w[\w.-]{0,127})?(@[a-z0-9]+:[0-9a-f]{32,})?$`)
	prefix    = regexp.MustCompile(`^(?:` + hostPattern + `)(?:/` + pathPattern + `)?$`)
)

// ref is a reference as it is written. Only its path is never empty. The tag starts with a colon, and the digest with @.
type ref struct{ host, path, tag, digest string }

func parse(text string) (ref, bool) {
	const longest = 512
	if len(text) > longest {
		return ref{}, false
	}
	match := reference.FindStringSubmatch(text)
	if match == nil {
		return ref{}, false
	}
	return ref{match[1], match[2], match[3], match[4]}, true
}

// IsValid reports whether a text is a reference to an image.
func IsValid(text string) bool {
	_, isValid := parse(text)
	return isValid
}

// IsPrefix reports whether a text is a registry's host, perhaps with the start of a path.
func IsPrefix(text string) bool { return prefix.MatchString(text) }

// repository returns the host and the path, as a node fills them in.
func (r ref) repository() string {
	isOnHub := r.host == "" || r.host == dockerHub || r.host == "index."+dockerHub
	switch {
	case !isOnHub:
		return strings.ToLower(r.host) + "/" + r.path
	case strings.Contains(r.path, "/"):
		return dockerHub + "/" + r.path
	}
	return dockerHub + "/library/" + r.path
}

// Mirrors has, for a registry or a path in one, the place that stands in for it.
type Mirrors map[string]string

// Of returns where an image is mirrored, with its tag and digest. The longest prefix that fits wins. An image that has no
// mirror, or is in one already, stays as it is.
func (m Mirrors) Of(image string) string {
	r, isValid := parse(image)
	if !isValid {
		return image
	}
	repository := r.repository()
	isUnder := func(prefix string) bool { return strings.HasPrefix(repository+"/", strings.ToLower(prefix)+"/") }
	longest := ""
	for from := range m {
		if isUnder(from) && len(from) > len(longest) {
			longest = from
		}
	}
	if longest == "" || (isUnder(m[longest]) && len(m[longest]) >= len(longest)) {
		return image
	}
	return m[longest] + repository[len(longest):] + r.tag + r.digest
}

// Rewrite sends every image in an object, or in a part of one, to its mirror.
func (m Mirrors) Rewrite(content map[string]any) {
	m.RewriteExcept(content, func(string) bool { return false })
}

// RewriteExcept is Rewrite for all but some images.
func (m Mirrors) RewriteExcept(content map[string]any, stays func(image string) bool) {
	if len(m) == 0 {
		return
	}
	visitObject(content, func(image string) string {
		if stays(image) {
			return image
		}
		return m.Of(image)
	})
}
