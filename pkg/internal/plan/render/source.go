package render

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// format is how a component's path is rendered.
type format int

const (
	manifests format = iota
	kustomization
	helmChart
)

// source is what a component is made from.
type source struct {
	spec   api.Component
	path   string
	format format
	// files is empty for a kustomization, whose files only a build can tell.
	files  []string
	values map[string]any
	// valuesSee has the names in the scope that the templates among the component's own values could read.
	valuesSee []string
	// nulls is what a chart gets beside the values, to remove its own defaults.
	nulls map[string]any
	// reads is what its templates can read, once that is known.
	reads *reads.Result
	// findsInstalled is set if, without a cluster, lookup is to find the Secrets of the installed release.
	findsInstalled bool
	// redraft is set once the reused form of the component has turned out not to fit among the other components.
	redraft bool
}

var (
	manifestName = regexp.MustCompile(`(?i)\.(yaml|yml|json|tmpl)$`)
	releaseName  = regexp.MustCompile(`(?i)^release\.ya?ml$`)
)

func (r *renderer) findSource(spec api.Component) (*source, error) {
	place := r.release.Place("components." + spec.Name).String()
	s := &source{spec: spec, path: r.release.Path(spec.Path)}
	valuesErr := r.giveValues(s, place)
	var err error
	if r.tree.Has(s.path) {
		s.format, s.files, err = listSource(r.tree, s.path, r.isOwn)
	} else {
		err = fmt.Errorf("%s: %s is not there; commit it, or correct the path of the component %s", place, s.path, spec.Name)
	}
	if err == nil && spec.ReleaseName != "" && s.format != helmChart {
		err = fmt.Errorf("%s: the component %s has a releaseName, and is not a chart; remove it", place, spec.Name)
	}
	return s, errors.Join(valuesErr, err)
}

// listSource returns the format of a component's path, and its files unless it is a kustomization. The function isOwn
// picks the files that belong to the release, and to no component.
func listSource(t *tree.Tree, dir string, isOwn func(string) bool) (format, []string, error) {
	info, err := t.Stat(dir)
	switch {
	case err != nil:
		return manifests, nil, err
	case chart.Is(t, dir):
		files, err := chart.Files(t, dir, isOwn)
		return helmChart, files, err
	case !info.IsDir():
		return manifests, []string{dir}, nil
	case kustomize.File(t, dir) != "":
		return kustomization, nil, nil
	}
	files, err := t.List(dir, func(name string, info fs.FileInfo) bool { return isNoManifest(name, info) || isOwn(name) })
	return manifests, files, err
}

// ComponentFiles returns the files that rendering may read for a component's path, on any cluster. The files of actions
// belong to no component.
func ComponentFiles(t *tree.Tree, dir, releaseDir string, actionFiles []string) []string {
	isOwn := func(name string) bool { return slices.Contains(actionFiles, name) || isReleaseFile(name, releaseDir) }
	format, files, _ := listSource(t, dir, isOwn) // What cannot be listed cannot be rendered, and so never runs.
	if format == kustomization {
		return slices.DeleteFunc(kustomize.Reach(t, dir), func(name string) bool { return isReleaseFile(name, releaseDir) })
	}
	return files
}

// isOwn says whether a file is the release's release.yaml or an action's Job.
func (r *renderer) isOwn(name string) bool {
	return r.jobFiles[name] || isReleaseFile(name, r.Release.Dir)
}

func isReleaseFile(name, releaseDir string) bool {
	return path.Dir(name) == releaseDir && releaseName.MatchString(path.Base(name))
}

func isNoManifest(name string, info fs.FileInfo) bool {
	base := path.Base(name)
	// A link comes here only when it cannot be followed. With no extension, it may have been a folder.
	mayBeFolder := info.IsDir() || (info.Mode()&fs.ModeSymlink != 0 && path.Ext(base) == "")
	if strings.HasPrefix(base, ".") {
		return true
	}
	if mayBeFolder {
		return false
	}
	return !manifestName.MatchString(base) || base == schema.File
}

func (r *renderer) giveValues(s *source, place string) error {
	inherited := r.out.Scope.Values
	f := &filler{scope: r.out.Scope.with(inherited)}
	own, err := f.fields(r.ctx, place, s.spec.Values)
	s.valuesSee = f.sees
	s.values = own
	if s.inherits() {
		s.values = catalog.MergeValues(inherited, own)
		s.nulls = removedDefaults(catalog.MergeAsHelm(append(slices.Clip(r.layers), own)...), s.values)
	}
	return err
}

func (s *source) inherits() bool { return s.spec.Inherit == nil || *s.spec.Inherit }
