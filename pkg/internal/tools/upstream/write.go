package upstream

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Write adds releases to a repository, marks what came from upstream, and replaces the files in edits, which are keyed
// by their paths in the repository. An edit that is nil removes its file or folder. If any of that fails, it undoes the rest.
func Write(ctx context.Context, root string, drafts []*Draft, edits map[string][]byte) (err error) {
	staging, err := os.MkdirTemp(root, ".hopwise-add-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	t := &transaction{root: root, staging: staging}
	edits = maps.Collect(maps.All(edits))
	for _, d := range drafts {
		maps.Copy(edits, d.untouched)
	}
	files := maps.Clone(edits)
	if marked := markVendored(os.DirFS(root), drafts); marked != nil {
		files[attributesFile] = marked
	}
	moves := slices.Sorted(maps.Keys(files))
	for _, d := range drafts {
		maps.Copy(files, d.Content())
		moves = slices.Insert(moves, 0, d.Dir) // A cluster file must never name a release that is not there yet.
	}
	isRemoved := func(name string) bool {
		content, isEdited := edits[name]
		return isEdited && content == nil
	}
	for name, content := range files {
		if err := errors.Join(ctx.Err(), t.stage(name, content)); err != nil {
			return err
		}
	}
	for _, name := range moves {
		change := t.move
		if isRemoved(name) {
			change = t.remove
		}
		if err := change(filepath.FromSlash(name)); err != nil {
			return errors.Join(err, t.undo())
		}
	}
	return nil
}

// CheckNeeds refuses a release of another catalog that names files which do not come along.
func CheckNeeds(repository fs.FS, drafts []*Draft) error {
	for _, d := range drafts {
		for _, name := range d.needs {
			_, err := fs.Stat(repository, name)
			if err != nil && !slices.ContainsFunc(drafts, func(other *Draft) bool { return within(name, other.Dir) }) {
				return fmt.Errorf("%s needs %s, which is neither its own nor one of the product's shared files\n"+
					"  if that is another release, add it first; otherwise copy it there from %s", d.Dir, name, d.Origin.Source)
			}
		}
	}
	return nil
}

// A transaction moves files and folders from a hidden folder into the repository.
type transaction struct {
	root, staging string
	undoing       []func() error
}

func (t *transaction) stage(name string, content []byte) error {
	file := filepath.Join(t.staging, filepath.FromSlash(name))
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(filepath.Join(t.root, filepath.FromSlash(name))); err == nil {
		mode = info.Mode().Perm()
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, mode))
}

// move moves a staged file or folder into the repository. If the target is a link, it replaces the file that the link
// leads to. It never replaces a folder that has anything in it.
func (t *transaction) move(name string) error {
	target := filepath.Join(t.root, name)
	if linked, err := filepath.EvalSymlinks(target); err == nil {
		target = linked
	}
	if err := t.makeFolder(filepath.Dir(target)); err != nil {
		return err
	}
	undo := func() error { return os.RemoveAll(target) }
	if before, err := os.ReadFile(target); err == nil {
		undo = func() error { return os.WriteFile(target, before, 0o644) }
	}
	err := os.Rename(filepath.Join(t.staging, name), target)
	if err == nil {
		t.undoing = append(t.undoing, undo)
	}
	return err
}

// remove moves a file or folder out of the repository. Of a link, it removes the link alone.
func (t *transaction) remove(name string) error {
	target := filepath.Join(t.root, name)
	removed := filepath.Join(t.staging, fmt.Sprint(".removed-", len(t.undoing)))
	err := os.Rename(target, removed)
	if err == nil {
		t.undoing = append(t.undoing, func() error { return os.Rename(removed, target) })
	}
	return err
}

func (t *transaction) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := errors.Join(t.makeFolder(filepath.Dir(dir)), os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	t.undoing = append(t.undoing, func() error { return os.Remove(dir) })
	return nil
}

func (t *transaction) undo() (err error) {
	for _, undo := range slices.Backward(t.undoing) {
		err = errors.Join(err, undo())
	}
	return err
}
