package kustomize

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Reach returns every file that a build of the kustomization in dir could read, whatever its templates give. It builds
// nothing: each text in a kustomization, or in a plugin's settings, counts as a path if there is such a file.
func Reach(t *tree.Tree, dir string) []string {
	r := reach{tree: t, files: map[string]bool{}}
	r.addKustomization(dir)
	return slices.Sorted(maps.Keys(r.files))
}

type reach struct {
	tree  *tree.Tree
	files map[string]bool
}

func (r reach) addKustomization(dir string) {
	if file := File(r.tree, dir); file != "" && !r.files[file] {
		r.files[file] = true
		r.addNamedIn(file, dir)
	}
}

// addNamedIn adds what a file names, by paths that are relative to dir.
func (r reach) addNamedIn(file, dir string) {
	data, _ := r.tree.Read(file) // Rendering reports a file that cannot be read.
	for _, text := range textsOf(file, data) {
		before, _, isFilledIn := strings.Cut(text, "{{")
		if isFilledIn && template.IsTemplate(file) {
			r.addFolder(path.Join(dir, path.Dir(before)))
		}
		r.addPath(path.Join(dir, text), dir)
		if _, generatorFile, hasKey := strings.Cut(text, "="); hasKey {
			r.addPath(path.Join(dir, generatorFile), dir)
		}
	}
}

func (r reach) addPath(name, dir string) {
	for _, name := range []string{name, name + template.Suffix} {
		isFolder, err := r.tree.IsFolder(name)
		switch {
		case err != nil, r.files[name]:
		case isFolder:
			r.addKustomization(name)
		default:
			r.files[name] = true
			if data, _ := r.tree.Read(name); bytes.Contains(data, []byte("builtin")) { // It may be a plugin's settings.
				r.addNamedIn(name, dir)
			}
		}
	}
}

// addFolder adds all that is in a folder, as a template may name any of it.
func (r reach) addFolder(dir string) {
	files, _ := r.tree.List(dir, func(name string, _ fs.FileInfo) bool { return path.Base(name) == ".git" })
	for _, file := range files {
		r.addKustomization(path.Dir(file))
		r.files[file] = true
	}
}

var (
	word = regexp.MustCompile(`[^\s,\[\]"']+`)
	// branching matches the actions of a template that print nothing themselves.
	branching = regexp.MustCompile(`\{\{-?\s*(if|else|end|range|with)\b[^}]*\}\}`)
)

// textsOf returns the words of a file, and also its YAML texts, which may have spaces in them.
func textsOf(file string, data []byte) []string {
	text, _ := yamlfile.Text(data)
	var texts []string
	// A path may be one branch of a template, or may go on in one.
	apart := branching.ReplaceAllString(string(text), " ")
	joined := branching.ReplaceAllString(string(text), "")
	for _, found := range word.FindAllString(apart+" "+joined, -1) {
		texts = append(texts, strings.TrimRight(found, "}"))
	}
	nodes, _ := yamlfile.ParseLastWins(file, []byte(joined))
	for i := 0; i < len(nodes); i++ {
		nodes = append(nodes, nodes[i].Content...)
		if nodes[i].Kind == yaml.ScalarNode && strings.Contains(nodes[i].Value, " ") {
			texts = append(texts, nodes[i].Value)
		}
	}
	return texts
}
