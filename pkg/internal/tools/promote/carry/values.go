package carry

import (
	"fmt"
	"path"
	"reflect"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// carryValues moves the values files first. It then writes inline whatever the files do not give.
func (c *carrier) carryValues() error {
	if !c.differs("values") {
		return nil
	}
	if !c.Keep.Has("valuesFiles") {
		if err := c.carryValuesFiles(); err != nil {
			return err
		}
	}
	edited, err := c.reread()
	if err != nil {
		return err
	}

	// An inline value wins over an encrypted one, so a file's stand-in for a secret must not become inline.
	own := written[map[string]any](c, "values")
	encrypted := content.Keep(c.Later.Content().Encrypted)
	laterInTheClear, _ := encrypted.Split("values", c.Later.Content().Values())
	_, ownOverEncrypted := encrypted.Split("values", own)
	wanted := catalog.MergeAsHelm(c.outside(c.Early.Content().Values()), c.kept(laterInTheClear), ownOverEncrypted)
	inline := inlineFor(wanted, own, edited.Content().ValuesBelow(c.File.Name))
	return c.setField("values", inline, len(inline) == 0)
}

func (c *carrier) outside(values api.Values) api.Values {
	outside, _ := c.Keep.Split("values", values)
	return outside
}

func (c *carrier) kept(values api.Values) api.Values {
	_, kept := c.Keep.Split("values", values)
	return kept
}

// inlineFor returns the wanted values that are inline already, or that the layers below do not give.
func inlineFor(wanted, own, below map[string]any) map[string]any {
	inline := map[string]any{}
	for key, value := range wanted {
		ownValue, isOwn := own[key]
		belowValue, isBelow := below[key]
		fields, _ := value.(map[string]any)
		if belowFields, isMap := belowValue.(map[string]any); isMap && len(fields) > 0 {
			ownFields, _ := ownValue.(map[string]any)
			if inner := inlineFor(fields, ownFields, belowFields); len(inner) > 0 {
				inline[key] = inner
			}
		} else if isOwn || !isBelow || !reflect.DeepEqual(belowValue, value) {
			inline[key] = value
		}
	}
	return inline
}

// carryValuesFiles gives the later entry a file for each of the early entry's. Its encrypted files stay, and so do those
// that hold only what is kept.
func (c *carrier) carryValuesFiles() error {
	var listed, spare []catalog.ValuesLayer
	if c.Later.Entry != nil {
		listed = slices.DeleteFunc(c.Later.Entry.ValuesLayers(), func(l catalog.ValuesLayer) bool {
			return l.File == "" || l.ListedIn != c.File.Name
		})
	}
	holdsNothingToMove := func(l catalog.ValuesLayer) bool { return len(c.outside(l.Values)) == 0 }
	spare = slices.DeleteFunc(slices.Clone(listed), holdsNothingToMove)
	sources := slices.DeleteFunc(c.Early.Entry.ValuesLayers(), func(l catalog.ValuesLayer) bool {
		return l.File == "" || slices.Contains(c.inherited, l.ListedIn) || holdsNothingToMove(l)
	})
	before := filesOf(spare)

	take := func(fits func(catalog.ValuesLayer) bool) (taken catalog.ValuesLayer) {
		if at := slices.IndexFunc(spare, fits); at >= 0 {
			taken = spare[at]
			spare = slices.Delete(spare, at, at+1)
		}
		return taken
	}
	names := make([]string, len(sources))
	for i, source := range sources {
		names[i] = take(func(l catalog.ValuesLayer) bool {
			return reflect.DeepEqual(c.outside(l.Values), c.outside(source.Values))
		}).File
	}
	for i, source := range sources {
		if names[i] != "" {
			continue
		}
		file, err := c.valuesFileFor(source, take(c.isOnlyOurs), slices.Concat(names, filesOf(listed)))
		if err != nil {
			return err
		}
		names[i] = file.Name
		c.files[file.Name] = file.Text
	}
	if slices.Equal(names, before) {
		return nil
	}
	names = append(names, filesOf(slices.DeleteFunc(listed, func(l catalog.ValuesLayer) bool { return !holdsNothingToMove(l) }))...)
	for i, name := range names {
		names[i] = c.relative(name)
	}
	return c.setField("valuesFiles", names, len(names) == 0)
}

func filesOf(layers []catalog.ValuesLayer) (names []string) {
	for _, layer := range layers {
		names = append(names, layer.File)
	}
	return names
}

// isOnlyOurs reports whether nothing but the later entry reads a values file.
func (c *carrier) isOnlyOurs(layer catalog.ValuesLayer) bool {
	for folder := path.Dir(layer.File); folder != "."; folder = path.Dir(folder) {
		if folder == "releases" || c.TimesNamed()[folder] > 0 {
			return false
		}
	}
	return c.TimesNamed()[layer.File] == 1
}

// valuesFileFor returns the later entry's own file with the values of a source, or else a copy of the source under a name
// that is not taken. Own is zero if the entry has no file to spare.
func (c *carrier) valuesFileFor(source, own catalog.ValuesLayer, taken []string) (*edit.File, error) {
	if own.File != "" {
		file, err := edit.Read(c.Later.Index.Files(), own.File)
		if err != nil {
			return nil, err
		}
		return file, file.Set(nil, catalog.MergeAsHelm(c.outside(source.Values), c.kept(own.Values)))
	}
	file, err := edit.Read(c.Early.Index.Files(), source.File)
	if err == nil && len(c.kept(source.Values)) > 0 {
		err = file.Set(nil, c.outside(source.Values))
	}
	if err != nil {
		return nil, err
	}
	file.Name = path.Join(c.folder, path.Base(source.File))
	for n := 2; slices.Contains(taken, file.Name); n++ {
		file.Name = path.Join(c.folder, fmt.Sprintf("%d-%s", n, path.Base(source.File)))
	}
	return file, nil
}

func (c *carrier) carryValuesFor() error {
	if !c.differs("valuesFor") {
		return nil
	}
	moved, _ := c.Keep.SplitValuesFor(c.Early.Content().ValuesFor())
	_, kept := c.Keep.SplitValuesFor(c.Later.Content().ValuesFor())
	return c.setField("valuesFor", append(moved, kept...), len(moved)+len(kept) == 0)
}
