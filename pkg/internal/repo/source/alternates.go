package source

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-billy/v5/util"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// maxAlternatesDepth is as far as git follows a chain of alternates.
const maxAlternatesDepth = 5

// diskStorage is a git folder, with the alternates that it borrows objects from, as after git clone --reference. go-git alone
// would read the indexes of an alternate again for each object.
type diskStorage struct {
	*filesystem.Storage
	alternates []*diskStorage
}

// openStorage opens the files of a git folder. Paths of alternates are relative to the folder objects in objectsParent.
func openStorage(files billy.Filesystem, objectsParent string, objects cache.Object, depth int) *diskStorage {
	s := &diskStorage{Storage: filesystem.NewStorageWithOptions(files, objects, filesystem.Options{LargeObjectThreshold: maxFileSize})}
	list, _ := util.ReadFile(files, "objects/info/alternates") // Most repositories have none.
	for line := range strings.Lines(string(list)) {
		dir := strings.TrimSpace(line)
		if dir == "" || strings.HasPrefix(dir, "#") || depth >= maxAlternatesDepth {
			continue
		}
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(objectsParent, "objects", dir)
		}
		gitDir := filepath.Dir(filepath.Clean(dir))
		s.alternates = append(s.alternates, openStorage(osfs.New(gitDir), gitDir, objects, depth+1))
	}
	return s
}

func (s *diskStorage) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	return firstFound(s, func(in *filesystem.Storage) (plumbing.EncodedObject, error) { return in.EncodedObject(kind, hash) })
}

func (s *diskStorage) EncodedObjectSize(hash plumbing.Hash) (int64, error) {
	return firstFound(s, func(in *filesystem.Storage) (int64, error) { return in.EncodedObjectSize(hash) })
}

func (s *diskStorage) Reindex() {
	s.Storage.Reindex()
	for _, alternate := range s.alternates {
		alternate.Reindex()
	}
}

// firstFound asks the storage, and then each of its alternates, until one has the object.
func firstFound[T any](s *diskStorage, ask func(*filesystem.Storage) (T, error)) (T, error) {
	result, err := ask(s.Storage)
	for _, alternate := range s.alternates {
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			result, err = firstFound(alternate, ask)
		}
	}
	return result, err
}
