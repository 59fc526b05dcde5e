package render

import (
	"testing"

	"hopwise.dev/hopwise/pkg/api"
)

func TestTemplateScope(t *testing.T) {
	r := files{
		clusterFile:    "labels: {region: eu}\nproducts: {store: {product: shop, version: 1.0.0, values: {b: 1000000}}}",
		"release.yaml": "values: {a: one, b: two}",
		"a.yaml.tmpl":  configMap("a", `k: "{{ .Values.a }} {{ .Values.b }} {{ .Version }} {{ .Name }} {{ .Product }} {{ .Namespace }} {{ .Cluster.Name }} {{ .Cluster.Labels.region }}"`),
		"b.yaml":       configMap("b", `k: "{{ $labels.pod }}"`),
	}.render(t)
	equal(t, field(t, r.Objects(), "a", "data.k"), "one 1000000 1.0.0 store shop shop prod eu")
	equal(t, field(t, r.Objects(), "b", "data.k"), "{{ $labels.pod }}")
}

func TestValuesStayText(t *testing.T) {
	for _, text := range []string{"a\nkind: Secret", `say "hi"`, "it's", "{{ .Name }}", `C:\new`, "a: b # c", "*star", "x\n---\ny", "a, b", "\uE0000\uE001"} {
		f := files{"a.yaml.tmpl": configMap("a", `bare: {{ .Values.k }}
  double: "{{ .Values.k }}"
  single: '{{ .Values.k }}'
  quoted: {{ .Values.k | quote }}
  block: |-
    {{ .Values.k }}`), "release.yaml": `components: [{name: a, values: {k: "{{ .Values.given }}"}}]`}
		for _, f := range []files{f, f.with(files{"kustomization.yaml": "resources: [a.yaml]"})} {
			in := f.input(t)
			in.ValuesFrom = []Layer{{Secret: true, Values: api.Values{"given": text}}}
			equal(t, field(t, mustRender(t, in).Objects(), "a", "data"), map[string]any{"bare": text, "double": text, "single": text, "quoted": text, "block": text})
		}
	}
}

func TestComponentValues(t *testing.T) {
	r := files{
		"release.yaml": `
values: {count: 3, flag: false, tag: "1.10"}
components:
- {name: a, path: a.tmpl, values: {size: "{{ .Values.count }}Gi", own: "{{ .Values.flag }}", text: "{{ .Values.count | toString }}", tag: "{{ .Values.tag }}"}}
- {name: b, path: b.tmpl, inherit: false, values: {"{{ .Name }}": ["{{ .Values.count }}"]}}`,
		"a.tmpl": configMap("a", "k: {{ toJson .Values | quote }}"), "b.tmpl": configMap("b", "k: {{ toJson .Values | quote }}"),
	}.render(t)
	equal(t, field(t, r.Objects(), "a", "data.k"), `{"count":3,"flag":false,"own":false,"size":"3Gi","tag":"1.10","text":"3"}`)
	equal(t, field(t, r.Objects(), "b", "data.k"), `{"shop":[3]}`)
}

func TestTemplateFaults(t *testing.T) {
	files{
		"a.tmpl": configMap("a", "k: {{ .Values.nope }}"), "b.tmpl": "{{ if false }}\n{{ .From }}{{ end }}", "c.tmpl": `{{ env "HOME" }}`,
	}.refused(t, "a.tmpl:6: .Values.nope has no value", "b.tmpl:2: only actions see .From", "c.tmpl:1: env is not allowed")
	files{"release.yaml": `components: [{name: a, values: {k: "{{ .From }}"}}]`}.refused(t, "release.yaml:1: only actions see .From")
}

func TestErrorsHideSecretValues(t *testing.T) {
	for _, text := range []string{"{{ fail .Values.key }}", "{{ fail (b64enc .Values.key) }}", "{{ range .Values.key }}{{ end }}"} {
		in := files{"a.tmpl": text}.input(t)
		in.ValuesFrom = []Layer{{Secret: true, Values: api.Values{"key": "hunter2\n\"x\""}}}
		_, err := Render(t.Context(), in)
		wantError(t, err, "a.tmpl:1", "[redacted]")
	}
}
