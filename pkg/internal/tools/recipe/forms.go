package recipe

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/releases"
)

// chartsDir has a file for each chart that the recipe's product.yaml does not fit as it is. The file is laid over
// product.yaml: maps merge, null removes a key, the items of defaultsFor are appended, and any other list is replaced.
const chartsDir = "charts"

// Charts returns the names of the charts that a recipe fits.
func Charts(name string) []string { return slices.Clone(chartsByRecipe()[name]) }

// chartsByRecipe is worked out once, as it reads every recipe, and is asked for each product of a catalog.
var chartsByRecipe = sync.OnceValue(func() map[string][]string {
	charts := map[string][]string{}
	for _, name := range Names() {
		charts[name] = readCharts(name)
	}
	return charts
})

func readCharts(name string) (charts []string) {
	if sources := fetchedBy(upstreamOf(productFile(name))); len(sources) == 1 && sources[0].Into == "" {
		if s := sources[0]; s.Chart != "" || strings.HasPrefix(s.URL, "oci://") {
			charts = append(charts, cmp.Or(s.Chart, path.Base(s.URL)))
		}
	}
	entries, _ := releases.Files.ReadDir(path.Join(name, chartsDir)) // Most have none.
	for _, entry := range entries {
		charts = append(charts, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return charts
}

func upstreamOf(product []byte) (upstream api.Upstream) {
	_ = yaml.Unmarshal(product, &struct{ Upstream *api.Upstream }{&upstream}) // A test reads every form.
	return upstream
}

// fetchedBy returns the sources that give files.
func fetchedBy(u api.Upstream) []api.UpstreamSource {
	return slices.DeleteFunc(slices.Clone(u.Sources), func(s api.UpstreamSource) bool { return s.ListOnly })
}

// formOf returns the product.yaml that a source names.
func formOf(source rulemerge.Source) ([]byte, error) {
	file := &edit.File{Name: "the recipe " + source.Recipe, Text: productFile(source.Recipe)}
	overlay, err := releases.Files.ReadFile(path.Join(source.Recipe, chartsDir, source.Chart+".yaml"))
	if err == nil {
		err = layOver(file, overlay)
	} else if source.Chart == "" || slices.Contains(Charts(source.Recipe), source.Chart) {
		err = nil
	} else {
		err = fmt.Errorf("the recipe %s does not fit the chart %q\n  it fits %q", source.Recipe, source.Chart, Charts(source.Recipe))
	}
	if err == nil && source.NoValues {
		err = removeValues(file)
	}
	return file.Text, err
}

// layOver adds the overlay's header to the file's, and its defaultsFor as they are written. Both files end with those.
func layOver(file *edit.File, overlay []byte) error {
	const list = "\ndefaultsFor:\n"
	fields, items, _ := bytes.Cut(overlay, []byte(list))
	changes, _ := (&edit.File{Text: fields}).Get(nil)
	if err := setFields(file, nil, changes); err != nil {
		return err
	}
	if len(items) > 0 && !bytes.Contains(file.Text, []byte(list)) {
		file.Text = append(file.Text, list...)
	}
	header := headerOf(file.Text)
	file.Text = slices.Concat(header, []byte("#\n"), headerOf(overlay), file.Text[len(header):], items)
	return nil
}

func headerOf(text []byte) (header []byte) {
	for line := range bytes.Lines(text) {
		if line[0] != '#' {
			break
		}
		header = append(header, line...)
	}
	return header
}

func setFields(file *edit.File, at edit.Path, value any) (err error) {
	fields, isMap := value.(map[string]any)
	switch {
	case value == nil:
		return file.Remove(at)
	case !isMap:
		return file.Set(at, value)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		err = errors.Join(err, setFields(file, append(slices.Clip(at), key), fields[key]))
	}
	return err
}

// removeValues takes out the default values, which are for a new install. A chart that is in use has its own already.
func removeValues(file *edit.File) error {
	err := file.Remove(edit.Path{"defaults", "values"})
	list, _ := file.Get(edit.Path{"defaultsFor"})
	items, _ := list.([]any)
	for i, item := range slices.Backward(items) {
		at := edit.Path{"defaultsFor", strconv.Itoa(i), "values"}
		if fields, _ := item.(map[string]any); len(fields) == 2 && fields["values"] != nil { // It has only versions besides.
			at = at[:2]
		}
		err = errors.Join(err, file.Remove(at))
	}
	return err
}
