package promote

import (
	"fmt"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// unsupported returns a warning for each version of Kubernetes on which a later cluster gets a release that does not
// support it.
func (m *move) unsupported() (warnings []string) {
	if m.release.Version == m.current {
		return nil
	}
	clusters := map[version.Version][]string{}
	for _, c := range m.laterClusters {
		kubernetes, _ := version.ParseKubernetes(c.KubernetesVersion) // It is zero if the file names none.
		if !kubernetes.IsZero() && m.reaches(c) {
			clusters[kubernetes] = append(clusters[kubernetes], c.Name)
		}
	}
	for _, kubernetes := range slices.SortedFunc(maps.Keys(clusters), version.Version.Compare) {
		if support := plan.SupportOf(m.release, kubernetes); support.Verdict == plan.Unsupported {
			warnings = append(warnings, fmt.Sprintf("%s, and not the %s of %s; see hopwise plan --kubernetes",
				support.Reason, kubernetes, terminal.Some(clusters[kubernetes], 3)))
		}
	}
	return warnings
}

// reaches reports whether a later cluster takes the move's version, as no other file sets one for it.
func (m *move) reaches(c *catalog.Cluster) bool {
	own := catalog.Find(c.Entries, m.named.Name)
	if m.entry == nil {
		return own == nil
	}
	return own != nil && !own.Spec.Absent && own.Place("version") == m.entry.Place("version")
}
