package admit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

// keptDataGate refuses a first install that would use data which an uninstall left at another version.
func keptDataGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	if !hop.Fresh() {
		return Result{}
	}
	marks, warnings, err := facts.Cluster.KeptData(ctx, hop.Release)
	if err != nil {
		return Result{Refused: err}
	}
	product := hop.Release.Scope.Product
	for _, id := range slices.SortedFunc(maps.Keys(marks), object.ID.Compare) {
		// Data keeps its version whichever product takes it. A CRD alone does not, as several products may list it.
		if id.GroupKind() == object.CRD && marks[id] != "" && !strings.HasPrefix(marks[id], product+"/") {
			continue
		}
		left := leftAt(facts.Record, marks[id])
		if left.IsZero() || left.Equal(hop.To) {
			continue
		}
		annotate := id.Kubectl("annotate --overwrite", object.KeptVersionAnnotation+"="+product+"/"+hop.To.String())
		return Result{Refused: problem.New(
			fmt.Errorf("%s was left at %s by an uninstall, and an install of %s would skip the hops in between", id, left, hop.To),
			problem.Edit(fmt.Sprintf("set the version to %s, and change it once that is installed", left)),
			problem.Run("or, if the data already suits "+hop.To.String(), annotate),
		)}
	}
	return Result{Warnings: warnings}
}

// leftAt returns the version that an object's data was left at, or zero. If the object has no mark, the version comes
// from the history. An example is a volume claim that Hopwise was not allowed to write.
func leftAt(r *record.Record, mark string) version.Version {
	_, text, _ := strings.Cut(mark, "/")
	if uninstall, found := r.Uninstalled(); mark == "" && found {
		text = uninstall.From
	}
	left, _ := version.Parse(text)
	return left
}
