package importer

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// running is what is known of the chart that runs.
type running struct {
	name, version string
	// content is nil if only the name and the version are known.
	content *helm.Chart
	// ownValues is set if content.Values is exactly the chart's values.yaml. Helm adds the values of any subcharts to
	// it.
	ownValues bool
	// given are the release's values, if Helm has recorded them.
	given map[string]any
}

func loadChart(files fs.FS, dir string) (*helm.Chart, error) {
	t := tree.New(files)
	names, err := chart.Files(t, dir, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	var all []*archive.BufferedFile
	for _, name := range names {
		data, err := t.Read(name)
		if err != nil {
			return nil, err
		}
		all = append(all, &archive.BufferedFile{Name: strings.TrimPrefix(name, dir+"/"), Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
	}
	return loader.LoadFiles(all)
}

// filesOf returns a chart's templates and other files, by their paths in it.
func filesOf(c *helm.Chart) map[string][]byte {
	files := map[string][]byte{}
	for _, f := range slices.Concat(c.Templates, c.Files) {
		if f != nil {
			files[f.Name] = f.Data
		}
	}
	return files
}

// differenceFrom says how the other chart differs, or returns "" if it has the same templates. A chart's version may be
// a placeholder, so it is not compared.
func (r running) differenceFrom(other *helm.Chart) string {
	if r.name != "" && r.name != other.Name() {
		return fmt.Sprintf("it is the chart %s, not %s", other.Name(), r.name)
	}
	if r.content == nil {
		return ""
	}
	ours := filesOf(r.content)
	theirs := filesOf(other)
	for _, name := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(ours)), maps.Keys(theirs)))) {
		givesObjects := strings.HasPrefix(name, "templates/") || strings.HasPrefix(name, "crds/")
		if givesObjects && !strings.Contains(name, "/.") && !bytes.Equal(withUnixLines(ours[name]), withUnixLines(theirs[name])) {
			return "its " + name + " differs"
		}
	}
	if len(r.content.Metadata.Dependencies) > 0 && len(other.Metadata.Dependencies) == 0 {
		return "it has no subcharts"
	}
	return ""
}

// hasOtherDefaults reports whether the other chart's default values differ. That does not prove that it is another
// chart, as Helm may record a release's values among the chart's defaults.
func (r running) hasOtherDefaults(other *helm.Chart) bool {
	return r.ownValues && !reflect.DeepEqual(merged(r.content.Values, r.given), merged(other.Values, r.given))
}

// withUnixLines undoes what a checkout on Windows does.
func withUnixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
