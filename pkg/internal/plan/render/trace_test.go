package render

import "testing"

func TestHideDifferent(t *testing.T) {
	for _, c := range []struct{ text, shadow, want string }{
		{"no key abc here", "no key xyz here", "no key " + hidden + " here"},
		{"no key a b c here", "no key xyz here", "no key " + hidden + " here"},
		{"no key abc", "no key x y z", "no key " + hidden},
		{"the same", "the same", "the same"},
	} {
		equal(t, hideDifferent(c.text, c.shadow), c.want)
	}
}
