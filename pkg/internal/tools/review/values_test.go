package review_test

import (
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

func TestUnusedValues(t *testing.T) {
	const values = "values: {old: {size: 2, same: 1}, kept: {a: 1, b: 2}, never: 1}"
	first := chart("1.0.0", configMap("a", "{{ .Values.old.size }} {{ .Values.kept.a }} {{ .Values.kept.b }}{{ if .Values.quiet }}q{{ end }}"))
	for name, c := range map[string]struct {
		next   files
		values string
		words  []string
	}{
		"all still read":  {chart("2.0.0", configMap("a", "{{ toJson .Values.old | len }}{{ toJson .Values.kept | len }}")), values, []string{"!unused"}},
		"a key within":    {chart("2.0.0", configMap("a", "{{ .Values.old.size }} {{ .Values.kept.a }}")), values, []string{"unused-values: 2.0.0 no longer reads 1 value of the entry: kept.b\n"}},
		"a top-level key": {chart("2.0.0", configMap("a", "{{ len .Values.kept }}")), values, []string{"entry: old.size, and waits for approval (2.0.0/values)", "!never"}},
		"of no effect":    {chart("2.0.0", configMap("a", "x")), "values: {old: {}, kept: {}, quiet: false}", []string{"entry: quiet\n", "!2.0.0/values"}},
		"plain manifests": {files{"2.0.0/a.yaml": configMap("a", "x")}, values, []string{"3 values of the entry: kept.a, kept.b, old.size, and waits"}},
		"only in notes": {
			chart("2.0.0", configMap("a", "{{ len .Values.kept }}")).with(files{"2.0.0/templates/NOTES.txt": "{{ if .Values.old.size }}gone{{ end }}"}),
			values, []string{"entry: old.size"},
		},
		"read by an action and by CEL": {
			files{"2.0.0/a.yaml": configMap("a", "x"), "2.0.0/release.yaml": "actions: [{name: a, approval: '{{ .Values.old.size }}'}, {name: b, verify: {expect: 'values.kept.size() > 0'}}]"},
			values, []string{"!unused"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			base := first.with(c.next).with(files{cluster: shop("version: 1.0.0, " + c.values)})
			says(t, compare(t, base, base.with(files{cluster: shop("version: 2.0.0, " + c.values)})), c.words...)
		})
	}
}

func TestOnlyWhatDependsOnAnUnknownValueIsUnknown(t *testing.T) {
	encrypted, _ := edited(t, "db: {password: hunter-one, port: 5432}", `["db"]["password"]`)
	failing := func(condition string) files {
		return chart("2.0.0", configMap("a", "{{ .Values.db.password }}")+"{{ if "+condition+` }}{{ fail "no" }}{{ end }}`)
	}
	checked := func(schema string) files {
		return chart("2.0.0", configMap("a", "x")).with(files{"2.0.0/values.schema.json": schema})
	}
	for name, c := range map[string]struct {
		next                  files
		withFile, withCluster bool
	}{
		"a failure on a clear value":  {failing(".Values.redirect"), true, true},
		"a failure on a secret value": {failing(`ne (toString .Values.db.password) "hunter-one"`), false, false},
		"a failure on an unset value": {failing("not .Values.other"), true, false},
		"a missing file":              {files{"2.0.0/release.yaml": "components: [{name: a, path: gone.yaml}]"}, true, true},
		"a forbidden key":             {checked(`{"additionalProperties": false, "properties": {"db": {}}}`), true, true},
		"a clear value's type":        {checked(`{"properties": {"redirect": {"type": "string"}}}`), true, true},
		"a secret value's type":       {checked(`{"properties": {"db": {"properties": {"port": {"type": "string"}}}}}`), true, false},
		"a secret value's form":       {checked(`{"properties": {"db": {"properties": {"password": {"pattern": "^hunter"}}}}}`), false, false},
		"a required key":              {checked(`{"required": ["other"]}`), true, false},
	} {
		for source, refused := range map[string]bool{"valuesFiles: [../v.yaml]": c.withFile, "valuesFrom: [{secret: s}]": c.withCluster} {
			entry := ", values: {redirect: true, db: {}}, " + source
			base := chart("1.0.0", configMap("a", "x")).with(c.next).with(files{"v.yaml": encrypted, cluster: shop("version: 1.0.0" + entry)})
			if r := compare(t, base, base.with(files{cluster: shop("version: 2.0.0" + entry)})); r.Refused != refused {
				t.Errorf("%s, with %s: want refused to be %t:\n%s", name, source, refused, output.Text(r))
			}
		}
	}
}

func TestAChecksumOfARandomSecretRestarts(t *testing.T) {
	const lookup = `{{ $_ := lookup "v1" "Secret" "shop" "s" }}`
	for name, c := range map[string]struct {
		before, change string
		words          []string
	}{
		"a new password":                   {lookup, "password", []string{"restart: Deployment shop/web"}},
		"another change, with lookup":      {lookup, "other", []string{"!restart:"}},
		"another change, without a lookup": {"", "other", []string{"restart: Deployment shop/web"}},
		"no change of the output":          {"", "unread", []string{"!restart:"}},
	} {
		t.Run(name, func(t *testing.T) {
			base := chart("1.0.0", configMap("a", "{{ .Values.other }}")).with(files{
				"1.0.0/templates/s.yaml": c.before + manifest("v1", "Secret", "s", "stringData: {p: '{{ .Values.password }}', c: {{ randAlpha 9 }} }"),
				"1.0.0/templates/web.yaml": manifest("apps/v1", "Deployment", "web",
					`spec: {template: {metadata: {annotations: {sum: '{{ include (print $.Template.BasePath "/s.yaml") . | sha256sum }}'}}}}`),
				cluster: shop("version: 1.0.0"),
			})
			says(t, compare(t, base, base.with(files{cluster: shop("version: 1.0.0, values: {" + c.change + ": new}")})), c.words...)
		})
	}
}

func TestAChartThatMustFindItsSecretIsReviewed(t *testing.T) {
	const password = `{{ $p := dig "data" "p" "" (lookup "v1" "Secret" "shop" "s") }}{{ if and .Release.IsUpgrade (not $p) }}{{ fail "give it" }}{{ end }}`
	base := chart("1.0.0", configMap("a", "{{ .Values.v }}")).with(files{
		"1.0.0/templates/s.yaml": password + manifest("v1", "Secret", "s", "data: {p: {{ $p | default (randAlpha 9 | b64enc) }} }"),
		cluster:                  shop("version: 1.0.0"),
	})
	says(t, compare(t, base, base.with(files{cluster: shop("version: 1.0.0, values: {v: new}")})), "0 hazards", "0 added, 1 changed", "!Secret")
}
