package promote

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// overridden refuses a move that no early cluster has run as the stream has it. Clusters differ in their values, so that
// is about the values that move, and about patches and images.
func (m *move) overridden() *obstacle {
	suspects := content.Keep(slices.DeleteFunc(m.changes(), content.Keep{"patches", "images"}.Has))
	for _, field := range []string{"patches", "images"} {
		if !m.laterClustersHave(field, m.index.Entry(m.early[0].entry)) {
			suspects = append(suspects, field)
		}
	}
	everywhere := slices.DeleteFunc(m.overrides(m.index, m.early[0]), func(path string) bool { return !suspects.Touches(path) })
	for i := 1; i < len(m.early) && len(everywhere) > 0; i++ {
		own := m.overrides(m.index, m.early[i])
		everywhere = slices.DeleteFunc(everywhere, func(path string) bool { return !slices.Contains(own, path) })
	}
	if len(everywhere) == 0 {
		return nil
	}
	return waits("every early cluster has its own %s, so none has run what %s says\n"+
		"move that into the stream, or list it under keep in promotion if it belongs to each cluster", somePaths(everywhere), m.From)
}

// overrides returns the paths at which an early cluster's own files change the stream's entry, in a state of the history.
func (m *move) overrides(state *content.Index, early member) []string {
	return content.Differences(entryIn(state, m.From, early.entry.Name), entryIn(state, early.file, early.entry.Name), m.Keep)
}

func entryIn(state *content.Index, file, name string) *content.Entry {
	entries, _ := state.EntriesOf(file) // A file that cannot be read has no entries.
	return state.Entry(catalog.Find(entries, name))
}

// ranWithKnownOverrides reports whether a cluster has run a span with no overrides, or with those that it still has. A fix
// that was since taken out of its file would otherwise count as never needed.
func (m *move) ranWithKnownOverrides(early member, span api.Soak) bool {
	ran := span.Entries[early.file]
	if ran == span.Entries[m.From] || ran == m.index.Entry(early.entry).Digest {
		return true
	}
	present := sets.New(m.overrides(m.index, early)...)
	return slices.ContainsFunc(m.source.states, func(state *content.Index) bool {
		return entryIn(state, early.file, early.entry.Name).Digest == ran && present.HasAll(m.overrides(state, early)...)
	})
}

// laterClustersHave reports whether every later cluster has a field as some entry has it.
func (m *move) laterClustersHave(field string, other *content.Entry) bool {
	return len(m.laterClusters) > 0 && !slices.ContainsFunc(m.laterClusters, func(c *catalog.Cluster) bool {
		return slices.Contains(content.Differences(other, m.index.Entry(catalog.Find(c.Entries, m.named.Name)), nil), field)
	})
}
