//go:build ruleguard

// Package lint keeps in this module what the rules in test/lint import, so that golangci-lint can load them here too.
package lint

import _ "github.com/quasilyte/go-ruleguard/dsl"
