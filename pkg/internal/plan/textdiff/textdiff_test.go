package textdiff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

func read(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	if text == "" {
		return nil
	}
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), u); err != nil {
		t.Fatal(err)
	}
	return u
}

const (
	configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	aSecret   = "apiVersion: v1\nkind: Secret\nmetadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter0}}\n"
	crd       = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\nspec: {versions: [{name: v1, schema: {openAPIV3Schema: %s}}]}"
)

func TestDiffs(t *testing.T) {
	var secrets secret.Set
	secrets.AddValues([]any{"hunter1", "hunter2", "hunter\nthree", "7654321"})
	for name, c := range map[string]struct{ before, after, want string }{
		"neither":      {},
		"key order":    {configMap + "data: {a: x, b: z}", configMap + "data: {b: z, a: x}", ""},
		"added":        {"", configMap, "--- /dev/null\n+++ ConfigMap a\n@@ -0,0 +1,4 @@\n+apiVersion: v1\n"},
		"removed":      {configMap, "", "@@ -1,4 +0,0 @@\n-apiVersion: v1\n"},
		"by line":      {configMap + `data: {f: "a\nb\nc\n"}`, configMap + `data: {f: "a\nB\nc\n"}`, "@@ data.f\n data:\n   f: |\n     a\n-    b\n+    B\n     c\n"},
		"escape":       {configMap, configMap + `data: {f: "\e[2J"}`, `"\e[2J"`},
		"secret":       {aSecret + "data: {a: hunter5, b: hunter6}", aSecret + "data: {a: hunter5, b: hunter7}", "   a: (hidden)\n-  b: (hidden)\n+  b: (hidden) (changed)\n"},
		"same secret":  {aSecret + "data: {a: hunter5}", aSecret + "data: {a: hunter5}", ""},
		"new secret":   {"", aSecret + "stringData: {a: hunter5}", "+  a: (hidden)"},
		"bad secret":   {aSecret + "data: hunter5", aSecret + "data: {a: hunter6}", "+data: (hidden) (changed)"},
		"secret's use": {configMap + "data: {url: 'u:hunter1@db'}", configMap + "data: {url: 'u:hunter2@db'}", "+  url: u:[redacted]@db (changed)"},
		"its lines":    {configMap, configMap + `data: {f: "a\nhunter\nthree\n"}`, "+    [redacted]"},
		"its number":   {configMap, configMap + "pins: [7654321]", `+- "[redacted]"`},
		"descriptions": {fmt.Sprintf(crd, "{description: hunter8}"), fmt.Sprintf(crd, "{description: hunter9}"), "descriptions change"},
		"a field":      {fmt.Sprintf(crd, "{}"), fmt.Sprintf(crd, "{properties: {description: {type: string, description: hunter9}}}"), "+          description:\n+            type: string\n"},
	} {
		t.Run(name, func(t *testing.T) {
			before := read(t, c.before)
			got := Hiding(before, read(t, c.after), secrets.Hide)
			if !strings.Contains(got, c.want) || (c.want == "" && got != "") || strings.Contains(got, "hunter") {
				t.Errorf("want %q and no secret in:\n%s", c.want, got)
			}
			if Hiding(before, read(t, c.before), strings.Clone) != "" {
				t.Error("its input was changed")
			}
		})
	}
}

func TestManyChangesStaySmall(t *testing.T) {
	before := configMap + "data:\n"
	after := configMap + "data:\n"
	for i := range 5000 {
		before += fmt.Sprintf("  k%04d: a\n", i)
		after += fmt.Sprintf("  k%04d: %c\n", i, "baaaaaaaaa"[i%10])
	}
	if got := strings.Count(Hiding(read(t, before), read(t, after), strings.Clone), "\n-"); got != 500 {
		t.Errorf("%d lines are removed, want 500", got)
	}
}

func TestHunksLeadFromOneToTheOther(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringMatching(` {0,3}[a-h]:\n`), 0, 60)
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(lines.Draw(t, "before"), "")
		after := strings.Join(lines.Draw(t, "after"), "")
		if got, err := udiff.Apply(before, edits(parse(before), parse(after))); err != nil || got != after {
			t.Fatalf("the edits give %q, %v", got, err)
		}
		was := strings.SplitAfter(before, "\n")
		is := strings.SplitAfter(after, "\n")
		var i, j, n int
		for line := range strings.Lines(unified(parse(before), parse(after))) {
			if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,", &i, &n, &j); err == nil {
				continue
			}
			if (line[0] != '+' && was[i-1] != line[1:]) || (line[0] != '-' && is[j-1] != line[1:]) {
				t.Fatalf("%q is not at -%d +%d", line, i, j)
			}
			if line[0] != '+' {
				i++
			}
			if line[0] != '-' {
				j++
			}
		}
	})
}
