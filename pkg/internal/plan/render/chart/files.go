// Package chart renders a Helm chart with Helm's own engine.
package chart

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/ignore"

	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

const metadataFile = "Chart.yaml"

// Is says whether name is a chart's folder or archive.
func Is(t *tree.Tree, name string) bool {
	return isArchive(t, name) || t.Has(path.Join(name, metadataFile))
}

func isArchive(t *tree.Tree, name string) bool {
	lower := strings.ToLower(name)
	info, err := t.Stat(name)
	return err == nil && !info.IsDir() && (strings.HasSuffix(lower, ".tgz") || strings.HasSuffix(lower, ".tar.gz"))
}

// Files lists a chart's files, except the files that .helmignore or skip excludes.
func Files(t *tree.Tree, dir string, skip func(name string) bool) ([]string, error) {
	if isArchive(t, dir) {
		return []string{dir}, nil
	}
	rules, err := ignoreRules(t, path.Join(dir, ignore.HelmIgnore))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()
	return t.List(dir, func(name string, info fs.FileInfo) bool {
		return skip(name) || path.Base(name) == ".git" || rules.Ignore(strings.TrimPrefix(name, dir+"/"), info)
	})
}

func ignoreRules(t *tree.Tree, file string) (*ignore.Rules, error) {
	if !t.Has(file) {
		return ignore.Empty(), nil
	}
	data, err := t.Read(file)
	if err != nil {
		return nil, err
	}
	if data, err = yamlfile.Text(data); err != nil {
		return nil, yamlfile.InFile(file, err)
	}
	rules, err := ignore.Parse(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w; correct the pattern", file, err)
	}
	return rules, nil
}

// Text returns the text in a file, for a search. For an archive, that is the text of all its files.
func Text(data []byte) []byte {
	if unpacked, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(io.LimitReader(unpacked, maxBytes)) // Rendering reports a damaged archive.
	}
	return append(slices.Clip(data), '\n')
}
