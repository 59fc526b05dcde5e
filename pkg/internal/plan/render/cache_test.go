package render

import (
	"fmt"
	"strings"
	"testing"
)

func TestAShelfChangesNoRendering(t *testing.T) {
	// The data is long enough to be remembered, and the template changes what fromYaml gave it.
	data := "big: 12345678901234567890\nsmall: 1.50\nyes: no\ntext: |\n" + strings.Repeat("  some <text> & more\n", 100)
	chart := files{
		"Chart.yaml": chartFile("app"), "files/data": data, "crds/a.yaml": crd("Thing", "Cluster"),
		"charts/sub/Chart.yaml": chartFile("sub"), "charts/sub/templates/b.yaml": configMap("b", "k: v"),
		"templates/a.yaml": `{{ $d := .Files.Get "files/data" | fromYaml }}{{ $_ := set $d .Values.key "set" }}` + "\n" +
			configMap("a", `k: {{ toYaml $d | quote }}`),
	}
	var cache Cache
	for _, entry := range []string{
		"values: {key: a}", "values: {key: b}", "values: {key: a, unread: 1}", "values: {key: a}", "values: {key: a}, namespace: other",
		`values: {key: a}, patches: [{target: {name: a}, patch: '[{"op": "add", "path": "/data/more", "value": "x"}]'}]`,
	} {
		in := chart.with(files{clusterFile: fmt.Sprintf("products: {shop: {version: 1.0.0, %s}}", entry)}).input(t)
		alone := mustRender(t, in)
		in.Cache = &cache
		equal(t, digest(mustRender(t, in)), digest(alone))
	}
}

func TestAChartIsRepeatableUnlessItUsesChanceOrTheClock(t *testing.T) {
	for text, want := range map[string]bool{
		`{{ "a" | sha256sum }}`: true, `{{ if false }}{{ uuidv4 }}{{ end }}`: true, `{{ tpl "{{ randInt 1 9 }}" . }}`: false,
		`{{ now.Year }}`: false, `{{ date "2006" "" }}`: false, `{{ shuffle "abc" }}`: false,
	} {
		if got := printing(text).render(t).Components[0].Memo.Observed.Repeatable; got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}
