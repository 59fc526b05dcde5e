package kustomize

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// mount is where kustomize sees the repository, so that a path that leaves it is not folded back in.
const mount = "/hopwise-repository"

// files is the repository as kustomize sees it. Each kustomization is checked as it is read, before kustomize acts on it.
type files struct {
	// FileSystem is empty, and serves the methods that a build does not use.
	filesys.FileSystem
	tree   tree.Reader
	fillIn Fill

	reads   map[string]bool
	roles   map[string]role
	filled  map[string][]byte
	sources map[string][]string
	// building has the folders of plugin configurations that are being checked.
	building       []string
	loads, objects int
	ownSchema      bool
	// faults are kept because kustomize hides some errors, and wraps the others in long messages.
	faults []error
}

func newFiles(t tree.Reader, fill Fill) *files {
	return &files{
		FileSystem: filesys.MakeFsInMemory(), tree: t, fillIn: fill,
		reads: map[string]bool{}, roles: map[string]role{}, filled: map[string][]byte{}, sources: map[string][]string{},
	}
}

func inRepository(abs string) string {
	if name, ok := strings.CutPrefix(path.Clean(abs)+"/", mount+"/"); ok {
		return path.Clean(name)
	}
	return abs
}

// find returns the file that stands for name: itself, or its template.
func (f *files) find(name string) (string, error) {
	templated := name + template.Suffix
	f.reads[name] = true
	f.reads[templated] = true
	has := f.tree.Has(name)
	hasTemplate := f.tree.Has(templated)
	switch {
	case has && hasTemplate && fs.ValidPath(name):
		return name, fmt.Errorf("%s: %s is there too, and would be filled in under this name; "+
			"remove one", name, path.Base(templated))
	case hasTemplate && !has:
		return templated, nil
	}
	return name, nil
}

func (f *files) isFolder(name string) bool {
	isFolder, _ := f.tree.IsFolder(name)
	return isFolder
}

func (f *files) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	abs = path.Clean(abs)
	if f.isFolder(inRepository(abs)) {
		return filesys.ConfirmedDir(abs), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(abs)), path.Base(abs), nil
}

func (f *files) ReadFile(abs string) ([]byte, error) {
	name := inRepository(abs)
	file, err := f.find(name)
	if len(f.faults) > 0 || !f.tree.Has(file) || f.isFolder(file) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	var data []byte
	if err == nil {
		data, err = f.load(file, f.roles[name])
	}
	if err == nil && slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		err = f.checkKustomization(file, data)
	}
	if err != nil {
		f.faults = append(f.faults, err)
		return nil, err
	}
	return data, nil
}
