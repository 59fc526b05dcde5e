package promote

import (
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// secretsLack refuses a move that has soaked with a secret which a later cluster plainly does not have. No secret is
// carried, so a default would take its place.
func (m *move) secretsLack() *obstacle {
	if m.source.Entry == nil {
		return nil
	}
	for _, c := range m.laterClusters {
		entry := catalog.Find(c.Entries, m.named.Name)
		if entry == nil && m.entry != nil {
			continue // It has set the product to null.
		}
		if lacking := m.encryptedLacking(entry); len(lacking) > 0 {
			return waits("%s has %s encrypted, which is never carried, and %s lacks it\n"+
				"give this stream's entry its own encrypted file, or list that under keep in promotion", m.From, somePaths(lacking), c.Name)
		}
		if field := m.referenceLacking(entry); field != "" {
			return waits("%s has %s, which is never carried, and %s has none\n"+
				"give it its own, or list %[2]s under keep in promotion", m.From, field, c.Name)
		}
	}
	return nil
}

// encryptedLacking returns the early entry's encrypted values that a later cluster's entry cannot have. That entry is nil
// for a new product.
func (m *move) encryptedLacking(entry *catalog.Entry) []string {
	keep := content.Keep(m.Keep)
	if keep.Has("valuesFiles") || (entry != nil && len(entry.Spec.ValuesFrom) > 0) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.source.Content().Encrypted), func(path string) bool {
		return keep.Has(path) || m.index.Entry(entry).Says(path)
	})
}

// referenceLacking returns valuesFrom or varsFrom if the early entry has it, and a later cluster's entry has nothing in its
// place. A new product comes with both.
func (m *move) referenceLacking(entry *catalog.Entry) string {
	early := m.source.Entry.Spec
	switch {
	case entry == nil:
	case len(early.ValuesFrom) > 0 && !entry.HasUnknownValues() && !slices.Contains(m.Keep, "valuesFrom"):
		return "valuesFrom"
	case len(early.VarsFrom) > 0 && len(entry.Spec.VarsFrom) == 0 && !slices.Contains(m.Keep, "varsFrom"):
		return "varsFrom"
	}
	return ""
}

// movesSealed refuses to carry or replace a component or an action that has an encrypted file.
func (m *move) movesSealed() *obstacle {
	for _, path := range m.changes() {
		if slices.Contains(m.source.Content().Sealed, path) || slices.Contains(m.later().Content().Sealed, path) {
			return waits("%s differs from that of %s, and one of them has an encrypted file, so it is never carried\n"+
				"give this stream its own, with the same files in the clear; or list it under keep in promotion", path, m.From)
		}
	}
	return nil
}

// variablesHidden refuses to carry a new variable to a cluster that may have it from elsewhere, as the entry's would win.
func (m *move) variablesHidden() *obstacle {
	for _, path := range m.changes() {
		name, isVariable := strings.CutPrefix(path, "vars.")
		if !isVariable || m.entry == nil {
			continue
		}
		for _, c := range m.laterClusters {
			entry := catalog.Find(c.Entries, m.named.Name)
			if entry == nil {
				continue
			}
			_, inEntry := entry.Spec.Vars[name]
			_, inCluster := c.Vars[name]
			if !inEntry && (inCluster || len(entry.Spec.VarsFrom) > 0) {
				return waits("%s would win over what %s has in its vars or varsFrom\n"+
					"if it should, add it to this stream's entry by hand; otherwise list it under keep in promotion", path, c.Name)
			}
		}
	}
	return nil
}
