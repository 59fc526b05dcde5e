package admit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// dataGate holds back a hop that would delete data, or leave data behind and start on empty volumes, until that is approved.
func dataGate(ctx context.Context, facts Facts, d decide.Decision) Result {
	steps, err := remainingSteps(ctx, facts, d)
	if err != nil {
		return Result{Refused: err}
	}
	losses, err := facts.Cluster.Losses(ctx, d.Hop(), steps)
	if err != nil {
		return Result{Refused: err}
	}
	if d.Kind == retarget || d.Kind == replace {
		losses = facts.Record.Journal.Hop.Unaccepted(losses)
	}
	return Result{Wait: facts.Approvals.AwaitLosses(d.Hop(), losses), Accepted: losses}
}

// valuesGate holds back a hop in which some of the entry's values lose their effect, or a password may be drawn again, until
// that is approved.
func valuesGate(_ context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	var dropped []reads.Path
	if len(hop.UnusedValues()) > 0 {
		dropped = facts.Cluster.DroppedValues(hop)
	}
	renamed := facts.Cluster.RenamedTooEarly(hop)
	if d.Kind == retarget || d.Kind == replace { // What the hop under way has dropped is approved.
		renamed = slices.DeleteFunc(renamed, func(path reads.Path) bool { return path.In(facts.Record.Target.Scope.Values) == nil })
		dropped = slices.DeleteFunc(dropped, func(path reads.Path) bool {
			return slices.ContainsFunc(facts.Record.Target.Unread, reads.Read{Path: path, Whole: true}.Reaches)
		})
	}
	var lines []string
	if len(dropped) > 0 {
		lines = append(lines, fmt.Sprintf("%s reads none of these values, which have had an effect until now: %s\n"+
			"move them to the keys that it reads, or under valuesFor for the older releases", hop.To, terminal.Some(reads.Names(dropped), 20)))
	}
	if len(renamed) > 0 {
		lines = append(lines, fmt.Sprintf("%s would use its defaults in place of values that have left the entry: %s\n"+
			"it does not read the new keys, so keep the old keys too, or set them under valuesFor", hop.To, terminal.Some(reads.Names(renamed), 20)))
	}
	redrawn := hop.Release.Redrawn
	if len(redrawn) > 0 && hop.Kind != plan.Uninstall {
		lines = append(lines, fmt.Sprintf("%s draws new passwords, and has no place that is known for %s\n"+
			"if that is still needed, give it to the chart as a value", hop.To, terminal.Some(redrawn, 10)))
	}
	if len(lines) == 0 {
		return Result{}
	}
	request := hop.Request(approval.Values)
	request.Shown = slices.Concat(reads.Names(dropped), reads.Names(renamed), redrawn)
	return Result{Wait: facts.Approvals.Await(request, strings.Join(lines, "\n")), Checked: hop.Release}
}

// downgradeGate holds back a downgrade that no downgradeTo covers, until that is approved. The planner has refused what
// the catalog shows to be migrated. This refuses what only the record knows, as the catalog may have lost a release.
func downgradeGate(_ context.Context, facts Facts, d decide.Decision) Result {
	hop := d.Hop()
	if hop.Unvouched == nil {
		return Result{}
	}
	var hooks []string
	for _, past := range facts.Record.Since(hop.To) {
		if cause := barsWayBack(past, hop); cause != "" {
			return Result{Refused: route.NoDowngrade(hop.Unvouched, hop.From, hop.To, cause)}
		}
		for _, hook := range past.Hooks {
			hooks = append(hooks, fmt.Sprintf("%s (%s)", hook, past.Version))
		}
		if past.Unknown {
			hooks = append(hooks, "any of "+past.Version.String())
		}
	}
	text := fmt.Sprintf("it goes down from %s to %s, which no downgradeTo covers; check that %[2]s can read what %[1]s wrote",
		hop.From, hop.To)
	if len(hooks) > 0 {
		text += fmt.Sprintf("\nthese hooks have run since %s, and may have migrated its data: %s", hop.To, terminal.Some(hooks, 20))
	}
	request := hop.Request(approval.Downgrade)
	request.Shown = append(hooks, hop.From.String())
	return Result{Wait: facts.Approvals.Await(request, text)}
}

// barsWayBack says why a downgrade may not go below a version that has run, or returns "".
func barsWayBack(past record.PastVersion, hop plan.Hop) string {
	downgradeTo := hop.Unvouched.DowngradeTo(past.Version, past.DowngradeTo)
	switch {
	case catalog.AllowsDowngrade(downgradeTo, hop.To):
		return ""
	case downgradeTo == catalog.NoDowngrade:
		return past.Version.String() + " allows no downgrade, as it has downgradeTo: none"
	case past.Action != "":
		return fmt.Sprintf("the action %s has run at %s", past.Action, past.Version)
	case past.Unknown && hop.Unvouched.Release(past.Version) == nil:
		return fmt.Sprintf("%s has run, and only its folder could tell whether it migrated the data", past.Version)
	}
	return ""
}
