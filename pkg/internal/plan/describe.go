package plan

import (
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// Describe names a hop in a sentence, as "the upgrade from 1.0.0 to 2.0.0".
func Describe(kind Kind, from, to version.Version) string {
	switch kind {
	case Upgrade, Downgrade:
		return fmt.Sprintf("the %s from %s to %s", kind, from, to)
	case Uninstall:
		return "the uninstall of " + from.String()
	case Install:
		return "the install of " + to.String()
	case Adopt:
		return "the adoption of " + to.String()
	case Rollback:
		return "the rollback to " + to.String()
	}
	return fmt.Sprintf("the %s at %s", kind, to)
}

// String names the hop in a sentence, as Describe does.
func (h Hop) String() string { return Describe(h.Kind, h.From, h.To) }
