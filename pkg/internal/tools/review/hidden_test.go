package review_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

func TestSecretsShowNowhere(t *testing.T) {
	const uses = "{{ .Values.password }}"
	base := files{
		"1.0.0/a.yaml.tmpl":  manifest("v1", "Secret", "s", "stringData: {p: '"+uses+"'}") + configMap("c", "db://u:"+uses+"@db") + deployment("a", uses),
		"1.0.0/release.yaml": "actions: [{name: ok, when: [change], approval: 'Is " + uses + " right?'}]",
		cluster:              shop("version: 1.0.0, values: {password: hunter-one}"),
	}
	r := compare(t, base, base.with(files{cluster: shop("version: 1.0.0, values: {password: hunter-two}")}))
	data, _ := json.Marshal(r)
	for _, text := range []string{string(data), output.Text(r), output.Markdown(r)} {
		if strings.Contains(text, "hunter") || strings.Contains(text, base64.StdEncoding.EncodeToString([]byte("hunter"))) || strings.Count(text, "(changed)") != 3 {
			t.Errorf("want three changes and no secret:\n%s", text)
		}
	}
}

func TestRandomValuesAreNoChanges(t *testing.T) {
	chart := func(version, setting string) files {
		return files{
			version + "/Chart.yaml": "{apiVersion: v2, name: shop, version: " + version + "}",
			version + "/templates/a.yaml": manifest("v1", "Secret", "steady", "stringData: {p: {{ randAscii 20 | toJson }}, k: {{ genPrivateKey \"ecdsa\" | quote }} }") +
				manifest("v1", "Secret", "mixed", `stringData: {f: "p={{ randAlpha 20 }}\nsetting=`+setting+`"}`) +
				configMap("id", "{{ uuidv4 }}") + configMap("n-{{ randAlpha 9 | lower }}", "x") + configMap("flags", "--id={{ uuidv4 }} --setting="+setting),
		}
	}
	base := chart("1.0.0", "off").with(chart("2.0.0", "on")).with(files{cluster: shop("version: 1.0.0")})
	if got := outline(compare(t, base, base)); got != "" {
		t.Errorf("with no change: %s", got)
	}
	r := compare(t, base, base.with(files{cluster: shop("version: 2.0.0")}))
	if text := output.Text(r); outline(r) != "a: shop 1.0.0>2.0.0, upgrade 2.0.0, ~mixed, ~flags" || !strings.Contains(text, "--id=(random) --setting=on") {
		t.Errorf("%s\n%s", outline(r), text)
	}
}

func TestValuesFromTheClockAreMasked(t *testing.T) {
	head := files{
		"1.0.0/Chart.yaml":       "{apiVersion: v2, name: shop, version: 1.0.0}",
		"1.0.0/templates/a.yaml": configMap("schedule", `{{ now | date "4 15" }} * * *`) + configMap("year", `since {{ now | date "2006" }}`),
		cluster:                  shop("version: 1.0.0"),
	}
	data, _ := json.Marshal(compare(t, files{}, head))
	if text := string(data); !strings.Contains(text, "(random) * * *") || !strings.Contains(text, "since (random)") {
		t.Error(text)
	}
}
