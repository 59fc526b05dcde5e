package upstream

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// Download fetches a request's one source. Place makes a release of it.
func Download(ctx context.Context, r Request) (*Draft, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return download(ctx, r)
}

// FromFiles is Download for files that are already in memory. The parameter source says where they are from.
func FromFiles(source string, files map[string][]byte) (*Draft, error) {
	d := newDraft()
	for name, content := range files {
		if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\\x00") {
			return nil, fmt.Errorf("%s: it has a file named %q, which is no path inside a folder", source, name)
		}
		// As from any source, git's settings are left out.
		if strings.Contains("/"+strings.ToLower(name), "/.git") || name == originFile {
			continue
		}
		if err := d.add(name, content); err != nil {
			return nil, err
		}
	}
	d.Origin.Source = source
	return d, nil
}

// SourceFiles returns each file's content, by its path in the release's folder.
func (d *Draft) SourceFiles() map[string][]byte { return maps.Clone(d.files) }

// Place gives the draft its folder, and carries forward the user's files from the previous release.
func (d *Draft) Place(repository fs.FS, product string, v version.Version) error {
	previous, err := previousRelease(repository, product, v)
	if err != nil {
		return err
	}
	return d.complete(repository, product, previous, v)
}

// Replace changes a file of a draft after Place, or removes the file if content is nil. The origin loses its digest,
// because a guess at the old content could be tested against it.
func (d *Draft) Replace(name string, content []byte) error {
	d.files[name] = content
	if content == nil {
		delete(d.files, name)
	}
	delete(d.files, originFile)
	d.Origin.Entries = nil
	d.Origin.Digest = ""
	return d.recordOrigin()
}
