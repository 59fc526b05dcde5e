package update

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// keepWhatIsRead takes out of unneeded each release in whose folder something that stays reads a file: an entry, or a
// release of any product, by a path, a kustomization or a link.
func keepWhatIsRead(repository *catalog.Repository, unneeded map[*catalog.Release]bool) error {
	files := &watchedFiles{FS: repository.Files()}
	index := content.NewIndex(catalog.Open(files))
	clusters, err := index.Clusters()
	if err != nil {
		return err
	}
	for _, cluster := range clusters {
		for _, entry := range cluster.Entries {
			index.Entry(entry)
		}
	}
	names, err := repository.ProductNames()
	var staying []*catalog.Release
	for _, name := range names {
		product, err := repository.Product(name)
		if err != nil {
			return err
		}
		for _, release := range product.Releases {
			if !unneeded[release] {
				staying = append(staying, release)
			}
		}
	}
	for len(staying) > 0 {
		for _, release := range staying {
			index.Release(release)
		}
		staying = nil
		for release := range unneeded {
			if _, isRead := files.folders.Load(release.Dir); isRead {
				delete(unneeded, release)
				staying = append(staying, release)
			}
		}
	}
	return err
}

// watchedFiles notes each folder of the form releases/PRODUCT/VERSION in which a file is opened or looked at.
type watchedFiles struct {
	fs.FS
	folders sync.Map
}

func (w *watchedFiles) note(name string) {
	if parts := strings.Split(name, "/"); len(parts) > 3 {
		w.folders.Store(path.Join(parts[:3]...), true)
	}
}

func (w *watchedFiles) Open(name string) (fs.File, error) {
	w.note(name)
	return w.FS.Open(name)
}

func (w *watchedFiles) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func (w *watchedFiles) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, name) }

func (w *watchedFiles) ReadLink(name string) (string, error) { return fs.ReadLink(w.FS, name) }

func (w *watchedFiles) Lstat(name string) (fs.FileInfo, error) {
	w.note(name)
	return fs.Lstat(w.FS, name)
}
