package upstream

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// originFile starts with a dot, so that the renderer passes over it.
const originFile = ".origin.yaml"

// Origin is where a release came from. It holds no credentials.
type Origin struct {
	Source string `json:"source"`
	Chart  string `json:"chart,omitempty"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	Path   string `json:"path,omitempty"`
	// Paths is set in the place of Path where there are several.
	Paths     []string `json:"paths,omitempty"`
	Into      string   `json:"into,omitempty"`
	PlainHTTP bool     `json:"plainHTTP,omitempty"`
	// More are the release's further sources.
	More []Origin `json:"more,omitempty"`
	// Digest is the SHA-256 of the file or archive, of the OCI manifest, or of
	// what sha256sum prints for the files taken from a folder or from git.
	Digest string `json:"digest"`
	// Entries are the names in the release's folder that came from the source. The next add recognises the user's own
	// files because they are not listed here.
	Entries []string `json:"entries,omitempty"`
}

func (o *Origin) setPaths(paths []string) {
	if len(paths) == 1 {
		o.Path = paths[0]
	} else {
		o.Paths = paths
	}
}

// all returns the origin of each source.
func (o Origin) all() []Origin { return append([]Origin{o}, o.More...) }

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func sameDigest(a, b string) bool {
	return strings.EqualFold(strings.TrimPrefix(a, "sha256:"), strings.TrimPrefix(b, "sha256:"))
}

func (d *Draft) digest() string {
	var sums []byte
	for _, name := range d.names() {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(d.files[name]), name)
	}
	return digestOf(sums)
}

func (d *Draft) recordOrigin() error {
	for _, name := range d.names() {
		if !slices.ContainsFunc(d.Carried, func(carried string) bool { return within(name, carried) }) {
			d.Origin.Entries = append(d.Origin.Entries, topName(name))
		}
	}
	d.Origin.Entries = slices.Compact(d.Origin.Entries)
	content, err := yaml.Marshal(d.Origin)
	d.files[originFile] = append([]byte("# Written by hopwise add.\n"), content...)
	return err
}

// readOrigin gives the zero Origin for a release that was made by hand.
func readOrigin(repository fs.FS, dir string) (origin Origin) {
	content, err := fs.ReadFile(repository, path.Join(dir, originFile))
	if err != nil || yaml.Unmarshal(content, &origin) != nil {
		return Origin{}
	}
	return origin
}

func topName(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}
