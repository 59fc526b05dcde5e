package importer

import (
	"bytes"
	"context"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// isPublished reports whether the chart is as a chart repository, a registry or a commit has it. Helm's record and a folder
// may also have whatever its user has put there.
func (i *Imported) isPublished() bool { return i.Origin != fromRecord && i.draft.Origin.Ref != "" }

// alwaysKept matches the files that rendering does not read, and that a copy of a chart still needs.
var alwaysKept = regexp.MustCompile(`(^|/)(\.origin\.yaml|\.helmignore|Chart\.lock|(LICENSE|NOTICE|COPYING)(\.txt|\.md)?)$`)

// dropUnreadFiles leaves out the chart's files that rendering does not read. Helm records every file of a chart's folder,
// such as the values of other environments.
func (im *importer) dropUnreadFiles(ctx context.Context, i *Imported, t *tracer) error {
	if i.draft == nil {
		return nil
	}
	found, err := render.ChartReads(ctx, im.files, i.Dir, catalog.MergeAsHelm(i.values, i.referenced))
	if err != nil {
		return err
	}
	named := slices.DeleteFunc(slices.Clone(found.Files), func(pattern string) bool {
		return slices.Contains(found.Computed, pattern) && !i.isPublished()
	})
	var unread, doubtful []string
	for _, name := range slices.Sorted(maps.Keys(i.draft.SourceFiles())) {
		if chart.IsRead(name, named) || alwaysKept.MatchString(name) || slices.Contains(i.draft.Carried, name) {
			continue
		}
		unread = append(unread, name)
		if chart.IsRead(name, found.Files) {
			doubtful = append(doubtful, path.Join(i.Dir, name))
		}
	}
	needed := t.needed(im.files, doubtful)
	unread = slices.DeleteFunc(unread, func(name string) bool { return slices.Contains(needed, path.Join(i.Dir, name)) })
	for _, name := range unread {
		if err := i.draft.Replace(name, nil); err != nil {
			return err
		}
		delete(im.files.Top, path.Join(i.Dir, name))
	}
	mayBeChosen := func(name string) bool { return chart.IsRead(name, found.Files) }
	if never := slices.DeleteFunc(slices.Clone(unread), mayBeChosen); len(never) > 0 {
		i.note("not carried over: these files of the chart, which rendering does not read: %s", terminal.Some(never, 20))
	}
	if choices := slices.DeleteFunc(unread, func(name string) bool { return !mayBeChosen(name) }); len(choices) > 0 {
		i.note("not carried over: these files of the chart, which rendering does not read with these values, and which may hold "+
			"passwords; before you give a value that selects one, copy it to %s: %s", i.Dir, terminal.Some(choices, 20))
	}
	return nil
}

// readChart gathers the text of the chart's own files. It leaves out the defaults that may be passwords of this release, and
// adds to the values those that fill a Secret, so that they are treated as any other value.
func (im *importer) readChart(i *Imported, t *tracer) error {
	var text bytes.Buffer
	files := tree.New(im.files)
	names, err := chart.Files(files, i.Dir, func(name string) bool { return name == path.Join(i.Dir, "values.yaml") })
	if err != nil {
		return err
	}
	for _, name := range names {
		data, _ := files.Read(name) // Rendering has read it.
		if path.Base(name) != ".origin.yaml" {
			text.Write(chart.Text(data))
		}
	}
	data, _ := files.Read(path.Join(i.Dir, "values.yaml")) // A chart needs none.
	if i.draft == nil || i.isPublished() {
		i.chartText = text.String() + string(data)
		return nil
	}
	others := text.String()
	defaults, _ := catalog.ParseValues("values.yaml", data)
	given := catalog.MergeAsHelm(i.values, i.referenced)
	var inSecrets []string
	for _, l := range leavesOf(defaults) {
		isSet := l.unit().in(given) != nil
		fillsSecret := slices.Contains(t.output.inSecrets, l.text())
		mayBePassword := !isSet && len(l.text()) >= shortestPassword && !secret.Mentions(others, l.text())
		switch {
		case isSet && (fillsSecret || i.mayRepeatValues()):
			continue
		case mayBePassword && fillsSecret:
			i.values = catalog.MergeAsHelm(l.unit().only(defaults), i.values)
			continue
		case mayBePassword && secret.Mentions(strings.Join(t.output.inSecrets, "\n"), l.text()):
			inSecrets = append(inSecrets, l.String())
		}
		text.WriteString(l.text() + "\n")
	}
	if len(inSecrets) > 0 {
		i.note("the chart's own values.yaml is copied, and these defaults reach a Secret; "+
			"before you commit, check that they are no real passwords: %s", terminal.Some(inSecrets, 20))
	}
	i.chartText = text.String() + strings.Join(secret.Keys(map[string]any(defaults)), "\n")
	t.values = i.values
	return nil
}

// shortestPassword is the length below which a default is taken for a word, such as a user's name.
const shortestPassword = 6

// mayRepeatValues reports whether the chart's defaults may be the values of an earlier revision. An upgrade with
// --reuse-values records those as the chart's own.
func (i *Imported) mayRepeatValues() bool { return i.Origin == fromRecord && i.record.Version > 1 }

// takeBlankedDefaults adds to the values the defaults that the running chart has, and that an earlier import has emptied in
// the catalog's release.
func (im *importer) takeBlankedDefaults(i *Imported) {
	running := i.running()
	if running == nil || i.draft != nil {
		return
	}
	data, _ := yamlfile.Read(im.files, path.Join(i.Dir, "values.yaml")) // A chart needs none.
	inCatalog, _ := catalog.ParseValues("values.yaml", data)
	defaults := asValues(running.Chart.Values)
	for _, l := range leavesOf(defaults) {
		unit := l.unit()
		isBlanked := unit.in(inCatalog) != nil && reflect.DeepEqual(unit.in(inCatalog), emptyLike(unit.in(defaults)))
		if isBlanked && unit.in(i.referenced) == nil {
			i.values = catalog.MergeAsHelm(unit.only(defaults), i.values)
		}
	}
}

// blankDefaults empties the chart's defaults that may be this release's passwords, now or earlier.
func (im *importer) blankDefaults(i *Imported) error {
	if i.draft == nil {
		return nil
	}
	defaults, err := catalog.ParseValues("values.yaml", i.draft.SourceFiles()["values.yaml"])
	if err != nil {
		return nil //nolint:nilerr // The chart was rendered, so it has no such file at its top.
	}
	secrets := merged(i.fromSecrets, i.secretValues)
	var blanked []string
	for _, l := range leavesOf(secrets) {
		unit := l.unit()
		value := unit.in(defaults)
		repeated := reflect.DeepEqual(value, unit.in(secrets)) && !i.isPublished()
		if len(leavesOf(api.Values{"default": value})) > 0 && (i.mayRepeatValues() || repeated) {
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
