package owned

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// AddedByHand names, a line for each object, the fields that kubectl has added to the
// installed release. These fields do not count as drift, and they stay.
func (v *View) AddedByHand(ctx context.Context) []string {
	const shown = 10
	var lines []string
	for entry := range v.Pass.Record.Inventory.All() {
		if entry.State != record.Applied {
			continue
		}
		item, _ := v.Live(ctx, entry.Object) // The health check reports the same error.
		if item == nil || item.Copied || len(item.ByHand) == 0 {
			continue
		}
		ignored := func(field string) bool {
			return slices.ContainsFunc(entry.Ignore,
				func(pointer string) bool { return strings.HasPrefix(field, strings.ReplaceAll(pointer, "/", ".")) })
		}
		if names := slices.DeleteFunc(slices.Clone(item.ByHand), ignored); len(names) > 0 {
			lines = append(lines, fmt.Sprintf("%s has fields that kubectl added, and that stay until they are removed by hand: %s",
				entry.Object.ID, terminal.Clip(strings.Join(names, ", "), 500)))
		}
	}
	slices.Sort(lines)
	if len(lines) > shown {
		lines = append(lines[:shown], terminal.More(len(lines)-shown)+" objects have fields that kubectl added")
	}
	return lines
}
