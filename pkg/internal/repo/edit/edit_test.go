package edit

import (
	"errors"
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

func TestANewEntryKeepsTheText(t *testing.T) {
	const entry = "  shop:\n    version: 1.0.0\n"
	for before, want := range map[string]string{
		"":                              "products:\n" + entry,
		"# Only a comment.":             "# Only a comment.\nproducts:\n" + entry,
		"labels: {a: b}\n...\n":         "labels: {a: b}\nproducts:\n" + entry + "...\n",
		"products:\nlabels: {}\n":       "products:\n" + entry + "labels: {}\n",
		"products: # None.\n":           "products: # None.\n" + entry,
		"products: ~\n":                 "products:\n" + entry,
		"\ufeffproducts: { } # None.\n": "\ufeffproducts: # None.\n" + entry,
		"products: {a: {}}\n":           "products: {a: {}, shop: {version: 1.0.0}}\n",
		`{"labels": {}}`:                `{"labels": {}, "products":{"shop":{"version":"1.0.0"}}}`,
		"products:\r\n    a: {}":        "products:\r\n    a: {}\r\n    shop:\r\n      version: 1.0.0",
		"---\nproducts:\n  # First.\n  a:\n    x: |\n      text\n# Off.\n  b: {}\n\n# Labels.\nlabels: {}\n": "---\nproducts:\n" +
			"  # First.\n  a:\n    x: |\n      text\n# Off.\n  b: {}\n" + entry + "\n# Labels.\nlabels: {}\n",
	} {
		f := &File{"c.yaml", []byte(before)}
		if err := f.SetAlone(EntryPath("shop"), map[string]any{"version": "1.0.0"}); err != nil || string(f.Text) != want || !f.HasEntry("shop") {
			t.Errorf("%q became %q, want %q: %v", before, f.Text, want, err)
		}
	}
}

func TestANewEntryIsRefusedInAMapThatAnAnchorShares(t *testing.T) {
	const before = "products: &all\n  a: {}\nlabels: *all\n"
	f := &File{"c.yaml", []byte(before)}
	if err := f.SetAlone(EntryPath("shop"), map[string]any{}); err == nil || !strings.Contains(err.Error(), "anchor") || string(f.Text) != before {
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

func TestSetChangesOnlyWhatDiffers(t *testing.T) {
	for _, c := range []struct{ before, value, want string }{
		{"a: &v 1 # Ours.\nb: *v\n", "2", "a: &v 2 # Ours.\nb: *v\n"},
		{"b: &v 1\na: *v # Ours.\n", "2", "b: &v 1\na: 2 # Ours.\n"},
		{"a:   'x'  # Ours.\n", "z", "a:   'z'  # Ours.\n"},
		{"a:\n  # One.\n  x: 1 # Two.\n  w: 2\n  z: 3\n", "{x: 5, z: 3, q: [1]}", "a:\n  # One.\n  x: 5 # Two.\n  z: 3\n  q:\n    - 1\n"},
		{"a: {x: 1, w: 'a,b}', z: [1, 2]} # Ours.", "{x: 1, z: [2], q: 'c, d'}", "a: {x: 1, z: [2], q: 'c, d'} # Ours."},
		{"a:\n- x # One.\n- w # Two.\n- z # Three.\n", "[x, z]", "a:\n- x # One.\n- z # Three.\n"},
		{"a:\n- k: 1\n  l: 2 # Two.\n", "[{l: 2}, {m: 3}]", "a:\n- l: 2 # Two.\n- m: 3\n"},
		{"a: |- # Ours.\n  one\n  # two\nb: 1\n", `"three\nfour\n"`, "a: | # Ours.\n  three\n  four\nb: 1\n"},
		{"a: &m # Ours.\n  x: 1\nb: *m\n", "{}", "a: &m {} # Ours.\nb: *m\n"},
		{"b: &m {x: 1}\na:\n  <<: *m\n", "{x: 2}", "b: &m {x: 1}\na:\n  <<: *m\n  x: 2\n"},
		{"b: &m {x: 1, z: 2}\na: *m\n", "{x: 1}", "b: &m {x: 1, z: 2}\na:\n  x: 1\n"},
		{"# x\u2028\na:\n  y: 1\n  b: []\n", "{y: 2, b: [], c: 1}", "# x\u2028\na:\n  y: 2\n  b: []\n  c: 1\n"},
		{"a: {\n x: 1, # One.\n z: 2\n}", "{x: 1}", "a: {\n x: 1, # One.\n \n}"},
		{"a:\n- x # One.\n# Two.\n- z\n", "[v, x, w, z]", "a:\n- v\n- x # One.\n- w\n# Two.\n- z\n"},
		{"a: {é: ü, x: 1}\r\n", "{é: ü, x: 'yes'}", "a: {é: ü, x: \"yes\"}\r\n"},
	} {
		wanted, err := parseContent("", []byte("a: "+c.value))
		f := &File{"c.yaml", []byte(c.before)}
		if err = errors.Join(err, f.Set(Path{"a"}, wanted["a"])); err != nil || string(f.Text) != c.want {
			t.Errorf("%q became %q, want %q: %v", c.before, f.Text, c.want, err)
		}
	}
}

func anyValue(depth int) *rapid.Generator[any] {
	plain := rapid.SampledFrom([]any{nil, true, int64(1), 0.5, "", "a", "no", "a, b]", "# c", "d\n  e\n", " f\ng", "it's", "é: *"})
	if depth == 0 {
		return plain
	}
	key := rapid.SampledFrom([]string{"a", "b", "c.d", "e f"})
	return rapid.OneOf(plain, rapid.SliceOfN(anyValue(depth-1), 0, 3).AsAny(), rapid.MapOfN(key, anyValue(depth-1), 0, 3).AsAny())
}

func TestAnyValueCanBecomeAnyOther(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // It takes any number.
	}
	rapid.Check(t, func(t *rapid.T) {
		text, err := encode(map[string]any{"k": anyValue(3).Draw(t, "before")}, rapid.SampledFrom([]layout{allQuoted, inBrackets}).Draw(t, "layout"))
		if err != nil {
			t.Fatal(err)
		}
		f := &File{"c.yaml", []byte("# First.\n" + string(text) + "# Last.\n")}
		for range 3 {
			before := string(f.Text)
			wanted := anyValue(3).Draw(t, "after")
			err := f.SetAlone(Path{"k"}, wanted)
			got, _ := f.Get(Path{"k"})
			keepsComments := strings.HasPrefix(string(f.Text), "# First.\n") && strings.HasSuffix(string(f.Text), "# Last.\n")
			if err != nil || object.DigestOf(got) != object.DigestOf(wanted) || !keepsComments {
				t.Fatalf("%s\nbecame\n%s\nwant %#v: %v", before, f.Text, wanted, err)
			}
		}
	})
}
