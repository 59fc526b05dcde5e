package step

import (
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/window"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Approvals are the approvals of Hopwise's own that an installation has been given. Asking uses none of them up.
type Approvals struct {
	Installation string
	Grants       []approval.Grant
	// Used has the IDs of the approvals that the hop under way had used in a record of format 1 or 2.
	Used []string
	// Unattended is set if Await waits for nothing.
	Unattended bool
	// Final is the release at the end of the path. It is nil if that is not known.
	Final *render.Release
}

// Has reports whether a request is approved.
func (a Approvals) Has(request approval.Request) bool {
	return slices.Contains(a.Used, request.ID()) ||
		slices.ContainsFunc(a.Grants, func(g approval.Grant) bool { return g.Covers(request) })
}

// Await returns the outcome of waiting for a request's approval. The text says what is to be approved.
func (a Approvals) Await(request approval.Request, text string) Outcome {
	if a.Unattended || a.Has(request) {
		return Outcome{}
	}
	outcome := NeedsApproval(request.ID(), text, request.Remedy(a.Installation, "to give it"))
	var inGit []string
	for _, g := range a.Grants {
		if g.InGit {
			inGit = append(inGit, string(g.Line))
		}
	}
	if line := approval.NewLine(request.ID(), inGit); line != request.ID() {
		return outcome.With(problem.Edit("the approval in git was for another change; to give it there, add " + line + " to approved"))
	}
	return outcome
}

// AwaitWindow returns the outcome of a hop that must wait for a window to open, or for a freeze to end. The outcome is done
// if a person has let that hop, or the whole path, through.
func (a Approvals) AwaitWindow(closure window.Closure, hop plan.Hop) Outcome {
	ofHop := hop.Request(approval.OutsideWindow)
	ofPath := ofHop
	if a.Final != nil && !ofHop.Uninstall {
		ofPath.Release = a.Final
	}
	if a.Has(ofHop) || a.Has(ofPath) {
		return Outcome{}
	}
	outcome := Is(Held, "%s; the next window opens at %s", closure.Reason, closure.Opens.Format(time.RFC3339)).EndsAt(closure.Opens)
	if closure.Opens.IsZero() {
		outcome = Is(Held, "%s, and no window opens again; change the cluster file's windows or freezes", closure.Reason)
	}
	return outcome.For(AwaitsWindow).With(ofPath.Remedy(a.Installation, "to start now, in spite of the windows and freezes"))
}

// AwaitLosses returns the outcome of waiting for the approval of a hop's losses. It is done if there are none.
func (a Approvals) AwaitLosses(hop plan.Hop, losses []changeset.Loss) Outcome {
	if len(losses) == 0 {
		return Outcome{}
	}
	return a.Await(changeset.Request(hop, losses), changeset.Describe(losses))
}
