package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

var (
	// url is what kustomize would fetch as a file, and gitRemote what it would clone as a base.
	url       = regexp.MustCompile(`(?i)^(https?:|[a-z][a-z0-9+.-]*://)`)
	gitRemote = regexp.MustCompile(`(?i)^(git::|github\.com[/:]|[a-z][a-z0-9-]*@)`)
)

// guard checks what one kustomization names, and notes each file's role.
type guard struct {
	*files
	file string
	errs []error
}

func (f *files) checkKustomization(file string, data []byte) error {
	var k types.Kustomization
	if err := k.Unmarshal(data); err != nil {
		return fmt.Errorf("%s: %s; correct the field", file, brief(err))
	}
	k.FixKustomization()
	g := &guard{files: f, file: file}
	if len(k.HelmCharts) > 0 || len(k.HelmChartInflationGenerator) > 0 {
		g.refuse("helmCharts would run helm and fetch the chart; make the chart a component, with hopwise add")
	}
	f.ownSchema = f.ownSchema || len(k.OpenAPI) > 0
	for _, name := range slices.Concat(k.Resources, k.Components) {
		g.base(name, resources)
	}
	g.paths(settings, slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})...)
	g.patches(&k)
	for _, generator := range k.ConfigMapGenerator {
		g.generator(generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		g.generator(generator.KvPairSources)
	}
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		g.plugins(entry)
	}
	return errors.Join(g.errs...)
}

func (g *guard) refuse(format string, args ...any) {
	g.errs = append(g.errs, fmt.Errorf("%s: %s", g.file, fmt.Sprintf(format, args...)))
}

func (g *guard) patches(k *types.Kustomization) {
	oldJSON := k.PatchesJson6902        //nolint:staticcheck // Kustomize still follows its deprecated fields.
	oldMerge := k.PatchesStrategicMerge //nolint:staticcheck // As above.
	for _, patch := range slices.Concat(k.Patches, oldJSON) {
		g.paths(settings, patch.Path)
	}
	for _, patch := range oldMerge {
		g.pathOrInline(string(patch))
	}
	for _, replacement := range k.Replacements {
		g.paths(settings, replacement.Path)
	}
}

func (g *guard) pathOrInline(entry string) {
	if url.MatchString(entry) || !strings.ContainsAny(entry, "\n{") {
		g.paths(settings, entry)
	}
}

func (g *guard) generator(sources types.KvPairSources) {
	g.paths(envFile, append(sources.EnvSources, sources.EnvSource)...)
	for _, source := range sources.FileSources {
		if _, name, hasKey := strings.Cut(source, "="); hasKey {
			source = name
		}
		g.paths(rawFile, source)
	}
}

func (g *guard) paths(r role, names ...string) {
	for _, name := range names {
		if name != "" {
			g.local(name, r)
		}
	}
}

// base does what local does, for an entry that may also be a folder, and so may be a git remote.
func (g *guard) base(name string, r role) (string, bool) {
	if gitRemote.MatchString(name) {
		g.refuseRemote(name)
		return "", false
	}
	return g.local(name, r)
}

// local returns name's path in the repository, if it is there.
func (g *guard) local(name string, r role) (string, bool) {
	if url.MatchString(name) {
		g.refuseRemote(name)
		return "", false
	}
	joined := path.Join(path.Dir(g.file), name)
	if path.IsAbs(name) || !fs.ValidPath(joined) {
		g.refuse("%s leaves the repository; copy it in, and name it by a relative path", name)
		return "", false
	}
	file, err := g.find(joined)
	if err == nil {
		_, err = g.tree.IsFolder(file)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		g.refuse("%s is not there; commit it, or correct the path", name)
	case err != nil:
		g.errs = append(g.errs, err)
	}
	g.roles[joined] = max(g.roles[joined], r)
	return joined, err == nil
}

var credentials = regexp.MustCompile(`(//)[^/]*@|\?.*`)

func (g *guard) refuseRemote(name string) {
	name = credentials.ReplaceAllString(name, "$1")
	g.refuse("%s is remote, and rendering reads only the repository; copy it in, with hopwise add or kustomize localize", name)
}

// IsRemote reports whether kustomize would fetch an entry of resources.
func IsRemote(entry string) bool { return url.MatchString(entry) || gitRemote.MatchString(entry) }
