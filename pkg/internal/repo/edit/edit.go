// Package edit changes a YAML file in its text, so that its comments, anchors and layout stay as they are.
package edit

import (
	"bytes"
	"fmt"
	"io/fs"
	"reflect"
	"strings"
	"unicode/utf8"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// File is a file that is being changed in memory. This package never writes it to disk.
type File struct {
	Name string
	Text []byte
}

// Read returns a file of a repository.
func Read(files fs.FS, name string) (*File, error) {
	data, err := yamlfile.Read(files, name)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		data, err = yamlfile.Text(data)
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return &File{name, data}, yamlfile.InFile(name, err)
}

// EntryPath returns the path of an installation's entry, or of a field in it.
func EntryPath(installation string, field ...string) Path {
	return append(Path{"products", installation}, field...)
}

// Get returns the value at a path, with aliases resolved. A file with faults has no values.
func (f *File) Get(path Path) (value any, found bool) {
	content, _ := parseContent(f.Name, f.Text)
	return path.in(content)
}

// AnchorOf returns the path of the value that an alias stands for. It returns nil if there is no alias at the path.
func (f *File) AnchorOf(path Path) Path {
	doc := parse(f.Text)
	if alias := doc.find(path).value; alias != nil && alias.Alias != nil {
		return pathOf(alias.Alias, doc.root, nil)
	}
	return nil
}

// HasEntry reports whether the file itself lists an installation. The files that it extends do not count.
func (f *File) HasEntry(installation string) bool {
	_, found := f.Get(EntryPath(installation))
	return found
}

// SetAlone is Set, but it refuses an edit that an alias would take to another part of the file.
func (f *File) SetAlone(path Path, value any) error {
	return f.Within([]Path{path}, func() error { return f.Set(path, value) })
}

// SetVersion sets the version of an installation. If the old version starts with a v, so does the new one.
func (f *File) SetVersion(installation, to string) error {
	path := EntryPath(installation, "version")
	old, _ := f.Get(path)
	if text, isText := old.(string); isText && strings.HasPrefix(text, "v") {
		if _, err := version.Parse(text); err == nil {
			to = "v" + to
		}
	}
	return f.Set(path, to)
}

// SharedError is the error for an edit that would reach another part of the file, through an anchor.
type SharedError struct {
	File            string
	Edited, Reached Path
}

func (e SharedError) Error() string {
	return fmt.Sprintf("%s: %s shares an anchor with %s, which would change too\n"+
		"  write the value in place of the alias", e.File, e.Edited, e.Reached)
}

// Within makes some edits. It undoes them if they fail, or if they change any value that is not under one of the paths.
func (f *File) Within(paths []Path, edits func() error) error {
	original := f.Text
	before, err := parseContent(f.Name, original)
	if err == nil {
		err = edits()
	}
	if err == nil {
		after, _ := parseContent(f.Name, f.Text) // Each edit has checked that the text can be read.
		if reached := changedOutside(before, after, nil, paths); reached != nil {
			err = SharedError{File: f.Name, Edited: paths[0], Reached: reached}
		}
	}
	if err != nil {
		f.Text = original
	}
	return err
}

// changedOutside returns the first path that differs between two values, and is not under one of the allowed paths.
func changedOutside(before, after any, at Path, allowed []Path) Path {
	leadsToAllowed := false
	for _, path := range allowed {
		if at.startsWith(path) {
			return nil
		}
		leadsToAllowed = leadsToAllowed || path.startsWith(at)
	}
	if reflect.DeepEqual(before, after) {
		return nil
	}
	if !leadsToAllowed {
		return at
	}
	was, _ := before.(map[string]any)
	is, _ := after.(map[string]any)
	for _, key := range keysOf(was, is) {
		if reached := changedOutside(was[key], is[key], at.with(key), allowed); reached != nil {
			return reached
		}
	}
	return nil
}

func parseContent(name string, text []byte) (map[string]any, error) {
	roots, err := yamlfile.Parse(name, text)
	if len(roots) > 1 {
		return nil, fmt.Errorf("%s: it has several YAML documents, and so cannot be edited\n  merge them into one", name)
	}
	if len(roots) == 0 {
		return map[string]any{}, err
	}
	value, err := yamlfile.Value(roots[0])
	content, _ := value.(map[string]any)
	return content, err
}
