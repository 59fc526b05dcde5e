// Package recipe gives a product the built-in rules for it, in the form that the product has, and keeps them current.
package recipe

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/releases"
)

// Names returns the names of the recipes, in order.
func Names() (names []string) {
	entries, _ := releases.Files.ReadDir(".") // They are in the program.
	for _, entry := range entries {
		if bytes.Contains(productFile(entry.Name()), []byte("\nupstream:")) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func productFile(name string) []byte {
	text, _ := releases.Files.ReadFile(path.Join(name, rulemerge.ProductFile)) // A folder with none is no recipe.
	return text
}

// Title says in a line what a recipe's product is.
func Title(name string) string {
	first, _, _ := strings.Cut(string(productFile(name)), "\n")
	return strings.TrimPrefix(first, "# ")
}

// Merge merges what a product's recipe has gained since it was written. The result is empty if the product has no
// recipe. It also is if a newer Hopwise wrote the recipe, as this one would take rules away; the warning then says so.
func Merge(repository fs.FS, product string, hopwise version.Version) (result rulemerge.Result, warning string, err error) {
	source, err := rulemerge.SourceOf(repository, product)
	if err != nil || source.Recipe == "" {
		return result, "", err
	}
	if source.Hopwise.Compare(hopwise) > 0 {
		warning = fmt.Sprintf("its rules are from Hopwise %s, and this is %s, so they stay as they are", source.Hopwise, hopwise)
		return result, warning, nil
	}
	source.Hopwise = hopwise
	published, err := publish(source)
	if err == nil {
		result, err = rulemerge.Merge(repository, product, published)
	}
	return result, "", err
}

// publish returns a recipe's files, in the form that a source names.
func publish(source rulemerge.Source) (rulemerge.Published, error) {
	published := rulemerge.Published{Source: source, Files: map[string][]byte{}}
	if !slices.Contains(Names(), source.Recipe) {
		return published, fmt.Errorf("its rules are from the recipe %q, which this Hopwise lacks\n"+
			"  to keep them as they are, remove the product's %s folder", source.Recipe, rulemerge.CopyDir)
	}
	err := fs.WalkDir(releases.Files, source.Recipe, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path.Dir(file) != path.Join(source.Recipe, chartsDir) {
			published.Files[strings.TrimPrefix(file, source.Recipe+"/")], err = releases.Files.ReadFile(file)
		}
		return err
	})
	if err == nil {
		published.Files[rulemerge.ProductFile], err = formOf(source)
	}
	return published, err
}
