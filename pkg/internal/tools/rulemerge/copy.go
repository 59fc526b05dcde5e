package rulemerge

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

const (
	// CopyDir is the folder of the untouched copy, in the product's folder. The catalog passes over it.
	CopyDir    = ".upstream"
	sourceFile = ".source.yaml"
)

// Source says whose rules the untouched copy has. It is zero for those of another catalog, which product.yaml names.
type Source struct {
	Recipe string `json:"recipe,omitempty"`
	// Chart is the chart that the recipe was fitted to, if any.
	Chart string `json:"chart,omitempty"`
	// NoValues is set if the recipe's default values are left out, since the chart was in use without them.
	NoValues bool `json:"noValues,omitempty"`
	// Hopwise is the version of the program that had the recipe.
	Hopwise version.Version `json:"hopwise,omitzero"`
}

// SourceOf returns the source of a product's rules. It is zero if they are not a recipe's.
func SourceOf(repository fs.FS, product string) (source Source, err error) {
	file := path.Join("releases", product, CopyDir, sourceFile)
	text, err := readIfThere(repository, file)
	if err == nil && yaml.Unmarshal(text, &source) != nil {
		err = fmt.Errorf("%s: it is not as Hopwise wrote it\n  restore it from git", file)
	}
	return source, err
}

// Remember returns the edits that add some files to the untouched copy. The files are keyed as in Published.
func Remember(product string, files map[string][]byte) map[string][]byte {
	edits := map[string][]byte{}
	for name, content := range files {
		edits[path.Join("releases", product, CopyDir, name)] = content
	}
	return edits
}

// folder is a product's folder.
type folder struct {
	repository fs.FS
	dir        string
}

func (f folder) copyOf(name string) string { return path.Join(f.dir, CopyDir, name) }

// readCopy returns the files of the untouched copy, by their paths in the product's folder.
func (f folder) readCopy() (map[string][]byte, error) {
	files := map[string][]byte{}
	top := f.copyOf(".")
	err := fs.WalkDir(f.repository, top, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && file != f.copyOf(sourceFile) {
			files[strings.TrimPrefix(file, top+"/")], err = readIfThere(f.repository, file)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return files, err
}

// ownFile returns the user's file for a published one. The user may have named product.yaml product.yml.
func (f folder) ownFile(name string) string {
	if name == ProductFile {
		entries, _ := fs.ReadDir(f.repository, f.dir) // The product may be new.
		for _, entry := range entries {
			if file := path.Join(f.dir, entry.Name()); rulesFile.MatchString(file) {
				return file
			}
		}
	}
	return path.Join(f.dir, name)
}

// isStillNeeded reports whether a file belongs to, or is named by, a release that the user has and its makers no longer do.
func (f folder) isStillNeeded(name string, published Published) bool {
	top, _, _ := strings.Cut(name, "/")
	if v, err := version.Parse(top); err == nil {
		_, err := fs.Stat(f.repository, path.Join(f.dir, top))
		return err == nil && !slices.Contains(published.Offered, v)
	}
	isInside := func(dir string) bool { return strings.HasPrefix(path.Join(f.dir, name)+"/", dir+"/") }
	return slices.ContainsFunc(published.Needed, isInside)
}

// noteSource adds the source to the edits, unless they are empty. So a newer Hopwise with the same recipe changes nothing.
func (f folder) noteSource(source Source, edits map[string][]byte) error {
	if len(edits) == 0 {
		return nil
	}
	text, err := yaml.Marshal(source)
	const header = "# This folder has the rules as their makers wrote them,\n" +
		"# so that hopwise update can tell their changes from yours. Commit it, and do not edit it.\n"
	edits[f.copyOf(sourceFile)] = append([]byte(header), text...)
	return err
}

// IsEdited reports whether a file of a product's folder differs from its untouched copy, or has none.
func IsEdited(repository fs.FS, product, name string) bool {
	f := folder{repository, path.Join("releases", product)}
	mine, _ := readIfThere(repository, path.Join(f.dir, name)) // What cannot be read counts as empty.
	base, _ := readIfThere(repository, f.copyOf(name))
	return mine != nil && !sameText(base, mine)
}
