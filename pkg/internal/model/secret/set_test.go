package secret

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

func TestHide(t *testing.T) {
	secret, err := object.New(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "postgres"},
		"data": map[string]any{"password": "aHVudGVyMi1odW50ZXIy", "user": "cG9zdGdyZXM="},
	}}, "")
	if err != nil {
		t.Fatal(err)
	}
	var secrets Set
	secrets.AddObjects([]*object.Object{secret})
	secrets.AddValues(map[string]any{"pin": int64(12345678), "short": "ion", "both": []any{"Ym90aC1mb3Jtcw==", "both-forms"}, "list": []any{`say "friend"`}, "key": "first line of the key\nsecond line of the key"})
	for text, want := range map[string]string{
		`Invalid value: "hunter2-hunter2"`: `Invalid value: "[redacted]"`,
		"data aHVudGVyMi1odW50ZXIy":        "data [redacted]",
		`got "say \"friend\""`:             `got "[redacted]"`,
		"not both-forms":                   "not [redacted]",
		"pin=12345678":                     "pin=[redacted]",
		"version ion":                      "version [redacted]",
		"near second line of the key":      "near [redacted]",
		"Secret postgres is invalid":       "Secret postgres is invalid",
	} {
		if got := secrets.Hide(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestASecretIsFoundHoweverItIsEscaped(t *testing.T) {
	escapes := []func(string) string{
		strconv.Quote, strconv.QuoteToASCII, url.QueryEscape, url.PathEscape, html.EscapeString,
		func(text string) string {
			data, _ := json.Marshal(text)
			return string(data)
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	marks := []rune("<>&\"'/+ \t\nä€:@")
	for range 2000 {
		password := "Zq9Xk" + string(marks[random.IntN(len(marks))]) + "hunter" + string(marks[random.IntN(len(marks))]) + "W7v"
		var secrets Set
		secrets.AddValues(password)
		quoted := password
		for range random.IntN(3) {
			quoted = escapes[random.IntN(len(escapes))](quoted)
		}
		if got := secrets.Hide("bad value " + quoted + " here"); strings.Contains(got, "Zq9Xk") || strings.Contains(got, "hunter") || !strings.HasSuffix(got, " here") {
			t.Fatalf("%q shows in %s", password, got)
		}
	}
}

func TestASecretThatIsCutShortIsHidden(t *testing.T) {
	var secrets Set
	secrets.AddValues("postgres-Zq9Xk-hunter2")
	for text, want := range map[string]string{"got postgres-Zq9X...": "got [redacted]...", "postgres-0 is down": "postgres-0 is down"} {
		if got := secrets.Hide(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHideUnless(t *testing.T) {
	for _, c := range []struct{ text, harmless, want string }{
		{"no key abc here", "no key xyz here", "no key " + Mask + " here"},
		{"no key a b c here", "no key xyz here", "no key " + Mask + " here"},
		{`no key "abc"`, "no key abcd", "no key " + Mask},
		{"the same", "the same", "the same"},
	} {
		if got := HideUnless(c.text, c.harmless); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestIsHarmless(t *testing.T) {
	const container = "/spec/template/spec/containers/web"
	for place, want := range map[string]bool{
		container + "/image": true, container + "/resources/limits/cpu": true, "/spec/rules/0/host": true, "/metadata/labels/tier": true,
		container + "/env/DB/valueFrom/secretKeyRef/name": true, "/metadata/annotations/cert-manager.io/issuer": true,
		container + "/env/labels/value": false, container + "/args/0": false, "/data/host": false, "/metadata/annotations/a/name": false,
		container + "/livenessProbe/httpGet/httpHeaders/Host/value": false, "/spec/auth": false,
	} {
		if IsHarmless(place, "text") != want {
			t.Errorf("%s: want %t", place, want)
		}
	}
	if IsHarmless("/spec/host", "me:hunter2@db") {
		t.Error("a login is harmless in a host")
	}
}
