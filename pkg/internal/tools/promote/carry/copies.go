package carry

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
)

func isUnder(name, folder string) bool { return folder == "." || strings.HasPrefix(name, folder+"/") }

// relative returns a path of the repository as the later stream's file names it.
func (c *carrier) relative(name string) string { return relativeTo(path.Dir(c.File.Name), name) }

func relativeTo(folder, name string) string {
	relative, _ := filepath.Rel(folder, name) // Both start at the top of the repository.
	return filepath.ToSlash(relative)
}

// namedByLater returns the paths that the later entry has named so far.
func (c *carrier) namedByLater() []string {
	if c.Later.Entry == nil {
		return nil
	}
	return c.Later.Entry.NamedPaths()
}

// withCopies returns an item of the early entry as the later stream writes it. Where the later entry names the same
// content already, the item names that. Anything else is copied, so that the next edit to it does not reach both streams.
func (c *carrier) withCopies(item catalog.Item, label string) (any, error) {
	from := tree.New(c.Early.Index.Files())
	to := tree.New(c.Later.Index.Files())
	var errs []error
	value := item.Value(func(source string) string {
		digest := content.DigestAt(from, source)
		for _, named := range c.namedByLater() {
			if !isUnder(named, c.folder) && content.DigestAt(to, named) == digest {
				return c.relative(named)
			}
		}
		copied, err := c.copy(from, to, source, path.Join(c.folder, label))
		errs = append(errs, err)
		return c.relative(copied)
	})
	return value, errors.Join(errs...)
}

// copy copies what rendering reads for a path into a folder, and returns the path of the copy. The bases of a
// kustomization are copied too, and lie as they did.
func (c *carrier) copy(from, to *tree.Tree, source, folder string) (string, error) {
	files := content.FilesAt(from, source)
	top := path.Dir(source)
	for slices.ContainsFunc(files, func(file string) bool { return !isUnder(file, top) }) {
		top = path.Dir(top)
	}
	copied := path.Join(folder, relativeTo(top, source))
	c.removeCopies(to, copied)
	for _, file := range files {
		target := path.Join(folder, relativeTo(top, file))
		data, err := from.Read(file)
		if err != nil {
			return "", err
		}
		c.files[target] = append([]byte{}, data...) // Not nil, if it is empty.
		if old, err := to.Read(target); err == nil && bytes.Equal(old, data) {
			delete(c.files, target)
		}
	}
	return copied, nil
}

// removeCopies removes the files that an earlier run has copied for a path.
func (c *carrier) removeCopies(to *tree.Tree, named string) {
	for _, file := range content.FilesAt(to, named) {
		if _, isWritten := c.files[file]; isUnder(file, c.folder) && !isWritten {
			c.files[file] = nil
		}
	}
}

// removeUnnamedCopies removes the copies that the entry no longer names.
func (c *carrier) removeUnnamedCopies() error {
	edited, err := c.reread()
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, named := range edited.Entry.NamedPaths() {
		for _, file := range content.FilesAt(tree.New(edited.Index.Files()), named) {
			needed[file] = true
		}
	}
	for _, named := range c.namedByLater() {
		if isUnder(named, c.folder) && !slices.Contains(edited.Entry.NamedPaths(), named) && c.TimesNamed()[named] == 1 {
			c.removeCopies(tree.New(c.Later.Index.Files()), named)
		}
	}
	maps.DeleteFunc(c.files, func(file string, data []byte) bool { return data == nil && needed[file] })
	return nil
}

// reread returns the later entry as it is edited so far.
func (c *carrier) reread() (Side, error) {
	files := overlay.New(c.Later.Index.Files()).Apply(c.files)
	files.Put(c.File.Name, c.File.Text)
	index := content.NewIndex(catalog.Open(files))
	entries, err := index.EntriesOf(c.File.Name)
	return Side{index, catalog.Find(entries, c.Name)}, err
}
