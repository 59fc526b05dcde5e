package review

import (
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// namedValues is how many keys the hazard's message names. Its details have them all.
const namedValues = 8

// describeUnused flags the values of the entry that the hop's release no longer reads.
func (m *move) describeUnused() {
	m.describeRenamedValues()
	keys := reads.Names(m.UnusedValues())
	if len(keys) == 0 {
		return
	}
	h := hazard.Warning(hazard.UnusedValues, "%s no longer reads %s of the entry: %s",
		m.To, terminal.Count(len(keys), "value"), terminal.Some(keys, namedValues))
	if len(m.cache.DroppedValues(m.after, m.Hop)) > 0 {
		h.Message += fmt.Sprintf(", and waits for approval (%s)", m.approval(m.out.Version, approval.Values))
	}
	h.Message += "\nmove them to the keys that it reads, or remove them"
	if len(keys) > namedValues {
		h.Details = keys
	}
	m.flag(h)
}

// describeRenamedValues flags the values that have left the entry, and that the hop's release still needs.
func (m *move) describeRenamedValues() {
	if keys := reads.Names(m.cache.RenamedTooEarly(m.after, m.Hop)); len(keys) > 0 {
		m.flag(hazard.Warning(hazard.UnusedValues, "%s would use its defaults in place of %s, and waits for approval (%s)\n"+
			"it does not read the new keys, so keep the old keys too, or set them under valuesFor",
			m.To, terminal.Some(keys, namedValues), m.approval(m.out.Version, approval.Values)))
	}
}
