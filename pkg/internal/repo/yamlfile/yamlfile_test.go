package yamlfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kubectl "sigs.k8s.io/yaml"
)

func values(roots []*yaml.Node, err error) ([]any, error) {
	var all []any
	for _, root := range roots {
		v, err := Value(root)
		if err != nil {
			return nil, InFile("f.yaml", err)
		}
		all = append(all, v)
	}
	return all, err
}

func read(text string) ([]any, error) { return values(Parse("f.yaml", []byte(text))) }

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsSaved(t *testing.T) {
	const clean = "a: |\n  é😀/\n---\nb: 1\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	want := []any{map[string]any{"a": "é😀/\n"}, map[string]any{"b": int64(1)}}
	for name, text := range map[string]string{
		"clean":             clean,
		"mark":              "\uFEFF" + clean,
		"joined with marks": "\uFEFFa: |\n  é😀/\n\uFEFF---\nb: 1\n",
		"CRLF":              crlf,
		"PowerShell":        asUTF16("\uFEFF"+crlf, binary.LittleEndian),
		"big-endian":        asUTF16("\uFEFF"+clean, binary.BigEndian),
		"document marks":    "--- \n# nothing\n--- # first\na: |\n  é😀/\n...\n---\n---\nnull\n---\nb: 1\n...\n",
		"JSON":              "\t{\n\t\"a\": \"\\u00e9\\ud83d\\ude00\\/\\n\"\n}\n{\"b\":1}",
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestFaults(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"a: 1\nb:\n  c: 1\n  c: hunter2\n", `f.yaml:4: duplicate key "c", first set on line 3`},
		{"{\n\"a\": 1,\n\"a\": 2}", "f.yaml:3: duplicate key"},
		{"yes: 1\ntrue: 2\n", "f.yaml:2: duplicate key"},
		{"a:\n  b: 1\n\tc: 2\n", "f.yaml:3: a tab"},
		{"a:\n\tb: 1\n", "f.yaml:2: a tab"},
		{"x: 1\na:\n  b: 1\n  c: 2\n d: 3\n", "f.yaml:5: this is not YAML"},
		{"a: 1\nb: \"hunter2\nc: 3\n", "f.yaml:2: this is not YAML"},
		{"a: 1\nb: *hunter2\n", "f.yaml:2: a value starts with *"},
		{"a: 1\nb: {{ .Values.b }}\n", "f.yaml:2: a map or list is used as a key"},
		{"a: 1\nb: caf\xe9\n", "f.yaml:2: the text is neither UTF-8"},
		{asUTF16("a: 1\n", binary.LittleEndian), "save the file as UTF-8"},
		{"a: !!int hunter2\n", "f.yaml:1: the value is not a !!int"},
		{"a: .inf\n", "f.yaml:1: JSON has no infinite"},
		{"a: &a [*a]\n", "f.yaml:1: this alias is inside its own anchor"},
		{"<<: 1\n", "f.yaml:1: << merges only maps"},
		{aliasBomb(), "aliases expand to more than the limit"},
		{strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested deeper than the limit"},
		{"a: " + strings.Repeat("[", 20_000), "nested deeper than the limit"},
		{"[" + strings.Repeat("0,", maxItems) + "0]", "lines and list items"},
	} {
		_, err := read(c.text)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestLastWins(t *testing.T) {
	got, err := values(ParseLastWins("f.yaml", []byte("a: x\na: z\n")))
	if err != nil || !reflect.DeepEqual(got, []any{map[string]any{"a": "z"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestReadRefusesALargeFile(t *testing.T) {
	files := fstest.MapFS{"big": {Data: make([]byte, MaxSize+1)}, "small": {Data: []byte("a")}}
	if _, err := Read(files, "big"); err == nil || !strings.Contains(err.Error(), "big: the file is larger") {
		t.Errorf("got %v", err)
	}
	if data, err := Read(files, "small"); string(data) != "a" {
		t.Errorf("got %q, %v", data, err)
	}
}

var typed = []string{
	`["yes", "on", "1.10", "0755", 'null', yes, No, on, OFF, y, n, ~, null, Null, tRue]`,
	`[0755, 0o17, 0x1F, 0b11, -0b11, 0b-1, 089, 1_000, 1.10, 1.0, -0.0, 1e3, 1e30, .5, +1, 1:30, 1.2.3, ._1, 0x1p4, +inf]`,
	`[9007199254740993, 9223372036854775807, 9223372036854775808, 123456789012345678901234567890, 1e18]`,
	`[2024-01-02, 2024-01-02T03:04:05Z, 2024-01-02 03:04:05, !!timestamp 2024-01-02]`,
	"- =\n- <<\n- !!str 1\n- !!int '3'\n- !!float 1\n- !!binary aGk=\n- !mine 1\n- !!bool yes\n",
	"1: a\nyes: b\n1.10: c\n0755: d\n2024-01-02: e\n'<<': f\n",
	"a: &a {p: 1, q: 2}\nb: &b {q: 3, r: 4}\nc: {<<: *a, q: 5}\nd: {q: 5, <<: *a}\ne: {<<: [*a, *b]}\nf: {<<: *a, <<: *b}\ng: *a\n",
	"a: >\n  one\n  two\n\n    three\nb: |+\n  x\n\nc:\nd: \"\\t\\u00e9\"\n",
}

func asKubectl(text string) (value any, err error) {
	data, err := kubectl.YAMLToJSON([]byte(text))
	if err != nil {
		return nil, err
	}
	return value, kjson.Unmarshal(data, &value)
}

func TestValueIsKubectls(t *testing.T) {
	for _, text := range typed {
		want, wantErr := asKubectl(text)
		got, err := read(text)
		if err != nil || wantErr != nil || !reflect.DeepEqual(got, []any{want}) {
			t.Errorf("%s:\n got %#v, %v\nwant %#v, %v", text, got, err, want, wantErr)
		}
	}
}

// incomparable matches the non-specific tag, which nodes do not keep, what Text changes, and several documents.
var incomparable = regexp.MustCompile(`!(\s|$|[<,\]}])|[\x00\r\x{FEFF}\x{FFFD}\x{85}\x{2028}\x{2029}]|---`)

func FuzzValue(f *testing.F) {
	for _, text := range typed {
		f.Add(text)
	}
	f.Add(aliasBomb())
	f.Add("{\"a\": [1, 2.5e3, null, \"\\u0041\"]}")
	f.Fuzz(func(t *testing.T, text string) {
		roots, err := Parse("f.yaml", []byte(text))
		got, err := values(roots, err)
		if err != nil || len(got) != 1 || incomparable.MatchString(text) {
			return
		}
		if want, err := asKubectl(text); err == nil && !reflect.DeepEqual(got[0], want) {
			t.Errorf("got %#v, want %#v", got[0], want)
		}
	})
}

func TestEncodeKeepsValues(t *testing.T) {
	for _, text := range typed {
		want, _ := read(text)
		roots, _ := Parse("f.yaml", []byte(text))
		encoded, err := Encode(roots)
		if got, readErr := read(string(encoded)); err != nil || readErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s became\n%s%v, %v", text, encoded, err, readErr)
		}
	}
}
