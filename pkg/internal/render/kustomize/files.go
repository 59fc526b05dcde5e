package kustomize

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"hopwise.dev/hopwise/pkg/internal/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/render/template"
	"hopwise.dev/hopwise/pkg/internal/render/tree"
	"hopwise.dev/hopwise/pkg/internal/yamlfile"
)

// mount is where kustomize sees the repository, so that a path that leaves it is not folded back in.
const mount = "/hopwise-repository"

// Bases that include each other many times over read the same files again and again.
const (
	maxLoads  = 20_000
	maxLoaded = 256 << 20
)

// role is what a kustomization uses a file for.
type role int

const (
	settings role = iota // a patch, or other YAML
	resources
	envFile
	rawFile
)

// files is the repository as kustomize sees it. Each kustomization is checked as it is read, before kustomize acts on it.
type files struct {
	// FileSystem is empty, and serves the methods that a build does not use.
	filesys.FileSystem
	tree   *tree.Tree
	filler *template.Filler

	reads   map[string]bool
	roles   map[string]role
	sources map[string][]string
	// building has the folders of plugin configurations that are being checked.
	building               []string
	loads, loaded, objects int
	ownSchema              bool
	// faults are kept because kustomize hides some, and buries the others.
	faults []error
}

func newFiles(t *tree.Tree, filler *template.Filler) *files {
	return &files{
		FileSystem: filesys.MakeFsInMemory(), tree: t, filler: filler,
		reads: map[string]bool{}, roles: map[string]role{}, sources: map[string][]string{},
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
	f.reads[name], f.reads[templated] = true, true
	switch has, hasTemplate := f.tree.Has(name), f.tree.Has(templated); {
	case has && hasTemplate && fs.ValidPath(name):
		return name, fmt.Errorf("%s: %s is there too, and would be filled in under this name; remove one", name, path.Base(templated))
	case hasTemplate && !has:
		return templated, nil
	}
	return name, nil
}

func (f *files) isFolder(name string) bool {
	info, err := f.tree.Stat(name)
	return err == nil && info.IsDir()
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
	if err == nil && slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) && f.roles[name] != rawFile {
		err = f.checkKustomization(file, data)
	}
	if err != nil {
		f.faults = append(f.faults, err)
		return nil, err
	}
	return data, nil
}

func (f *files) load(file string, r role) ([]byte, error) {
	data, err := f.tree.Read(file)
	if err == nil {
		data, err = f.filler.File(file, data, r <= resources)
	}
	if err != nil {
		return nil, err
	}
	if f.loads, f.loaded = f.loads+1, f.loaded+len(data); f.loads > maxLoads || f.loaded > maxLoaded {
		return nil, fmt.Errorf("%s: the kustomization reads more than the limit of %d files or %d MiB; include its bases fewer times", file, maxLoads, maxLoaded>>20)
	}
	if r == rawFile {
		return data, nil
	}
	if data, err = yamlfile.Text(data); err != nil || r == envFile {
		return data, yamlfile.InFile(file, err)
	}
	return f.clean(file, data, r)
}

// awkward matches what kustomize's own reader mistakes: JSON, directives, and document marks other than a lone ---.
var awkward = regexp.MustCompile(`\A\s*[{\[]|(?m)^(\.\.\.|%|---[ \t]+[^ \t\n#])`)

func (f *files) clean(file string, text []byte, r role) ([]byte, error) {
	roots, err := yamlfile.Parse(file, text)
	if err != nil {
		return nil, err
	}
	if r == resources {
		docs, err := manifest.FromNodes(file, roots)
		if err != nil {
			return nil, err
		}
		if f.objects += len(docs); f.objects > manifest.MaxObjects {
			return nil, manifest.TooMany(file)
		}
		for _, doc := range docs {
			key := doc.GetKind() + "/" + doc.GetName()
			f.sources[key] = append(f.sources[key], doc.Source)
		}
	}
	if awkward.Match(text) {
		text, err = yamlfile.Encode(roots)
	}
	if len(f.building) > 0 {
		// Kustomize runs a plugin's local configuration, but leaves it out of the build that is checked.
		text = bytes.ReplaceAll(text, []byte(konfig.IgnoredByKustomizeAnnotation), []byte("checked-local-config"))
	}
	return text, err
}
