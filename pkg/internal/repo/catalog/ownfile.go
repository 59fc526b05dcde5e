package catalog

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

const renameRemedy = "give the file another name or folder, as Hopwise reads this one as its own"

func isOwnFile(entry fs.DirEntry, kind string) bool {
	stem, isYAML := yamlStem(entry.Name())
	return isYAML && !entry.IsDir() && strings.EqualFold(stem, kind)
}

// ownFile reads dir's product.yaml or release.yaml. It returns an empty map if there is no such file, and nil if the
// file cannot be read.
func (r *Repository) ownFile(faults *report, dir string, entries []fs.DirEntry, kind string) *node {
	r.checkNeighbours(faults, dir, entries, strings.ToLower(kind))
	entries = slices.DeleteFunc(slices.Clone(entries), func(e fs.DirEntry) bool { return !isOwnFile(e, kind) })
	if len(entries) == 0 {
		return emptyMap(Place{File: dir})
	}
	file := path.Join(dir, entries[0].Name())
	for _, other := range entries[1:] {
		faults.add(Place{File: file}, other.Name()+" is in the same folder", "keep one of the two")
	}
	n, err := readOwnFile(r.files, file, kind)
	if err != nil {
		faults.addRead(file, err)
	}
	return n
}

// readOwnFile reads a Hopwise file of the given kind. It recognises any other file by its apiVersion and kind, so that
// the user gets one error, and not an error for each field.
func readOwnFile(files fs.FS, file, kind string) (*node, error) {
	n, err := readNode(files, file)
	if err != nil {
		return nil, err
	}
	if !n.is(yaml.MappingNode) {
		return nil, Errors{{Place{file, n.yaml.Line}, "the file is not a map of fields", "write NAME: VALUE pairs, or " + renameRemedy}}
	}
	if metadata := n.get("sops"); metadata.get("mac") != nil {
		return nil, Errors{{metadata.place, "SOPS has encrypted this file, and Hopwise reads its own files without a key",
			"decrypt it, move the secret values to a file of their own, encrypt that, and list it in the entry's valuesFiles"}}
	}
	for _, header := range [][2]string{{"apiVersion", api.APIVersion}, {"kind", kind}} {
		if got := n.get(header[0]); got.text() != "" && got.text() != header[1] {
			return nil, Errors{{got.place, header[0] + " is " + quote(got.text()) + ", not " + header[1], "correct it, or " + renameRemedy}}
		}
	}
	return n, nil
}

// readNode reads a file of one document. An empty file is an empty map.
func readNode(files fs.FS, file string) (*node, error) {
	data, err := yamlfile.Read(files, file)
	if err != nil {
		return nil, err
	}
	roots, err := yamlfile.Parse(file, data)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return emptyMap(Place{File: file}), nil
	case len(roots) > 1:
		return nil, Errors{{Place{file, roots[1].Line}, "a second YAML document starts here", "keep to one document; " +
			"if these are manifests, " + renameRemedy}}
	}
	return newNode(roots[0], Place{File: file}), nil
}
