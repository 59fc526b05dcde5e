package sops

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
	"hopwise.dev/hopwise/test/pgpkey"
	"hopwise.dev/hopwise/test/programs"
)

const document = `# A comment.
password: hunter2
port: 5432
ratio: 1.5
enabled: true
quoted: "true"
empty: ""
nothing: null
day: 2030-01-02T03:04:05Z
text: |
  two
  línes
list:
  # A comment in a list.
  - one
  - {name: two, size: 2}
  - [three]
public_unencrypted: seen
data: {key: dmFsdWU=}
---
second: document
`

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a real program in a folder, which is also its home.
func run(t testing.TB, dir, program string, args ...string) []byte {
	t.Helper()
	programs.Need(t, program)
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Stderr = &complaint
	cmd.Env = append(os.Environ(), "HOME="+dir, "GNUPGHOME="+dir, "SOPS_AGE_KEY_FILE="+filepath.Join(dir, "keys"), "SOPS_DISABLE_VERSION_CHECK=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &complaint)
	}
	return out
}

// newKeys returns a folder whose file keys has three age keys, and each of those with its recipient.
func newKeys(t testing.TB) (dir string, identities, recipients []string) {
	dir = t.TempDir()
	for range 3 {
		identity, recipient, err := NewKey()
		check(t, err)
		identities = append(identities, identity)
		recipients = append(recipients, recipient)
	}
	check(t, os.WriteFile(filepath.Join(dir, "keys"), []byte(strings.Join(identities, "\n")), 0o600))
	return dir, identities, recipients
}

func keysOf(t testing.TB, identities ...string) (keys Keys) {
	check(t, keys.Add(AgeSuffix, []byte(strings.Join(identities, "\r\n"))))
	return keys
}

// encrypted has sops encrypt a file by a creation rule, and returns the result.
func encrypted(t testing.TB, dir, name, content, rule string) []byte {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, ".sops.yaml"), []byte(rule), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	run(t, dir, "sops", "--encrypt", "--in-place", name)
	data, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return data
}

func decrypt(name string, data []byte, keys Keys) (Plain, error) {
	file, err := Parse(name, data)
	if file == nil {
		return Plain{}, cmp.Or(err, errors.New("it is not encrypted"))
	}
	return file.Decrypt(keys)
}

func meaning(t testing.TB, name string, data []byte) (values []any) {
	if filepath.Ext(name) != ".yaml" {
		return []any{string(data)}
	}
	roots, err := yamlfile.Parse(name, data)
	check(t, err)
	for _, root := range roots {
		value, err := yamlfile.Value(root)
		check(t, err)
		values = append(values, value)
	}
	return values
}

func TestDecryptsAsSOPSDoes(t *testing.T) {
	dir, identities, to := newKeys(t)
	rule := func(more string) string { return "creation_rules: [{age: " + to[0] + ", " + more + "}]" }
	for _, c := range []struct{ name, content, rule string }{
		{"whole.yaml", document, rule("")},
		{"regex.yaml", document, rule("encrypted_regex: '^(data|list)$'")},
		{"unencrypted.yaml", document, rule("unencrypted_regex: '^(port|day|ratio)$'")},
		{"suffix.yaml", document, rule("encrypted_suffix: word")},
		{"mac-only.yaml", document, rule("encrypted_regex: ^password$, mac_only_encrypted: true")},
		{"comments.yaml", "a: 1\n# hide\nb: two\n", rule("encrypted_comment_regex: hide")},
		{"groups.yaml", document, fmt.Sprintf("creation_rules: [{shamir_threshold: 2, key_groups: [{age: [%s]}, {age: [%s]}, {age: [%s]}]}]", to[0], to[1], to[2])},
		{"values.json", `{"a": {"b": [1, 2.5, "x", null, false]}, "c": "é\n<&>", "b": {}, "l": [], "n": "12", "big": 12345678901}`, rule("")},
		{"app.env", "A=1\nB=two words\n", rule("")},
		{"tls.key", "any\nbytes", rule("")},
	} {
		data := encrypted(t, dir, c.name, c.content, c.rule)
		want := meaning(t, c.name, run(t, dir, "sops", "--decrypt", c.name))
		for _, saved := range [][]byte{data, append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
			plain, err := decrypt(c.name, saved, keysOf(t, identities[0], identities[2]))
			if err != nil {
				t.Errorf("%s: %v", c.name, err)
			} else if got := meaning(t, c.name, plain.Content); !reflect.DeepEqual(got, want) {
				t.Errorf("%s:\n got %v\nwant %v", c.name, got, want)
			}
		}
	}
}

func TestAnEmptyFileThatIsNamedAsEncryptedIsRefused(t *testing.T) {
	for name, refused := range map[string]bool{"a.sops.yaml": true, "x/a.enc.json": true, "a.yaml": false, "x/.sops.yaml": false} {
		if _, err := Parse(name, []byte("\n")); (err != nil) != refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestDecryptsWithAnOpenPGPKey(t *testing.T) {
	dir := t.TempDir()
	private, fingerprint := pgpkey.New(t, dir)
	data := encrypted(t, dir, "a.yaml", "password: hunter2\n", "creation_rules: [{pgp: '"+fingerprint+"'}]")
	var keys Keys
	check(t, keys.Add("key"+PGPSuffix, private))
	if plain, err := decrypt("a.yaml", data, keys); err != nil || !slices.Equal(plain.Secrets, []string{"hunter2"}) {
		t.Errorf("got %q, %v", plain.Secrets, err)
	}
}

func TestRefusesWhatCannotBeTrusted(t *testing.T) {
	dir, identities, to := newKeys(t)
	data := string(encrypted(t, dir, "a.yaml", document, "creation_rules: [{age: "+to[0]+"}]"))
	for _, c := range []struct{ name, text, identity, want string }{
		{"a wrong key", data, identities[1], to[0]},
		{"an edited value", strings.Replace(data, "seen", "edited", 1), identities[0], "MAC"},
		{"a removed line", regexp.MustCompile(`(?m)^port: .*\n`).ReplaceAllString(data, ""), identities[0], "MAC"},
		{"a renamed key", strings.Replace(data, "password:", "pass:", 1), identities[0], "a.yaml"},
		{"an added value", "added: plain\n" + data, identities[0], "a.yaml"},
		{"only a KMS", strings.ReplaceAll(data, " age:", " kms:"), identities[0], "add an age recipient"},
	} {
		_, err := decrypt("a.yaml", []byte(c.text), keysOf(t, c.identity))
		if text := fmt.Sprint(err); !strings.Contains(text, c.want) || !strings.Contains(text, "a.yaml") || strings.Contains(text, "hunter2") {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestSOPSOpensWhatIsEncrypted(t *testing.T) {
	dir, _, to := newKeys(t)
	want := meaning(t, "a.yaml", []byte(document))[0].(map[string]any)
	data, err := Encrypt(want, to[1:], time.Now())
	check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "a.yaml"), data, 0o600)))
	if got := meaning(t, "a.yaml", run(t, dir, "sops", "--decrypt", "a.yaml"))[0]; !reflect.DeepEqual(got, want) || bytes.Contains(data, []byte("seen")) {
		t.Errorf("got %v, want %v, from:\n%s", got, want, data)
	}
}

// FuzzFile wants no panic, and no other values than those that were encrypted.
func FuzzFile(f *testing.F) {
	const identity = "AGE-SECRET-KEY-1GFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPYYSJZGFPQ4EGAEX"
	key, err := age.ParseX25519Identity(identity)
	check(f, err)
	data, err := Encrypt(map[string]any{"a": "hunter2", "b": []any{map[string]any{"c": "hunter3"}}}, []string{key.Recipient().String()}, time.Time{})
	check(f, err)
	f.Add(data)
	f.Add([]byte("A=" + ValueMark + "data:,iv:,tag:,type:str]\nsops_mac=x\nsops_age__list_0__map_enc=x\n"))
	f.Add([]byte(`{"data": "` + ValueMark + `", "sops": {"mac": "", "key_groups": [{}, {}], "shamir_threshold": -1}}`))
	keys := keysOf(f, identity)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, _ := Parse("file", data)
		if file == nil {
			return
		}
		_, _, _ = file.Placeholders()
		plain, err := file.Decrypt(keys)
		if err == nil && !slices.Equal(plain.Secrets, []string{"hunter2", "hunter3"}) {
			t.Errorf("it decrypts to %q", plain.Secrets)
		}
	})
}
