package catalog

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// valuesLayer is a values file, or the inline values of one cluster file.
type valuesLayer struct {
	values api.Values
	// encrypted is set instead of values if SOPS has encrypted the file.
	encrypted *sops.File
	// file is "" for inline values.
	file string
	// blank is set for a file that has no document, not even {}.
	blank bool
	// listedIn is the cluster file that has these inline values, or that lists this values file.
	listedIn string
}

// Encrypted returns the entry's values files that SOPS has encrypted.
func (e *Entry) Encrypted() (files []*sops.File) {
	for _, layer := range e.layers {
		if layer.encrypted != nil {
			files = append(files, layer.encrypted)
		}
	}
	return files
}

func (e *Entry) ownValues(opened map[*sops.File]api.Values) api.Values {
	if e.layers == nil {
		return e.Spec.Values
	}
	merged := map[string]any{}
	for _, layer := range e.layers {
		switch {
		case layer.encrypted != nil:
			mergeAsHelm(merged, opened[layer.encrypted])
		case layer.file != "":
			mergeAsHelm(merged, layer.values)
		default:
			mergeInto(merged, layer.values)
		}
	}
	return merged
}

// loadLayers reads an entry's values files, and puts each under the values of the cluster file that lists it.
func (r *Repository) loadLayers(f field, names, files []string) (layers []valuesLayer) {
	for i, name := range names {
		at := f.key("valuesFiles").item(i)
		file, ok := at.resolvePath(path.Dir(at.place.File), name)
		if !ok || !r.exists(at, file) {
			continue
		}
		if info, err := fs.Stat(r.files, file); err == nil && info.IsDir() {
			at.fail("valuesFiles: %s is a folder; list the files in it", file)
			continue
		}
		layer, err := r.valuesFiles.Get(file, func() (valuesLayer, error) { return r.readValuesFile(file) })
		if err != nil {
			f.report.addRead(file, err)
		}
		layer.listedIn = at.place.File
		layers = append(layers, layer)
	}
	if layers != nil {
		for _, inline := range inlineLayers(f.node) {
			layers = append(layers, valuesLayer{values: inline.values, listedIn: inline.file})
		}
	}
	slices.SortStableFunc(layers, func(a, b valuesLayer) int {
		return slices.Index(files, a.listedIn) - slices.Index(files, b.listedIn)
	})
	return layers
}

// inlineValues are the values that one file gives an entry or a release.
type inlineValues struct {
	file   string
	values api.Values
}

// inlineLayers returns the values of an entry or a release as each file has them, in the order in which they merge.
func inlineLayers(holder *node) (layers []inlineValues) {
	for n := holder.get("values"); n.is(yaml.MappingNode); n = n.under {
		own, _ := yamlfile.Value(n.yaml) // Decoding has reported any fault.
		values, _ := own.(map[string]any)
		layers = append(layers, inlineValues{n.place.File, values})
	}
	slices.Reverse(layers)
	return layers
}

// A Form says how a source of values is written. Records store the words.
type Form string

// The forms.
const (
	Blank     Form = "blank"
	Clear     Form = "clear"
	Encrypted Form = "encrypted"
)

// Forms returns the form of each of the entry's values files.
func (e *Entry) Forms() map[string]Form {
	forms := map[string]Form{}
	for _, layer := range e.layers {
		switch {
		case layer.encrypted != nil:
			forms[layer.file] = Encrypted
		case layer.blank:
			forms[layer.file] = Blank
		case layer.file != "":
			forms[layer.file] = Clear
		}
	}
	return forms
}

// IsBlank reports whether a file is YAML with no document.
func IsBlank(data []byte) bool {
	roots, err := yamlfile.ParseValues("", data)
	return err == nil && len(roots) == 0
}

func (r *Repository) readValuesFile(file string) (layer valuesLayer, err error) {
	data, err := yamlfile.Read(r.files, file)
	if err != nil {
		return layer, err
	}
	layer.file = file
	if layer.encrypted, err = sops.Parse(file, data); layer.encrypted != nil {
		return layer, nil
	} else if err == nil {
		layer.values, err = ParseValues(file, data)
		layer.blank = IsBlank(data)
	}
	if err == nil && strings.Contains(fmt.Sprint(layer.values), sops.ValueMark) {
		err = &yamlfile.Error{File: file, Message: "it has encrypted values, and no sops metadata to open them; " +
			"restore it from git, and edit it only with sops"}
	}
	return layer, err
}

// ParseValues reads a file as helm -f does: its documents merge in order, and the last value of a repeated key wins.
func ParseValues(file string, data []byte) (api.Values, error) {
	roots, err := yamlfile.ParseValues(file, data)
	merged := map[string]any{}
	for _, root := range roots {
		value, err := yamlfile.Value(root)
		if err != nil {
			return nil, yamlfile.InFile(file, err)
		}
		values, isMap := value.(map[string]any)
		if !isMap {
			return nil, &yamlfile.Error{File: file, Line: root.Line, Message: "the values are not a map; " +
				"write them as NAME: VALUE pairs, with a space after each colon"}
		}
		mergeAsHelm(merged, values)
	}
	return merged, err
}

// mergeAsHelm merges a layer into merged, but keeps a null, so that the null can later remove a default.
func mergeAsHelm(merged, layer map[string]any) {
	for key, value := range layer {
		under, underIsMap := merged[key].(map[string]any)
		if over, overIsMap := asMap(value); underIsMap && overIsMap {
			mergeAsHelm(under, over)
		} else {
			merged[key] = clone(value)
		}
	}
}
