package catalog

import (
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
)

const notRead = "this file is not read, so any rules in it would be lost"

var formats = map[string]reflect.Type{"product": reflect.TypeFor[api.Product](), "release": reflect.TypeFor[api.Release]()}

// checkNeighbours reports the files of a product's or release's folder that were meant
// as rules, but have the wrong name or place. own is "product" or "release".
func (r *Repository) checkNeighbours(faults *report, dir string, entries []fs.DirEntry, own string) {
	lacksOwnFile := !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isOwnFile(e, own) })
	for _, e := range entries {
		file := path.Join(dir, e.Name())
		switch {
		case e.IsDir():
		case own == "product" && isOwnFile(e, "release") && r.holdsRules(file, "Release"):
			faults.add(Place{File: file}, notRead, "move it into a version's folder, or its fields under defaults in product.yaml")
		case own == "release" && isOwnFile(e, "product") && r.holdsRules(file, "Product"):
			faults.add(Place{File: file}, notRead, "move it up to "+path.Dir(dir))
		case lacksOwnFile && r.isMeantAsOwnFile(file, own):
			faults.add(Place{File: file}, notRead, "rename it to "+own+".yaml, or add a "+own+".yaml beside it")
		}
	}
}

// isMeantAsOwnFile reports whether a file's name, or its name and content together, show that it was meant as the
// folder's product.yaml or release.yaml.
func (r *Repository) isMeantAsOwnFile(file, own string) bool {
	name := path.Base(file)
	if misnamed(name, own) {
		return true
	}
	return own == "release" && resembles(name, own) && r.holdsRules(file, "Release")
}

// misnamed reports whether a file's name alone shows that it was meant as a product.yaml or release.yaml. It matches
// few names in a release's folder, where a similar name may also be a manifest's.
func misnamed(name, own string) bool {
	name = strings.ToLower(name)
	if name == own+".yaml.txt" || name == own+".yml.txt" {
		return true
	}
	if own != "product" {
		return false
	}
	wrongExtension := name == own || name == own+".json"
	return name == "release.yaml" || wrongExtension || NearMiss(name, []string{own + ".yaml"}) != ""
}

func resembles(name, own string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return stem == own || NearMiss(stem, []string{own}) != ""
}

// holdsRules reports whether a file could be read as a Hopwise file of this kind, and sets a field of that kind.
func (r *Repository) holdsRules(file, kind string) bool {
	n, err := readOwnFile(r.files, file, kind)
	known := fieldsOf(formats[strings.ToLower(kind)])
	return err == nil && slices.ContainsFunc(n.names(), func(name string) bool { return known[name] != nil })
}
