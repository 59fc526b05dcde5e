// Package catalog reads a repository's products and cluster files into checked types.
package catalog

import (
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/memo"
)

const (
	releasesDir = "releases"
	clustersDir = "clusters"
)

// Repository reads each file only once, when it is first needed. It is safe for concurrent use. The values that it
// returns are shared, and must not be changed.
type Repository struct {
	files        fs.FS
	products     memo.Table[string, *Product]
	clusters     memo.Table[string, *Cluster]
	streams      memo.Table[string, *Stream]
	clusterTrees memo.Table[string, *node]
	valuesFiles  memo.Table[string, valuesLayer]
	// merges and entries are by the nodes that they are made from, so that clusters share what they inherit.
	merges       memo.Table[[2]*node, *node]
	entries      memo.Table[entryKey, *Entry]
	clusterFiles func() (map[string][]string, error)
	clusterNames func() ([]string, error)
}

// Open returns a Repository, and reads nothing yet. The root of files is the folder that holds releases/ and clusters/.
func Open(files fs.FS) *Repository {
	r := &Repository{files: files}
	r.clusterFiles = sync.OnceValues(r.findClusterFiles)
	r.clusterNames = sync.OnceValues(r.findClusterNames)
	return r
}

// Files returns the file system that Open was given.
func (r *Repository) Files() fs.FS { return r.files }

// folders lists the folders in dir, and the links to folders, but not hidden ones.
func (r *Repository) folders(dir string, entries []fs.DirEntry) []string {
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && r.isFolder(dir, entry) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// isFolder counts a broken link as a folder, so that reading it reports the fault and no release vanishes unnoticed.
func (r *Repository) isFolder(dir string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.IsDir()
	}
	info, err := fs.Stat(r.files, path.Join(dir, entry.Name()))
	return err != nil || info.IsDir()
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// yamlStem returns a YAML file's name without its extension.
func yamlStem(name string) (stem string, isYAML bool) {
	ext := path.Ext(name)
	return strings.TrimSuffix(name, ext), strings.EqualFold(ext, ".yaml") || strings.EqualFold(ext, ".yml")
}
