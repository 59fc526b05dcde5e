// Package work has what the gates, steps and repairs of one installation are given to work with.
package work

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/holdings"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/model/window"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Pass is one look at an installation, with the commit and the Installation as they were at its start.
type Pass struct {
	// Name is the name of the installation.
	Name   string
	Record *record.Record
	// Client has the installation's rights.
	Client *cluster.Client
	// Observer has Hopwise's own rights.
	Observer *cluster.Client
	// Holdings finds the data that objects hold. It keeps what it has listed for the whole pass.
	Holdings *holdings.Finder
	Timer    *step.Timer
	Calendar window.Calendar
	// Final is the release at the end of the path. It is nil if that is not known.
	Final *render.Release
	// Later has the releases that the path goes to after the hop under way.
	Later []*render.Release
	// Next is the version of the upgrade after the hop under way, or zero.
	Next version.Version
	// LaterUnknown is set if the rest of the path cannot be planned or rendered.
	LaterUnknown bool
	// AllowsHopFrom reports whether the catalog allows one hop from a version to the release of the hop under way.
	AllowsHopFrom func(version.Version) bool
	// Offline is set while there is no commit. The steps that need a commit then wait.
	Offline bool
	// DefaultSettle is the settle time for a release that sets none.
	DefaultSettle time.Duration
	// Causes keeps the explanations of earlier passes, and Hide takes the installation's secrets out of a text.
	Causes Causes
	Hide   func(string) string
	// Metrics serves promql.
	Metrics expr.Metrics
	// Entry and Spec steer the installation, from git and from the Installation.
	Entry api.Entry
	Spec  api.InstallationSpec
	// Unattended gives every approval, and skips timed waits, for a rehearsal.
	Unattended bool
	Warnings   step.Warnings
	// Save stores the record now. Other changes to it are stored when the pass ends.
	Save func(context.Context) error
	// Announce tells of work that is about to keep the pass busy.
	Announce func(what string)

	surveys map[string]*workload.Survey
	readers map[string]map[object.ID]object.ID
}

// Settle returns the settle time of the release whose rules apply now.
func (p *Pass) Settle() time.Duration {
	settle, err := time.ParseDuration(string(p.Record.Release().Settle))
	if err != nil { // The duration was validated earlier, so an error means that it is empty.
		return p.DefaultSettle
	}
	return settle
}

// VarsOf returns what CEL sees during a hop, the cluster included.
func (p *Pass) VarsOf(hop plan.Hop) expr.Vars {
	vars := hop.Vars()
	vars.Now = p.Timer.Now()
	vars.Cluster = p.Client
	return vars
}

// GuardVars is VarsOf with promql, for checks, actions and rollouts. Rules cannot use promql, as they are also
// evaluated at rest.
func (p *Pass) GuardVars(hop plan.Hop) expr.Vars {
	vars := p.VarsOf(hop)
	vars.Metrics = p.Metrics
	return vars
}

// AwaitDeclared waits for the approval that the current release declares under a name.
func (p *Pass) AwaitDeclared(name, text string) step.Outcome {
	id := p.Record.Release().Scope.Version.String() + "/" + name
	if p.Unattended || p.Record.Approve(id, p.Entry.Approved, p.Spec.Approved) {
		return step.Outcome{}
	}
	return step.NeedsApproval(id, text, problem.Run("to give it", problem.Approve(p.Name, id)))
}

// Approvals returns the approvals of Hopwise's own that the installation has been given.
func (p *Pass) Approvals() step.Approvals {
	approvals := step.Approvals{Installation: p.Name, Grants: p.Record.Journal.Grants, Unattended: p.Unattended, Final: p.Final}
	if hop := p.Record.Journal.Hop; hop != nil {
		approvals.Used = slices.DeleteFunc(slices.Clone(hop.Approved), func(id string) bool {
			return p.Record.Target.Declares(approval.Line(id).Name())
		})
	}
	return approvals
}

// Skips reports whether a condition is skipped. A rehearsal does not ask Prometheus, which watches another cluster.
func (p *Pass) Skips(condition string) bool { return p.Unattended && expr.Queries(condition) }

// UnderWay returns the run of the hop under way. A hop must be under way.
func (p *Pass) UnderWay() *Run {
	return &Run{Pass: p, Hop: p.Record.UnderWay(), Progress: p.Record.Journal.Hop}
}

// Run is a pass's work on one hop.
type Run struct {
	Pass     *Pass
	Hop      plan.Hop
	Progress *record.HopProgress
}

// Vars returns what CEL sees.
func (r *Run) Vars() expr.Vars { return r.Pass.GuardVars(r.Hop) }

// Begin returns a step's progress, and notes that it has begun if it is new.
func (r *Run) Begin(key plan.Key) *record.Step { return r.Progress.Begin(key, r.Pass.Timer.Now()) }

// Limit applies a step's timeout to its outcome.
func (r *Run) Limit(key plan.Key, timeout time.Duration, outcome step.Outcome) step.Outcome {
	return r.Pass.Timer.Limit(key.String(), timeout, outcome)
}

// Fail marks a step as one that goes on only after retry.
func (r *Run) Fail(s *record.Step, cause string) step.Outcome {
	s.Fail(r.Pass.Hide(cause), r.Pass.Spec.Retry)
	return step.Is(step.Failed, "%s", s.Failure).With(problem.Run("to run it again", problem.Retry(r.Pass.Name)))
}

// Note marks a step as done if its outcome says so.
func Note(s *record.Step, outcome step.Outcome) step.Outcome {
	if outcome.Done() {
		s.Finish()
	}
	return outcome
}

// OutcomeFromError turns a step's error into its outcome. A transient error is retried until the step's timeout.
func OutcomeFromError(outcome step.Outcome, err error) step.Outcome {
	switch {
	case err == nil:
		return outcome
	case cluster.Transient(err):
		return step.Is(step.Working, "%v", err).Polled()
	}
	return step.OfError(step.Failed, err).Polled()
}

// Judge returns the health of a live object by the hop's rules. The release need not have the object.
func (r *Run) Judge(ctx context.Context, u *unstructured.Unstructured) (rules.Policy, health.Result, error) {
	var policy rules.Policy
	vars := r.Pass.VarsOf(r.Hop)
	id := object.IDOf(u)
	if slices.ContainsFunc(r.Hop.Release.Rules, func(rule api.Rule) bool { return expr.MayMatch(rule.Select, id) }) {
		o, err := object.New(u, "the cluster")
		if err != nil {
			return policy, health.Result{}, err
		}
		if policy, err = rules.For(ctx, r.Hop.Release.Rules, o, vars); err != nil {
			return policy, health.Result{}, err
		}
	}
	result, err := policy.Health(ctx, u, time.Time{}, vars)
	return policy, result, err
}
