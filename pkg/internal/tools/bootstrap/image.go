package bootstrap

import (
	"errors"
	"regexp"
)

// Image is a well-formed reference to a container image.
type Image struct{ name, tag, digest string }

var reference = regexp.MustCompile(`^((?:(?:[a-zA-Z0-9.-]+|\[[a-fA-F0-9:]+\])(?::\d+)?/)?[a-z0-9]+(?:(?:[./_]|__|-+)[a-z0-9]+)*)` +
	`(?::(\w[\w.-]{0,127}))?(?:@(sha256:[a-f0-9]{64}|sha512:[a-f0-9]{128}))?$`)

// ParseImage reads NAME[:TAG][@DIGEST]. No tag means the agent's version.
func ParseImage(text string) (Image, error) {
	parts := reference.FindStringSubmatch(text)
	if parts == nil {
		return Image{}, errors.New("it is not an image; write REGISTRY/NAME in lower case, then :TAG or @DIGEST if need be")
	}
	return Image{parts[1], parts[2], parts[3]}, nil
}
