package secret

import (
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
	secrets.AddValues(map[string]any{"pin": int64(12345678), "short": "ion", "list": []any{`say "friend"`}, "key": "first line of the key\nsecond line of the key"})
	for text, want := range map[string]string{
		`Invalid value: "hunter2-hunter2"`: `Invalid value: "[redacted]"`,
		"data aHVudGVyMi1odW50ZXIy":        "data [redacted]",
		`got "say \"friend\""`:             `got "[redacted]"`,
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
