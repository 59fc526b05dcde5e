package edit

import (
	"reflect"
	"strings"
	"testing"
)

func TestAddEntryKeepsTheText(t *testing.T) {
	const entry = "  shop:\n    version: 1.0.0\n"
	for before, want := range map[string]string{
		"":                              "products:\n" + entry,
		"# Only a comment.":             "# Only a comment.\nproducts:\n" + entry,
		"labels: {a: b}\n...\n":         "labels: {a: b}\nproducts:\n" + entry + "...\n",
		"products:\nlabels: {}\n":       "products:\n" + entry + "labels: {}\n",
		"products: # None.\n":           "products: # None.\n" + entry,
		"products: ~\n":                 "products:\n" + entry,
		"\ufeffproducts: { } # None.\n": "\ufeffproducts: # None.\n" + entry,
		"products: {a: {}}\n":           `products: {"shop":{"version":"1.0.0"}, a: {}}` + "\n",
		`{"labels": {}}`:                `{"products":{"shop":{"version":"1.0.0"}}, "labels": {}}`,
		"products:\r\n    a: {}":        "products:\r\n    a: {}\r\n    shop:\r\n      version: 1.0.0\r\n",
		"---\nproducts:\n  # First.\n  a:\n    x: |\n      text\n# Off.\n  b: {}\n\n# Labels.\nlabels: {}\n": "---\nproducts:\n" +
			"  # First.\n  a:\n    x: |\n      text\n# Off.\n  b: {}\n" + entry + "\n# Labels.\nlabels: {}\n",
	} {
		f := &File{"c.yaml", []byte(before)}
		if err := f.AddEntry("shop", map[string]any{"version": "1.0.0"}); err != nil || string(f.Text) != want || !f.HasEntry("shop") {
			t.Errorf("%q became %q, want %q: %v", before, f.Text, want, err)
		}
	}
}

func TestAddEntryRefusesAMapThatAnAnchorShares(t *testing.T) {
	const before = "products: &all\n  a: {}\nlabels: *all\n"
	f := &File{"c.yaml", []byte(before)}
	if err := f.AddEntry("shop", map[string]any{}); err == nil || !strings.Contains(err.Error(), "anchor") || string(f.Text) != before {
		t.Errorf("it became %q: %v", f.Text, err)
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"", "yes", "0123", "1e3", "1_000", "~", "<<", "2026-01-01", "a: b", " a\n\tb\n", "\n\n", "a\r\nb", "\x7f\u0085", "#", "*a"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = string([]rune(text))
		want := map[string]any{"k" + text: []any{text, int64(12345678901), 0.5, nil, true}, "m": map[string]any{text: text}}
		data, err := YAML(want)
		got, readErr := parseContent("v.yaml", data)
		if err != nil || readErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q is written as\n%s\nand read as %#v: %v, %v", text, data, got, err, readErr)
		}
	})
}
