package importer

import (
	"bytes"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// cleanChart leaves out files with passwords that were in the chart's folder, as Helm records every file there.
func (im *importer) cleanChart(i *Imported) error {
	if i.draft == nil {
		return nil
	}
	if err := im.blankDefaults(i); err != nil {
		return err
	}
	files := i.draft.SourceFiles()
	var own []byte
	for name, content := range files {
		if isChartsOwn(name) {
			own = append(own, content...)
		}
	}
	// A text that the chart itself contains, such as a default that the values repeat, is in the release in any case.
	passwords := slices.DeleteFunc(passwordsOf(merged(i.fromSecrets, i.secretValues)), func(text string) bool {
		return bytes.Contains(own, []byte(text))
	})
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if isChartsOwn(name) || slices.Contains(i.draft.Carried, name) || name == ".origin.yaml" {
			continue
		}
		unused := !strings.Contains(name, "/") && !bytes.Contains(own, []byte(name))
		mayHoldPassword := containsAny(string(files[name]), passwords) ||
			(unused && len(passwordPaths(name, files[name])) > 0)
		if !mayHoldPassword {
			continue
		}
		if err := i.draft.Replace(name, nil); err != nil {
			return err
		}
		delete(im.files.Top, path.Join(i.Dir, name))
		i.note("not carried over: the chart's file %s, which may hold a password", name)
	}
	if paths := passwordPaths("values.yaml", files["values.yaml"]); len(paths) > 0 {
		i.note("the chart's own values.yaml is copied as it is; "+
			"before you commit, check that these defaults are no real passwords: %s",
			strings.Join(paths, ", "))
	}
	return nil
}

// blankDefaults empties the chart's defaults that may be this release's passwords, now or earlier: an upgrade
// with --reuse-values records the values of the revision before it as the chart's own.
func (im *importer) blankDefaults(i *Imported) error {
	defaults, err := catalog.ParseValues("values.yaml", i.draft.SourceFiles()["values.yaml"])
	if err != nil {
		return nil //nolint:nilerr // The chart was rendered, so it has no such file at its top.
	}
	secrets := merged(i.fromSecrets, i.secretValues)
	upgraded := i.Origin == fromRecord && i.record.Version > 1
	var blanked []string
	for _, l := range leavesOf(secrets) {
		unit := l.unit()
		value := unit.in(defaults)
		repeated := reflect.DeepEqual(value, unit.in(secrets)) && (i.Origin == fromRecord || i.draft.Origin.Ref == "")
		if len(leavesOf(api.Values{"default": value})) > 0 && (upgraded || repeated) {
			unit.set(defaults, emptyLike(value))
			blanked = append(blanked, unit.String())
		}
	}
	if len(blanked) == 0 {
		return nil
	}
	content, err := edit.YAML(defaults)
	if err != nil {
		return err
	}
	i.note("these defaults of the chart's values.yaml are emptied, as they may be this release's own passwords: %s",
		strings.Join(slices.Compact(blanked), ", "))
	im.files.Put(path.Join(i.Dir, "values.yaml"), content)
	return i.draft.Replace("values.yaml", content)
}

func emptyLike(value any) any {
	switch value.(type) {
	case []any:
		return []any{}
	case string:
		return ""
	}
	return nil
}

func isChartsOwn(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"Chart.yaml", "values.yaml", "values.schema.json", "templates", "crds", "charts"}, top)
}

// passwordPaths returns the paths in a values file whose values look like a password. For any other file it returns at
// most the file's name.
func passwordPaths(name string, content []byte) (paths []string) {
	switch path.Ext(name) {
	case ".yaml", ".yml", ".json":
		values, _ := catalog.ParseValues(name, content) // A file that does not parse was not given to Helm.
		for _, l := range leavesOf(values) {
			if l.looksSecret() {
				paths = append(paths, l.String())
			}
		}
	case ".env", ".key", ".pem":
		if secretInText.Match(content) {
			paths = append(paths, name)
		}
	}
	return paths
}
