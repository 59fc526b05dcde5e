package offline

import (
	"io/fs"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// cachedFiles remembers listings and content hashes. Without it, each cluster
// would read every file of a folder again, only to find that none has changed.
type cachedFiles struct {
	fs.FS
	infos    memo.Table[string, fs.FileInfo]
	listings memo.Table[string, []fs.DirEntry]
}

func (s *cachedFiles) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.FS, name) }

func (s *cachedFiles) ReadLink(name string) (string, error) { return fs.ReadLink(s.FS, name) }

func (s *cachedFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := s.listings.Get(name, func() ([]fs.DirEntry, error) { return fs.ReadDir(s.FS, name) })
	return slices.Clone(entries), err
}

func (s *cachedFiles) Lstat(name string) (fs.FileInfo, error) {
	return s.infos.Get(name, func() (fs.FileInfo, error) {
		info, err := fs.Lstat(s.FS, name)
		if err != nil {
			return nil, err
		}
		return infoWithID{info, sync.OnceValue(func() string { return tree.New(s.FS).ID(name) })}, nil
	})
}

// infoWithID is a FileInfo that also has an ID of the file's content, as a file of a commit does.
type infoWithID struct {
	fs.FileInfo
	id func() string
}

func (i infoWithID) Sys() any { return i }

func (i infoWithID) ContentID() string { return i.id() }
