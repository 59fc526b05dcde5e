//go:build ruleguard

// Package lint has the project's own rules for golangci-lint, which runs them through gocritic's ruleguard.
package lint

import "github.com/quasilyte/go-ruleguard/dsl"

// oneAssignment allows a swap, and several results of one call.
func oneAssignment(m dsl.Matcher) {
	m.Match(`$a, $b = $c, $d`).
		Where(m["a"].Text != m["d"].Text || m["b"].Text != m["c"].Text).
		Report("give each assignment a statement of its own")
	m.Match(`$_, $_, $_, $*_ = $_, $_, $_, $*_`, `$_, $_, $*_ := $_, $_, $*_`).
		Report("give each assignment a statement of its own")
}

func mixedOperators(m dsl.Matcher) {
	m.Match(`$_ && $_ || $_`, `$_ || $_ && $_`).
		Report("&& meets || here: name the parts, or put them in parentheses")
}
