package render

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
)

// withMemory lowers the limit, which follows this process's own, so that it is reached soon.
func withMemory(t *testing.T, limit int64) {
	usual := debug.SetMemoryLimit(2 * limit)
	t.Cleanup(func() { debug.SetMemoryLimit(usual) })
}

func TestWhatGrowsWithoutEndIsRefusedWithItsFile(t *testing.T) {
	withMemory(t, 160<<20)
	const self, memory, nested = `{{ $d := dict }}{{ $_ := set $d "d" $d }}`, "limit of 160 MiB of memory", "limit of nested calls"
	plain := func(text string) files { return files{"a.yaml": configMap("a", "k: v"), "t.yaml.tmpl": text} }
	var copies []string
	for i := range 40 {
		copies = append(copies, fmt.Sprintf(`{"op": "copy", "from": "/data", "path": "/data/k%d"}`, i))
	}
	for name, c := range map[string]struct {
		files
		place, cause string
	}{
		"until":        {plain(`{{ until 1000000000 }}`), "t.yaml.tmpl", memory},
		"doubling":     {plain(`{{ $s := "a" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}`), "t.yaml.tmpl", memory},
		"printf":       {plain(`{{ printf (repeat 10000 "%1000000[1]d") 1 }}`), "t.yaml.tmpl", memory},
		"eq":           {plain(self + `{{ $x := eq $d $d }}`), "t.yaml.tmpl", nested},
		"recursion":    {plain(`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`), "t.yaml.tmpl", nested},
		"in a chart":   {printing(self + `{{ $x := toToml $d }}`).with(files{"templates/b.yaml": ""}), "templates/a.yaml", "limit of"},
		"tpl":          {printing(`{{ tpl .Values.again . }}`).with(files{"values.yaml": "again: '{{ tpl .Values.again . }}'"}), "templates/a.yaml", "limit of"},
		"include":      {printing(`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`), "templates/a.yaml", nested},
		"kustomized":   {plain(self + `{{ $d }}`).with(files{"kustomization.yaml": "resources: [a.yaml, t.yaml]"}), "t.yaml.tmpl", nested},
		"in an action": {files{"a.yaml": configMap("a", "k: v"), "release.yaml": "actions: [{name: a, approval: '" + self + "{{ $d }}'}]"}, "action a", nested},
		"a patch": {
			files{"a.yaml": configMap("a", "k: v")}.with(entry("patches: [{target: {kind: ConfigMap}, patch: '[" + strings.Join(copies, ", ") + "]'}]")),
			"a.yaml:1", memory,
		},
	} {
		t.Run(name, func(t *testing.T) { c.refused(t, c.place, c.cause) })
	}
	equal(t, ids(plain("").render(t).Objects()), "ConfigMap shop/a")
}

func TestAnEndlessRenderingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	in := files{"a.yaml.tmpl": `{{ range 100000000000 }}{{ end }}`, "b.yaml.tmpl": `{{ range 100000000000 }}{{ end }}`}.input(t)
	_, err := Render(OnSlow(ctx, cancel), in)
	wantError(t, err, "context canceled")
	if errors.Is(err, ErrLimit) {
		t.Error("a rendering that was ended counts as over a limit")
	}
}
