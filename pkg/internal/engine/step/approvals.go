package step

import (
	"cmp"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/model/window"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Approvals are the approvals that an installation has been given. Asking about an approval does not use it up.
type Approvals struct {
	Installation string
	// IDs has the approvals from git, the approvals from the Installation's spec, and the approvals that the hop under
	// way has used.
	IDs []string
	// Target is the version at the end of the path. It is zero if that is not known.
	Target version.Version
}

// Has reports whether the approval of a name is given for a version.
func (a Approvals) Has(at version.Version, name string) bool {
	return plan.Approves(a.IDs, at.String()+"/"+name)
}

// AwaitWindow returns the outcome of a change to a version that must wait for a window to open, or for a freeze to end.
// The outcome is done if a person has let that version, or the target, through.
func (a Approvals) AwaitWindow(closure window.Closure, to version.Version) Outcome {
	target := cmp.Or(a.Target, to)
	if a.Has(to, plan.OutsideWindow) || a.Has(target, plan.OutsideWindow) {
		return Outcome{}
	}
	outcome := Is(Held, "%s; the next window opens at %s", closure.Reason, closure.Opens.Format(time.RFC3339)).EndsAt(closure.Opens)
	if closure.Opens.IsZero() {
		outcome = Is(Held, "%s, and no window opens again; change the cluster file's windows or freezes", closure.Reason)
	}
	approve := problem.Approve(a.Installation, target.String()+"/"+plan.OutsideWindow)
	return outcome.For(AwaitsWindow).With(problem.Run("to start now", approve))
}
