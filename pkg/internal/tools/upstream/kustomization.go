package upstream

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

const nestDir = "upstream"

// nestKustomization is for a kustomization that cannot be the release's folder,
// since it reads ../base or a release.yaml. What it reads goes under upstream/,
// laid out as in the source, with a kustomization on top that points there.
func (d *Draft) nestKustomization(ctx context.Context, source *tree.Tree, dir string) (nested bool, err error) {
	file := kustomize.File(source, dir)
	if file == "" {
		return false, nil
	}
	reads, err := render.KustomizationReads(ctx, source, dir)
	if err != nil {
		if slices.ContainsFunc(reads, func(name string) bool { return strings.HasSuffix(name, template.Suffix) && source.Has(name) }) {
			return false, nil // it needs values, so it was written for Hopwise
		}
		return false, fmt.Errorf("%w\n"+
			"  if it reads folders above its own, give the top folder as the source, and its own with --path", err)
	}
	reads = slices.DeleteFunc(reads, func(name string) bool {
		info, err := source.Stat(name)
		return err != nil || info.IsDir()
	})
	needsNesting := func(name string) bool { return !within(name, dir) || isReleaseFile(strings.TrimPrefix(name, dir+"/")) }
	if !slices.ContainsFunc(reads, needsNesting) {
		return false, nil
	}
	if err := d.copy(source, reads, func(name string) string { return path.Join(nestDir, name) }); err != nil {
		return false, err
	}
	d.note("The kustomization and the files that it reads are in %s/, and kustomization.yaml points there.", nestDir)
	return true, d.add("kustomization.yaml", fmt.Appendf(nil, "resources:\n  - %q\n", path.Join(nestDir, dir)))
}
