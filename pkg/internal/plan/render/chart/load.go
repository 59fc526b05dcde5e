package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

const (
	maxBytes  = 100 << 20
	maxFiles  = 20_000
	maxNested = 10
)

var (
	packedSubchart = regexp.MustCompile(`^(charts/[^/]+/)*charts/[^/_.][^/]*\.tgz$`)
	settingsFile   = regexp.MustCompile(`^(charts/[^/]+/)*(Chart|values|requirements)\.yaml$`)
	templateFile   = regexp.MustCompile(`^(charts/[^/]+/)*templates/`)
)

// unpacker gathers a chart's files. It opens the archives of subcharts itself, because Helm would give each archive a
// size limit of its own.
type unpacker struct {
	place string
	files []*archive.BufferedFile
	bytes int
}

func load(in Input) (*helm.Chart, error) {
	files, err := rememberFiles(in.Content,
		func() ([]*archive.BufferedFile, error) { return readFiles(in.Tree, in.Path, in.Files) })
	if err != nil {
		return nil, err
	}
	c, err := loader.LoadFiles(files)
	if err != nil {
		return nil, fmt.Errorf("%s: this is not a valid chart: %w; "+
			"correct it until helm lint passes, or fetch it again with hopwise add", in.Path, err)
	}
	sortSubcharts(c)
	return c, nil
}

func readFiles(t tree.Reader, dir string, names []string) ([]*archive.BufferedFile, error) {
	u := unpacker{place: dir}
	for _, name := range names {
		data, err := t.Read(name)
		if err != nil {
			return nil, err
		}
		if name == dir {
			err = u.unpack("", data)
		} else {
			err = u.add(strings.TrimPrefix(name, dir+"/"), bytes.TrimPrefix(data, []byte("\uFEFF")))
		}
		if err != nil {
			return nil, err
		}
	}
	return u.files, nil
}

func (u *unpacker) unpack(dir string, data []byte) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s: the chart's archive cannot be read within the limit of %d MiB: %w; "+
			"fetch or package it again", path.Join(u.place, dir), maxBytes>>20, err)
	}
	for _, f := range files {
		if err := u.add(path.Join(dir, f.Name), f.Data); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) add(name string, data []byte) error {
	u.bytes += len(data)
	if u.bytes > maxBytes || len(u.files) >= maxFiles {
		return fmt.Errorf("%s: the chart exceeds the limit of %d MiB or %d files; "+
			"leave some out with .helmignore", u.place, maxBytes>>20, maxFiles)
	}
	if strings.Count(name, "charts/") > maxNested {
		return fmt.Errorf("%s: subcharts are nested deeper than the limit of %d; flatten them", u.place, maxNested)
	}
	if packedSubchart.MatchString(name) {
		return u.unpack(name+".d", data)
	}
	isSettings := settingsFile.MatchString(name)
	if isSettings {
		if _, err := yamlfile.ParseLastWins(path.Join(u.place, name), data); err != nil {
			return err
		}
	}
	if isSettings || templateFile.MatchString(name) {
		// Helm takes a template in any encoding, so a template that is not text stays as it is.
		if text, err := yamlfile.Text(data); err == nil {
			data = text
		}
	}
	u.files = append(u.files, &archive.BufferedFile{Name: name, Data: data})
	return nil
}

// sortSubcharts sorts the subcharts, which Helm loads in a random order.
func sortSubcharts(c *helm.Chart) {
	slices.SortFunc(c.Dependencies(), func(a, b *helm.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	for _, sub := range c.Dependencies() {
		sortSubcharts(sub)
	}
}

// checkDependencies refuses a chart or subchart whose dependencies are not in its charts/. Helm would leave out their
// objects, and a prune would delete them. Once the values have turned some off, those are not missed.
func checkDependencies(c *helm.Chart, dir string) error {
	var errs []error
	for _, wanted := range c.Metadata.Dependencies {
		isWanted := func(sub *helm.Chart) bool { return sub.Name() == wanted.Name }
		if !slices.ContainsFunc(c.Dependencies(), isWanted) {
			errs = append(errs, fmt.Errorf("%s: the dependency %s is not in charts/, and rendering fetches nothing; "+
				"run helm dependency build there, and commit charts/", path.Join(dir, metadataFile), wanted.Name))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	for _, sub := range c.Dependencies() {
		errs = append(errs, checkDependencies(sub, path.Join(dir, "charts", sub.Name())))
	}
	return errors.Join(errs...)
}

// family returns a chart and all its subcharts.
func family(c *helm.Chart) []*helm.Chart {
	all := []*helm.Chart{c}
	for _, sub := range c.Dependencies() {
		all = append(all, family(sub)...)
	}
	return all
}
