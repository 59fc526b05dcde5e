package upstream

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// maxNesting ends a chain of charts that depend on each other.
const maxNesting = 8

type dependency struct{ Name, Version, Repository string }

func (d *Draft) dependenciesIn(file string) []dependency {
	var list struct{ Dependencies []dependency }
	_ = yaml.Unmarshal(d.files[file], &list) // Rendering says what is wrong with it.
	return list.Dependencies
}

// addDependencies puts the charts that a chart lacks into its charts folder, as helm dependency build does. The chart was
// taken from dir. A dependency with no exact version and no lock is left out, and rendering names it.
func (d *Draft) addDependencies(ctx context.Context, source *tree.Tree, dir string, p part) error {
	locked := d.dependenciesIn("Chart.lock")
	for _, wanted := range d.dependenciesIn(chartFile) {
		if d.hasSubchart(wanted.Name) || unsafeInName.MatchString(wanted.Name) || strings.Trim(wanted.Name, ".") == "" {
			continue
		}
		if at := slices.IndexFunc(locked, func(l dependency) bool { return l.Name == wanted.Name }); at >= 0 {
			wanted = locked[at]
		}
		subchart, err := wanted.fetch(ctx, source, dir, p)
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n") // Its remedy names the flags of the whole source.
			return fmt.Errorf("the chart depends on %s: %s\n  give the top folder as the source, and the chart's with --path; "+
				"or run helm dependency build on a copy, and give that", wanted.Name, cause)
		} else if subchart == nil {
			continue
		}
		subchart.move(".", path.Join("charts", wanted.Name))
		subchart.note("The chart depends on %s, which is now in charts/.", wanted.Name)
		if err := d.merge(subchart); err != nil {
			return err
		}
	}
	return nil
}

// hasSubchart reports whether the charts folder has a chart of that name, unpacked or as an archive.
func (d *Draft) hasSubchart(name string) bool {
	for file, content := range d.files {
		if isChart, _ := path.Match("charts/*/"+chartFile, file); isChart && nameOfChart(content) == name {
			return true
		}
		rest, isNamed := strings.CutPrefix(strings.TrimSuffix(file, ".tgz"), "charts/"+name)
		if isNamed && isArchiveName(file) && (rest == "" || shortVersion.MatchString(strings.TrimPrefix(rest, "-"))) {
			return true
		}
	}
	return false
}

// fetch returns nil if the dependency does not say where it is, or which version.
func (w dependency) fetch(ctx context.Context, source *tree.Tree, dir string, p part) (*Draft, error) {
	if p.depth >= maxNesting {
		return nil, fmt.Errorf("its dependencies nest more than %d deep", maxNesting)
	}
	p.depth++
	_, notExact := version.ParseWritten(w.Version)
	request := Request{Product: w.Name, Version: w.Version, Source: w.Repository, depth: p.depth}
	switch scheme, rest, _ := strings.Cut(w.Repository, "://"); {
	case scheme == "file":
		neighbour := path.Join(dir, rest)
		if path.IsAbs(rest) || !fs.ValidPath(neighbour) || !source.Has(path.Join(neighbour, chartFile)) {
			return nil, fmt.Errorf("the source has no chart at %q", rest)
		}
		subchart := newDraft()
		if err := subchart.takeFolder(ctx, source, neighbour); err != nil {
			return nil, err
		}
		return subchart, subchart.addDependencies(ctx, source, neighbour, p)
	case notExact != nil:
	case scheme == "oci":
		request.Source = strings.TrimSuffix(w.Repository, "/") + "/" + w.Name
		return download(ctx, request)
	case scheme == "http", scheme == "https":
		request.Chart = w.Name
		return download(ctx, request)
	}
	return nil, nil
}
