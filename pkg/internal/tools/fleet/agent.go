package fleet

import (
	"cmp"
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// agentProblems says what is wrong with a cluster's agent, though its fresh report may show every product as healthy.
func agentProblems(index *content.Index, c *catalog.Cluster, reading report.Reading, now time.Time) (problems []string) {
	r := reading.Report
	if reading.NewKey.Line != "" {
		problems = append(problems, report.NewKeyFault(c.Name, reading.NewKey.Fingerprint))
	}
	grace := min(record.ClockSkew, report.Heartbeat(c.Reports))
	if !r.NextBy.IsZero() && now.After(r.NextBy.Add(grace)) {
		problems = append(problems, fmt.Sprintf("its agent's next report was due by %s\n"+
			"  see whether the agent runs, and whether it logs \"cannot report\"", r.NextBy.UTC().Format(time.RFC3339)))
	}
	gitFault := r.GitFault
	for _, in := range r.Products {
		gitFault = cmp.Or(gitFault, status.AboutGit.Among(in.Warnings))
	}
	if gitFault != "" {
		return append(problems, CannotPull(gitFault))
	}
	var behind []string
	for _, entry := range c.Entries {
		if isBehind(index, c, entry, r.Find(entry.Name)) {
			behind = append(behind, entry.Name)
		}
	}
	if len(behind) > 0 {
		problems = append(problems, fmt.Sprintf("it is behind its file: it has not seen what that asks of %s\n"+
			"  see whether this commit is pushed and is the newest, and whether the cluster follows its branch", terminal.Some(behind, 5)))
	}
	return problems
}

// CannotPull returns the problem of an agent that has a fault with git.
func CannotPull(fault string) string { return "its agent does not act on the newest commit: " + fault }

// isBehind reports whether an installation's target is not what its entry asks for. The installation may be nil.
func isBehind(index *content.Index, c *catalog.Cluster, entry *catalog.Entry, in *report.Installation) bool {
	if in == nil {
		return !entry.Spec.Absent
	}
	isRefused := in.Phase == api.PhaseBlocked && in.Wanted == nil
	if entry.Err != nil || isRefused {
		return false
	}
	if entry.Spec.Absent {
		return in.Wanted != nil
	}
	if in.Wanted != nil && in.Wanted.Entries[c.File] != index.Entry(entry).Digest {
		return true
	}
	target, _ := version.Parse(in.Target)
	if exact, err := version.Parse(entry.Spec.Version); err == nil {
		return exact != target
	}
	planner := plan.Planner{Repository: index.Repository, Entry: entry}
	floating, _ := planner.Target(target) // Lint reports a version that names no release.
	return floating.Version.Compare(target) > 0
}
