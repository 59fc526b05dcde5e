package lint

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// checkVariables finds an entry that lacks substitute, though its objects were written for it. Scripts and dashboards have
// ${NAME} too, so only a name that the entry knows counts, or one in an object's name.
func (l *linter) checkVariables(cluster *catalog.Cluster, entry *catalog.Entry, rendered *render.Release) {
	if entry.Spec.Substitute {
		return
	}
	isKnown := func(name string) bool {
		_, inCluster := cluster.Vars[name]
		_, inEntry := entry.Spec.Vars[name]
		_, inValues := entry.Spec.Values[name]
		return inCluster || inEntry || inValues
	}
	for _, o := range append(rendered.Objects(), rendered.Hooks()...) {
		inName := vars.Names(o.ID.String())
		names := slices.DeleteFunc(vars.Names(string(o.JSON)), func(name string) bool {
			return !isKnown(name) && !slices.Contains(inName, name)
		})
		if len(names) > 0 && !vars.IsOff(o.Content()) {
			l.add(Warning, "variables", entry.Place("version"),
				fmt.Sprintf("%s has ${%s}, which would reach the cluster as it is", o.ID, strings.Join(names, "}, ${")),
				"give the entry substitute: true, and set the variable under vars")
			return
		}
	}
	if len(entry.Spec.Vars)+len(entry.Spec.VarsFrom) > 0 {
		l.add(Warning, "variables", entry.Place("version"), entry.Name+" has variables, and they are not used",
			"give the entry substitute: true, or remove its vars and varsFrom")
	}
}
