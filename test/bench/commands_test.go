package bench

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// BenchmarkCommands times those that need no cluster, each from the start of its process.
func BenchmarkCommands(b *testing.B) {
	w := &h.World{T: b, Dir: b.TempDir()}
	upstream := prometheus(b)
	upstream.write(w)
	kustomized(upstream, "0.14.0").write(w)
	manyReleases(2000).write(w)
	w.Want("kube-prometheus: {version: 0.14.0}")
	each(b, func(b *testing.B) {
		for _, c := range []struct {
			job, tool, command string
		}{
			{Render, Hopwise, "hopwise render kube-prometheus"},
			{Render, Kustomize, "kustomize build releases/kustomized"},
			{Plan, Hopwise, "hopwise plan many --from 1.0.0 --to 1.99.19"},
			{Version, Hopwise, "hopwise version"},
		} {
			timed(b, w.Dir, nil, strings.Fields(c.command)) // So that the program and its files are in the page cache.
			s := timed(b, w.Dir, nil, strings.Fields(c.command))
			s.Job = c.job
			s.Tool = c.tool
			record(b, s)
		}
	})
}

// kustomized is a release's files with a kustomization that lists them.
func kustomized(p product, version string) product {
	k := product{name: "kustomized", files: map[string]string{"kustomization.yaml": "resources:\n"}}
	for _, path := range slices.Sorted(maps.Keys(p.files)) {
		if file, ok := strings.CutPrefix(path, version+string(filepath.Separator)); ok && filepath.Ext(file) == ".yaml" {
			k.files[file] = p.files[path]
			k.files["kustomization.yaml"] += "- " + file + "\n"
		}
	}
	return k
}

// manyReleases has 20 patches of each minor, and no minor may be skipped.
func manyReleases(count int) product {
	p := product{name: "many", files: map[string]string{"product.yaml": "everyMinor: true\n"}}
	for i := range count {
		version := fmt.Sprintf("1.%d.%d", i/20, i%20)
		p.files[version+"/release.yaml"] = fmt.Sprintf("upgradeFrom: \">=1.%d\"\nnotes: Release %d.\n", max(i/20-3, 0), i)
		p.files[version+"/app.yaml"] = appAt("many", i)
	}
	return p
}
