package kustomize

import (
	"bytes"
	"fmt"
	"regexp"

	"sigs.k8s.io/kustomize/api/konfig"

	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// maxLoads refuses quickly the bases that include each other many times over.
const maxLoads = 20_000

// role is what a kustomization uses a file for.
type role int

const (
	settings role = iota // a patch, or other YAML
	resources
	envFile
	rawFile
)

// fill fills in a template once, so that kustomize gets the text that was checked.
func (f *files) fill(file string, r role) (data []byte, err error) {
	if data, done := f.filled[file]; done {
		return data, nil
	}
	if data, err = f.tree.Read(file); err == nil {
		data, err = f.fillIn(file, data, r <= resources)
	}
	if err == nil {
		f.filled[file] = data
	}
	return data, err
}

func (f *files) load(file string, r role) ([]byte, error) {
	data, err := f.fill(file, r)
	if err != nil {
		return nil, err
	}
	f.loads++
	if f.loads > maxLoads {
		return nil, fmt.Errorf("%s: the kustomization reads more than the limit of %d files; "+
			"include its bases fewer times", file, maxLoads)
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
		f.objects += len(docs)
		if f.objects > manifest.MaxObjects {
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
