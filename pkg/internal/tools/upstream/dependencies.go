package upstream

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// maxNesting ends a chain of charts that depend on each other.
const maxNesting = 8

type dependency struct{ Name, Version, Repository string }

func (w dependency) isExact() bool {
	_, err := version.ParseWritten(w.Version)
	return err == nil
}

// takes reports whether a version is in the range that the chart asks for.
func (w dependency) takes(found dependency) bool {
	versions, _ := version.ParseRange(w.Version) // With none, any version will do.
	v, _ := version.ParseWritten(withThreeNumbers(found.Version))
	return versions.Contains(v)
}

func (d *Draft) dependenciesIn(file string) []dependency {
	var list struct{ Dependencies []dependency }
	_ = yaml.Unmarshal(d.files[file], &list) // Rendering says what is wrong with it.
	return list.Dependencies
}

// addDependencies puts the charts that a chart lacks into its charts folder, as helm dependency build does. The chart was
// taken from dir. A dependency with no exact version and no lock is left out, and rendering names it.
func (d *Draft) addDependencies(ctx context.Context, source *tree.Tree, dir string, p part) error {
	locked := d.dependenciesIn("Chart.lock")
	lacking := slices.DeleteFunc(d.dependenciesIn(chartFile), func(wanted dependency) bool {
		return d.hasSubchart(wanted.Name) || unsafeInName.MatchString(wanted.Name) || strings.Trim(wanted.Name, ".") == ""
	})
	for i, wanted := range lacking {
		at := slices.IndexFunc(locked, func(l dependency) bool { return l.Name == wanted.Name && wanted.takes(l) })
		if at >= 0 && !wanted.isExact() {
			lacking[i].Version = locked[at].Version
		}
	}
	for i, wanted := range lacking {
		if slices.Contains(lacking[:i], wanted) { // It has two aliases.
			continue
		}
		subchart, err := wanted.fetch(ctx, source, dir, p)
		if err != nil {
			return fmt.Errorf("the chart depends on %s: %s\n  give the top folder as the source, and the chart's with --path; "+
				"or run helm dependency build on a copy, and give that", wanted.Name, terminal.Cause(err))
		} else if subchart == nil {
			continue
		}
		folder := path.Join("charts", wanted.Name)
		if d.has(folder) {
			folder += "-" + unsafeInName.ReplaceAllString(wanted.Version, "-")
		}
		subchart.move(".", folder)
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
		var found dependency
		_ = yaml.Unmarshal(subchart.files[chartFile], &found) // Rendering says what is wrong with it.
		if !w.takes(found) {
			return nil, fmt.Errorf("it asks for the version %s, and the chart at %q is %s", w.Version, rest, found.Version)
		}
		return subchart, subchart.addDependencies(ctx, source, neighbour, p)
	case !w.isExact():
		return nil, nil
	case scheme == "oci":
		request.Source = strings.TrimSuffix(w.Repository, "/") + "/" + w.Name
		return download(ctx, request)
	case scheme == "http", scheme == "https":
		request.Chart = w.Name
		return download(ctx, request)
	}
	return nil, nil
}
