package upstream

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

// The renderer takes no larger chart.
const (
	maxBytes = 100 << 20
	maxFiles = 20_000
)

// Draft is a release that is not yet written.
type Draft struct {
	Result
	// files has each file's content by its path in the release's folder.
	files map[string][]byte
	bytes int
	// published is the date that the source gives for the release, or zero.
	published time.Time
	// untouched has the release's rules for the untouched copy, by their paths in the repository, if it is another catalog's.
	untouched map[string][]byte
	// needs has the paths outside its folder that the repository must have.
	needs []string
}

func newDraft() *Draft { return &Draft{files: map[string][]byte{}} }

func (d *Draft) add(name string, content []byte) error {
	d.bytes += len(content)
	if d.bytes > maxBytes || len(d.files) >= maxFiles {
		return fmt.Errorf("the release exceeds the limit of %d MiB or %d files\n"+
			"  pick the folder that has the manifests with --path", maxBytes>>20, maxFiles)
	}
	d.files[name] = content
	return nil
}

func (d *Draft) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Draft) names() []string { return slices.Sorted(maps.Keys(d.files)) }

// has reports whether there is such a file or folder.
func (d *Draft) has(name string) bool {
	for file := range d.files {
		if within(file, name) {
			return true
		}
	}
	return false
}

func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// move renames a file or folder, which may be ".".
func (d *Draft) move(from, to string) {
	moved := map[string][]byte{}
	for name, content := range d.files {
		if from == "." {
			name = path.Join(to, name)
		} else if within(name, from) {
			name = to + strings.TrimPrefix(name, from)
		}
		moved[name] = content
	}
	d.files = moved
}

// complete adds Hopwise's own files to the files of the source.
func (d *Draft) complete(repository fs.FS, product string, previous *catalog.Release, v version.Version) error {
	d.Dir = path.Join("releases", product, v.String())
	d.Files = len(d.files)
	for _, name := range d.names() {
		if isReleaseFile(name) && isManifest(d.files[name]) {
			d.move(name, "upstream-"+name)
			d.note("The source's %s is now upstream-%[1]s, as Hopwise reads that name as its own.", name)
		}
	}
	if previous != nil && d.untouched != nil && rulemerge.IsEdited(repository, product, path.Base(previous.Dir)+"/release.yaml") {
		d.note("Your edits to %s/release.yaml are not in this release. For every release, write them under defaults in product.yaml.",
			previous.Dir)
	}
	switch own := d.hasOwnRules(); {
	case previous != nil && !own && d.untouched == nil:
		if err := d.carryForward(repository, previous, v); err != nil {
			return err
		}
	case own:
		d.note("The source has a release.yaml of its own, so none is carried forward. Read it: its actions will run.")
	}
	return d.recordOrigin()
}

// hasOwnRules reports whether the source brings a release.yaml for Hopwise.
func (d *Draft) hasOwnRules() bool {
	return slices.ContainsFunc(d.names(), func(name string) bool { return isReleaseFile(name) && !isManifest(d.files[name]) })
}

func isReleaseFile(name string) bool {
	return strings.EqualFold(name, "release.yaml") || strings.EqualFold(name, "release.yml")
}

func isManifest(content []byte) bool {
	docs, _ := manifest.Parse("", content)
	return slices.ContainsFunc(docs, func(doc *manifest.Doc) bool { return doc.GroupVersionKind().Group != "hopwise.dev" })
}

// merge adds another draft's files and notes.
func (d *Draft) merge(other *Draft) error {
	for _, name := range other.names() {
		if own, taken := d.files[name]; taken && !bytes.Equal(own, other.files[name]) {
			return fmt.Errorf("two of the files are named %s\n"+
				"  give each source an into of its own, under upstream in product.yaml", name)
		}
		if err := d.add(name, other.files[name]); err != nil {
			return err
		}
	}
	d.Notes = append(d.Notes, other.Notes...)
	return nil
}

// Content returns each file's content, by its path in the repository.
func (d *Draft) Content() map[string][]byte {
	content := make(map[string][]byte, len(d.files))
	for name, data := range d.files {
		content[path.Join(d.Dir, name)] = data
	}
	return content
}
