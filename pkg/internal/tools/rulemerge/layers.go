package rulemerge

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// layer is one field of defaults, or of an item of defaultsFor. Where two layers hold the same version, the later one
// hides the earlier. So the user's and the makers' may conflict though they are written in different places.
type layer struct {
	// versions is empty for defaults.
	versions string
	value    any
	// file is set for a release's own file, which hides every other layer.
	file string
}

func layersOf(product map[string]any, key string) (layers []layer) {
	for _, item := range append([]any{product["defaults"]}, listOf(product["defaultsFor"])...) {
		if fields, _ := item.(map[string]any); !isAbsent(fieldOf(fields, key)) {
			layers = append(layers, layer{versions: label(fields), value: fields[key]})
		}
	}
	return layers
}

// onlyIn returns the layers that a side has, and none of the others.
func onlyIn(side map[string]any, key string, others ...map[string]any) []layer {
	layers := layersOf(side, key)
	for _, other := range others {
		known := layersOf(other, key)
		layers = slices.DeleteFunc(layers, func(l layer) bool {
			return slices.ContainsFunc(known, func(k layer) bool { return equal(k, l) })
		})
	}
	return layers
}

func (l layer) overlaps(other layer) bool {
	first, _ := version.ParseRange(l.versions) // The zero range holds every version.
	second, _ := version.ParseRange(other.versions)
	return first.Overlaps(second)
}

func (l layer) place(key string) place {
	if l.file != "" {
		return place{key}
	}
	if l.versions == "" {
		return place{"defaults", key}
	}
	return place{"defaultsFor", "[" + l.versions + "]", key}
}

// reconcileLayers deals with the makers' new layers that would hide one of the user's, or be hidden by it.
func (m *merger) reconcileLayers(base, mine, theirs, merged map[string]any) {
	keepRequiredProducts(mine, theirs, merged)
	for _, key := range []string{"upgradeFrom", "downgradeTo", "components", "withdrawn"} {
		added := onlyIn(theirs, key, base, mine)
		if len(added) == 0 {
			continue
		}
		for _, own := range slices.Concat(onlyIn(mine, key, base, theirs), m.ownReleaseLayers(key)) {
			for _, their := range added {
				isTaken := slices.ContainsFunc(layersOf(merged, key), func(l layer) bool { return equal(l, their) })
				bothWithdraw := key == "withdrawn" && own.value != nil && own.value != ""
				if isTaken && own.overlaps(their) && !equal(own.value, their.value) && !bothWithdraw {
					m.Conflicts = append(m.Conflicts, Conflict{
						Place:  terminal.Line(cmp.Or(own.file, m.file) + ": " + own.place(key).String()),
						Theirs: fmt.Sprintf("%s, at %s", describe(absent{}, their.value), their.place(key)),
						Risky:  true,
					})
				}
			}
		}
	}
}

// ownReleaseLayers returns a field of each release.yaml in which the user has written it.
func (m *merger) ownReleaseLayers(key string) (layers []layer) {
	files, _ := fs.Glob(m.folder.repository, m.folder.dir+"/*/[rR]elease.y*ml") // The pattern is well formed.
	fieldIn := func(file string) any {
		text, _ := readIfThere(m.folder.repository, file) // The catalog reports a file that cannot be read.
		read, _ := readRules(file, text, nil)
		return fieldOf(read.fields, key)
	}
	for _, file := range files {
		name := strings.TrimPrefix(file, m.folder.dir+"/")
		value := fieldIn(file)
		if rulesFile.MatchString(file) && !isAbsent(value) && !equal(value, fieldIn(m.folder.copyOf(name))) {
			layers = append(layers, layer{path.Dir(name), value, file})
		}
	}
	return layers
}

// keepRequiredProducts copies the products that the user requires for every version into each requires of defaultsFor
// that is new, as that replaces the default whole.
func keepRequiredProducts(mine, theirs, merged map[string]any) {
	requiredBy := func(layer any) map[string]any {
		fields, _ := layer.(map[string]any)
		requires, _ := fields["requires"].(map[string]any)
		return requires
	}
	products := requiredBy(mine["defaults"])["products"]
	if products == nil || equal(products, requiredBy(theirs["defaults"])["products"]) {
		return
	}
	items := slices.Clone(listOf(merged["defaultsFor"]))
	for i, item := range items {
		requires := maps.Clone(requiredBy(item))
		isOld := slices.ContainsFunc(listOf(mine["defaultsFor"]), func(own any) bool { return isSameItem(own, item) })
		if fields, _ := item.(map[string]any); requires != nil && requires["products"] == nil && !isOld {
			requires["products"] = products
			fields = maps.Clone(fields)
			fields["requires"] = requires
			items[i] = fields
			merged["defaultsFor"] = items
		}
	}
}
