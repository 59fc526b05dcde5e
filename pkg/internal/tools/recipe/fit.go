package recipe

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
)

// chartMetadata is what a recipe needs of Chart.yaml.
type chartMetadata struct{ Name, AppVersion string }

// newestChart returns a product's newest release, and the chart that this is. The chart is zero if it is not one chart.
func newestChart(files fs.FS, product *catalog.Product) (newest *catalog.Release, chart chartMetadata) {
	if len(product.Releases) == 0 {
		return nil, chart
	}
	newest = product.Releases[len(product.Releases)-1]
	if text, err := fs.ReadFile(files, path.Join(newest.Dir, "Chart.yaml")); err == nil {
		_ = yaml.Unmarshal(text, &chart) // Rendering says what is wrong with it.
	}
	return newest, chart
}

// For returns the name of the recipe for a product, by its chart or by its name. It returns "" if there is none.
func For(files fs.FS, product *catalog.Product) string {
	newest, chart := newestChart(files, product)
	for _, name := range Names() {
		if name == product.Name {
			return name
		}
		if !slices.Contains(Charts(name), chart.Name) {
			continue
		}
		// A chart with a name such as base may be anybody's, so its version must be one that the recipe follows.
		form, _ := formOf(rulemerge.Source{Recipe: name, Chart: chart.Name}) // A test reads every form.
		if strings.Contains(chart.Name, name) || catalog.Range(upstreamOf(form).Versions).Contains(newest.Version) {
			return name
		}
	}
	return ""
}

// GoesByAppVersion reports whether the recipe for a chart numbers its releases by the chart's appVersion.
func GoesByAppVersion(chart string) bool {
	return slices.ContainsFunc(Names(), func(name string) bool {
		if !slices.Contains(Charts(name), chart) {
			return false
		}
		form, _ := formOf(rulemerge.Source{Recipe: name, Chart: chart}) // A test reads every form.
		return upstreamOf(form).Sources[0].AppVersion
	})
}

// fit returns the form of a recipe that a product has.
func fit(files fs.FS, product *catalog.Product, source rulemerge.Source) (rulemerge.Source, error) {
	newest, chart := newestChart(files, product)
	if chart.Name == "" || (source.Chart != "" && source.Chart != chart.Name) {
		return source, nil
	}
	if !slices.Contains(Charts(source.Recipe), chart.Name) {
		return source, fmt.Errorf("%s is the chart %q, and the recipe is for %q\n"+
			"  if it is that chart under another name, write the recipe into an empty folder, and copy the rules that you want",
			newest.Dir, chart.Name, Charts(source.Recipe))
	}
	source.Chart = chart.Name
	source.NoValues = len(newest.Spec.Values) == 0
	if app, err := version.ParseWritten(chart.AppVersion); err == nil && app != newest.Version && GoesByAppVersion(chart.Name) {
		return source, fmt.Errorf("%s is named for its chart's version, and the recipe's rules are for the appVersion, %s\n"+
			"  rename the folder to %[2]s, and write that in each entry's version and adopt, with no other change in that commit",
			newest.Dir, app)
	}
	return source, nil
}
