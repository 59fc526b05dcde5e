package update

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
)

// bumpFile is a stream or cluster file whose versions are set in its text, so that all else in it stays as it is. A nil
// *bumpFile means that there is no file to bump.
type bumpFile struct {
	*edit.File
	files overlay.FS
}

func readBumpFile(root, name string) (*bumpFile, error) {
	if name == "" {
		return nil, nil
	}
	files := overlay.New(os.DirFS(root))
	file, err := edit.Read(files, name)
	if errors.Is(err, fs.ErrNotExist) {
		remedy := "name a cluster file, or one that a cluster file extends"
		if known := clusterFiles(catalog.Open(files)); len(known) > 0 {
			remedy = catalog.Suggest(name, known)
		}
		return nil, fmt.Errorf("--bump: there is no file %s\n  %s", name, remedy)
	}
	return &bumpFile{file, files}, err
}

// clusterFiles returns the cluster files that can be read, and all the files that they extend.
func clusterFiles(repository *catalog.Repository) (files []string) {
	names, _ := repository.ClusterNames()
	for _, name := range names {
		if cluster, err := repository.Cluster(name); err == nil {
			files = append(files, cluster.Files...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

func (b *bumpFile) edits() map[string][]byte {
	if b == nil || len(b.files.Top) == 0 {
		return nil
	}
	return map[string][]byte{b.Name: b.Text}
}

// bump sets the version of each of the file's entries for a product. Only an explicit target lowers a version.
func (b *bumpFile) bump(change *Change, explicit bool) error {
	if b == nil || change.Version == "" {
		return nil
	}
	entries, err := catalog.Open(b.files).EntriesOf(b.Name)
	if err != nil {
		return err
	}
	target := version.MustParse(change.Version)
	listed := false
	for _, entry := range entries {
		if entry.Spec.Product != change.Name || entry.Spec.Absent {
			continue
		}
		listed = true
		current, err := version.Parse(entry.Spec.Version)
		switch {
		case err != nil && entry.Spec.Version != "" && !explicit:
			change.Warnings = append(change.Warnings,
				fmt.Sprintf("%s follows %s in %s, which is left as it is", entry.Name, entry.Spec.Version, b.Name))
		case current == target, current.Compare(target) > 0 && !explicit:
		default:
			set := func() error { return b.SetVersion(entry.Name, change.Version) }
			if err := b.Within([]edit.Path{edit.EntryPath(entry.Name)}, set); err != nil {
				return err
			}
			b.files.Put(b.Name, b.Text)
			if from := entry.Place("version").File; from != b.Name && entry.Spec.Version != "" {
				change.Warnings = append(change.Warnings,
					fmt.Sprintf("%s now has its own version in %s, and no longer follows %s", entry.Name, b.Name, from))
			}
			if current.Compare(target) > 0 {
				change.Warnings = append(change.Warnings,
					fmt.Sprintf("%s goes down from %s, which a cluster that runs it may refuse", entry.Name, current))
			}
			change.File = b.Name
			change.Bumped = append(change.Bumped, entry.Name)
		}
	}
	if !listed {
		change.Warnings = append(change.Warnings, fmt.Sprintf("%s does not list %s, so nothing is bumped", b.Name, change.Name))
	}
	return nil
}
