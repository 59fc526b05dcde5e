package render

import (
	"io/fs"

	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// The questions that a child process asks about the repository.
const (
	statQuestion = child.Question[string, fileStat]("stat")
	readQuestion = child.Question[string, []byte]("read")
)

type fileStat struct{ Exists, IsFolder bool }

// withFiles returns a call whose task may read the repository.
func withFiles(place string, t *tree.Tree, read func(string) ([]byte, error)) child.Call {
	call := child.Call{Place: place}
	readQuestion.Answer(&call, read)
	statQuestion.Answer(&call, func(name string) (fileStat, error) {
		isFolder, err := t.IsFolder(name)
		return fileStat{t.Has(name), isFolder}, err
	})
	return call
}

// parentTree is the repository, as a child reads it.
type parentTree struct{ parent *child.Parent }

func (t parentTree) Read(name string) ([]byte, error) { return readQuestion.Ask(t.parent, name) }

func (t parentTree) Has(name string) bool {
	stat, _ := statQuestion.Ask(t.parent, name)
	return stat.Exists
}

func (t parentTree) IsFolder(name string) (bool, error) {
	stat, err := statQuestion.Ask(t.parent, name)
	if !stat.Exists {
		err = &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return stat.IsFolder, err
}
