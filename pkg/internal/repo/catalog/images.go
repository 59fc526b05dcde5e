package catalog

import (
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/imageref"
)

// ExtraImages returns the release's extraImages, with its version filled in.
func (r *Release) ExtraImages() (images []string) {
	tag := strings.ReplaceAll(r.Version.String(), "+", "_") // A tag cannot hold a plus.
	for _, image := range r.Spec.ExtraImages {
		images = append(images, VersionMark.ReplaceAllLiteralString(image, tag))
	}
	return images
}

func (f field) checkExtraImages(r *Release) {
	for i, image := range r.ExtraImages() {
		if !imageref.IsValid(image) {
			f.item(i).fail("%s is not an image; write it as in registry.example.com/shop/web:1.0, "+
				"with no template but {{ .Version }}", quote(r.Spec.ExtraImages[i]))
		}
	}
}

// checkMirrors quotes no mirror, as a malformed one may hold a password.
func (f field) checkMirrors(mirrors map[string]string) {
	const form = "write a host, and perhaps a path, with no https://, login, tag or closing slash"
	for from, to := range mirrors {
		if strings.HasPrefix(from, "index.docker.io") {
			f.key(from).fail("no image counts as one of index.docker.io; write docker.io")
		} else if !imageref.IsPrefix(from) {
			f.key(from).fail("this key of mirrors is not a registry; %s, as in quay.io or docker.io/library", form)
		} else if !imageref.IsPrefix(to) {
			f.key(from).fail("the mirror of %s is not a registry; %s, as in mirror.example.com/quay", from, form)
		}
	}
}
