package review

import (
	"strings"
	"testing"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func TestAChangeThatSkipsTheSoakIsAHazard(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {v: '{{ .Version }}{{ .Values | toJson | b64enc }}'}}"
	const tagged = "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {v: 'a${tag}${zone}${size}'}}"
	const stable = "streams/stable.yaml"
	base := map[string]string{
		"releases/shop/product.yaml": "defaults: {components: [{name: all, path: ../common}]}", "releases/shop/common/a.yaml.tmpl": settings,
		"releases/shop/1.0.0/release.yaml": "{}", "releases/shop/2.0.0/release.yaml": "{}", "releases/shop/3.0.0/release.yaml": "{}",
		"releases/web/1.0.0/b.yaml": tagged, "releases/db/1.0.0/a.yaml.tmpl": settings, "releases/dns/1.0.0/a.yaml.tmpl": settings,
		"streams/both.yaml": "{vars: {tag: v1, zone: a, size: s, unused: x}, products: {web: {version: 1.0.0, substitute: true}}}",
		"shared.yaml":       "color: red",
		"streams/early.yaml": "extends: both.yaml\nvars: {zone: b}\n" +
			"products: {dns: {version: 1.0.0}, shop: {version: 2.0.0, valuesFiles: [../shared.yaml], values: {port: 2}}}",
		stable: "extends: both.yaml\npromotion: {from: early.yaml, keep: [values.replicas, vars.size]}\n" +
			"products: {shop: {version: 1.0.0, valuesFiles: [../shared.yaml], values: {port: 1, replicas: 3}}}",
		"clusters/test.yaml": "extends: ../streams/early.yaml",
		"clusters/prod.yaml": "{extends: ../streams/stable.yaml, products: {shop: {values: {host: a}}}}",
	}
	for _, c := range []struct{ file, old, text, want string }{
		{"shared.yaml", "red", "blue", "values.color"},
		{"releases/shop/common/a.yaml.tmpl", "v:", "w:", "the files of 1.0.0"},
		{stable, "1.0.0", "3.0.0", "version 3.0.0"},
		{stable, "port: 1", "port: 3", "values.port"},
		{"clusters/prod.yaml", "host: a", "host: b", "values.host"},
		{stable, "1.0.0, valuesFiles: [../shared.yaml], values: {port: 1", "2.0.0, valuesFiles: [../shared.yaml], values: {port: 2", ""},
		{"streams/both.yaml", "tag: v1", "tag: v2", "vars.tag"},
		{"streams/both.yaml", "zone: a", "zone: b", ""},
		{"streams/both.yaml", "size: s, unused: x", "size: m, unused: z", ""},
		{stable, "products: {", "products: {db: {version: 1.0.0}, ", "the new product db"},
		{stable, "products: {", "products: {dns: {version: 1.0.0}, ", ""},
		{stable, "replicas: 3", "replicas: 4", ""},
		{"streams/early.yaml", "port: 2", "port: 3", ""},
	} {
		before := fstest.MapFS{}
		after := fstest.MapFS{}
		for name, text := range base {
			before[name] = &fstest.MapFile{Data: []byte(text)}
			after[name] = before[name]
		}
		after[c.file] = &fstest.MapFile{Data: []byte(strings.Replace(base[c.file], c.old, c.text, 1))}
		reviewed, err := Compare(t.Context(), Request{Base: before, Head: after})
		if err != nil || len(reviewed.Groups) == 0 {
			t.Fatal(c, err)
		}
		got := ""
		for _, group := range reviewed.Groups {
			for _, h := range group.Hazards {
				if h.Kind == hazard.Unsoaked {
					_, named, _ := strings.Cut(h.Message, "streams/early.yaml: ")
					got, _, _ = strings.Cut(named, "\n")
				}
			}
		}
		if got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}
