package chart

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// randomTree draws from few leaves and keys, so that many trees differ only in their shape, order or types.
func randomTree(r *rand.Rand, depth int) any {
	leaves := []any{nil, true, false, "", "1", "true", 0.0, 1.0, 1, int64(1), []any(nil), map[string]any(nil), []string{"1"}}
	switch kind := r.IntN(3); {
	case depth == 0 || kind == 0:
		return leaves[r.IntN(len(leaves))]
	case kind == 1:
		items := []any{}
		for range r.IntN(3) {
			items = append(items, randomTree(r, depth-1))
		}
		return items
	}
	fields := map[string]any{}
	for range r.IntN(3) {
		fields[string(rune('a'+r.IntN(3)))] = randomTree(r, depth-1)
	}
	return fields
}

func TestRememberedYAMLIsHelms(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		value := randomTree(r, 3)
		want, err := yaml.Marshal(value)
		if got := toYAML(value); err != nil || got != strings.TrimSuffix(string(want), "\n") {
			t.Fatalf("%#v gives %q, want %q (%v)", value, got, want, err)
		}
	}
}

func TestChangingAParsedTextChangesNoLaterResult(t *testing.T) {
	text := "a: {list: [{b: 1}]}\n#" + strings.Repeat(" ", smallText)
	fromYAML(text)["a"].(map[string]any)["list"].([]any)[0].(map[string]any)["b"] = "changed"
	if got := toYAML(fromYAML(text)); got != "a:\n  list:\n  - b: 1" {
		t.Errorf("got %q", got)
	}
}
