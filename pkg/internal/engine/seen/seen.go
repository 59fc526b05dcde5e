// Package seen waits for a sign that a controller has seen a change of a custom resource, and has finished it. A status
// from before the change is no such sign.
package seen

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Resource is a custom resource whose own status is healthy, or says nothing.
type Resource struct {
	Live     *unstructured.Unstructured
	State    health.State
	Evidence rules.Evidence
	// Unseen is how the resource was when the hop changed it. It is nil if no reaction is awaited.
	Unseen *reaction.Baseline
	// Changed is set if the hop has given the resource another spec.
	Changed bool
	// Content is the resource's content in the release. It is nil for the target of a patch.
	Content *object.Object
	// Seen is called once no reaction is awaited any more.
	Seen func()
}

// Baseline returns how a custom resource is before it changes. u is nil if the resource is new.
func Baseline(
	ctx context.Context, p *work.Pass, u *unstructured.Unstructured, policy rules.Policy, scope []string,
) (*reaction.Baseline, error) {
	if u == nil {
		return reaction.Before(nil, ""), nil
	}
	evidence := policy.Evidence(ctx, u)
	if evidence == rules.Generation || evidence == rules.NoStatus || p.Settle() == 0 {
		return reaction.Before(u, ""), nil
	}
	survey, err := p.Survey(ctx, scope)
	if err != nil {
		return nil, err
	}
	baseline := reaction.Before(u, survey.Digest(u.GetUID()))
	baseline.Busy = evidence == rules.NoEvidence && health.Of(u, time.Time{}).State == health.Progressing
	return baseline, nil
}

// Await is done once each resource's change has been seen, and the workloads that it controls have finished.
func Await(ctx context.Context, p *work.Pass, resources []Resource) (step.Outcome, error) {
	var awaited []Resource
	var ids []object.ID
	for _, r := range resources {
		if r.Evidence == rules.NoStatus {
			r.Seen()
			continue
		}
		awaited = append(awaited, r)
		ids = append(ids, object.IDOf(r.Live))
	}
	if len(awaited) == 0 {
		return step.Outcome{}, nil
	}
	return p.Timer.Throttle(fmt.Sprintf("controllers of %s and %d more", ids[0], len(ids)-1), func() (step.Outcome, error) {
		survey, err := p.Survey(ctx, workload.Scope(ids))
		if err != nil {
			return step.Outcome{}, err
		}
		w := waiter{pass: p, survey: survey, statusless: map[schema.GroupKind]bool{}, unconfirmed: map[object.ID]bool{}}
		var all step.Outcome
		for _, r := range awaited {
			outcome, err := w.await(ctx, r)
			if err != nil {
				return step.Outcome{}, err
			}
			all = all.And(outcome.In(object.IDOf(r.Live).String()))
		}
		all.Approvals = slices.Compact(all.Approvals)
		return all, nil
	})
}

// waiter is one look at some resources.
type waiter struct {
	pass   *work.Pass
	survey *workload.Survey
	// statusless has, for the kinds that were asked about, whether the CRD has no status.
	statusless map[schema.GroupKind]bool
	// unconfirmed has the resources that count as done, though their controllers have not reacted.
	unconfirmed map[object.ID]bool
}

func (w waiter) await(ctx context.Context, r Resource) (step.Outcome, error) {
	uid := r.Live.GetUID()
	if r.Changed && len(w.survey.Controlled(uid)) > 0 {
		w.pass.Record.Journal.Hop.MarkRestarts()
	}
	if unfinished, found := w.survey.Unfinished(workload.OwnerOf(r.Live)); found {
		return Unfinished(ctx, w.pass, unfinished), nil
	}
	if r.Unseen == nil {
		return step.Outcome{}, nil
	}
	outcome, err := w.reaction(ctx, r)
	if !outcome.Done() || err != nil {
		return outcome, err
	}
	if id := object.IDOf(r.Live); w.unconfirmed[id] {
		w.pass.Record.NoteSilence(id, r.Live.GroupVersionKind().Version, *r.Unseen)
	} else {
		w.pass.Record.ForgetSilence(id)
	}
	w.pass.Timer.Stop(silenceTimerName(r))
	r.Seen()
	return outcome, nil
}

// Unfinished is the wait for a workload that a custom resource controls.
func Unfinished(ctx context.Context, p *work.Pass, unfinished workload.Workload) step.Outcome {
	var cause string
	if u, _ := p.Observer.Read(ctx, unfinished.ID, "v1"); u != nil { // The read only adds an explanation.
		cause, _ = p.Explain(ctx, u, p.Record.Journal.Hop == nil)
	}
	return step.Is(step.Working, "its %s %s%s", unfinished.ID, unfinished.Trouble, cause)
}

func (w waiter) reaction(ctx context.Context, r Resource) (step.Outcome, error) {
	id := object.IDOf(r.Live)
	workloads := w.survey.Digest(r.Live.GetUID())
	switch {
	case w.pass.Settle() == 0:
		return step.Outcome{}, nil
	case r.State == health.Unknown && rules.HasBuiltIn(ctx, r.Live):
		return step.Is(step.Working, "its controller has written no status yet\n"+
			`check that its operator runs, and comes first; if it never gets a status, add the rule {select: {kind: %s}, healthy: "true"}`,
			id.Kind), nil
	case r.State == health.Healthy && (r.Evidence == rules.Generation || r.Unseen.Generation == 0):
		return step.Outcome{}, nil
	case workloads != "" && workloads != r.Unseen.Workloads:
		return step.Outcome{}, nil
	case r.Unseen.Busy: // Its status may have changed because the work on its last spec has ended.
	case r.Unseen.StatusReacted(r.Live) && (r.State == health.Healthy || workloads != ""):
		return step.Outcome{}, nil
	}
	if r.Live.Object["status"] == nil && workloads == "" {
		statusless, err := w.hasNoStatus(ctx, r.Live)
		if statusless || err != nil {
			return step.Outcome{}, err
		}
	}
	return w.awaitSilence(r), nil
}

func silenceTimerName(r Resource) string {
	return fmt.Sprint("silence of ", r.Live.GetUID(), " at ", r.Live.GetGeneration())
}

// awaitSilence waits for a controller that shows no clear reaction. After the settle time, silence counts as success,
// unless the operator might then never see this stop of the path. The start of the wait is not stored, so a restart
// begins the wait again.
func (w waiter) awaitSilence(r Resource) step.Outcome {
	now := w.pass.Timer.Now()
	end := w.pass.Timer.Since(silenceTimerName(r)).Add(w.pass.Settle())
	if now.Before(end) && r.Unseen.StatusReacted(r.Live) {
		return step.Settles("its controller has reacted, and its status does not say whether it has finished this change", now, end)
	}
	if now.Before(end) {
		return step.Settles("waiting for a controller to react to its change", now, end)
	}
	if !r.Unseen.Controlled() || r.Evidence == rules.RunningVersion || r.Unseen.StatusReacted(r.Live) {
		return step.Outcome{}
	}
	if w.pass.Offline {
		return step.Is(step.Held, "no controller has reacted to its change; the hop goes on once git can be read").For(step.AwaitsCommit)
	}
	request := approval.Request{Name: approval.Unconfirmed, Release: w.pass.Record.Release()}
	id := object.IDOf(r.Live)
	at := slices.IndexFunc(w.pass.Later, func(later *render.Release) bool { return changesAgain(later, id, r.Content) })
	if at < 0 && w.pass.LaterUnknown {
		return w.pass.Approvals().Await(request, fmt.Sprintf("no controller has reacted to its change within %s, "+
			"and the rest of the path, which may change it again, cannot be rendered\ncheck that the operator runs", w.pass.Settle()))
	}
	if at < 0 {
		w.unconfirmed[id] = true
		return step.Outcome{}
	}
	return w.pass.Approvals().Await(request, fmt.Sprintf(
		"no controller has reacted to its change within %s, and %s changes it again, so its operator might never see this stop\n%s",
		w.pass.Settle(), w.pass.Later[at].Scope.Version, remedyFor(id.Kind)))
}

func remedyFor(kind string) string {
	return fmt.Sprintf("check that the operator runs; a rule that names the running version would do instead, "+
		`such as {select: {kind: %s}, healthy: "object.status.version == object.spec.version"}`, kind)
}

// changesAgain reports whether a later release gives a resource another spec than its content, or may patch it. The
// content is nil for a resource that is only patched.
func changesAgain(later *render.Release, id object.ID, content *object.Object) bool {
	for _, a := range later.Actions {
		if a.Patch != nil && expr.MayMatch(plan.Selector(a, later.Scope.Namespace), id) {
			return true
		}
	}
	next := contentIn(later, id)
	return next != nil && (content == nil || !object.SameSpec(next, content))
}

// hasNoStatus reports whether a resource's CRD gives it no status to wait for.
func (w waiter) hasNoStatus(ctx context.Context, u *unstructured.Unstructured) (bool, error) {
	kind := u.GroupVersionKind()
	if statusless, known := w.statusless[kind.GroupKind()]; known {
		return statusless, nil
	}
	mapping, err := w.pass.Observer.Kinds.Find(ctx, kind)
	if err != nil {
		return false, err
	}
	id := object.ID{Group: object.CRD.Group, Kind: object.CRD.Kind, Name: mapping.Resource.GroupResource().String()}
	definition, err := w.pass.Observer.Read(ctx, id, "v1")
	if err != nil && !apierrors.IsForbidden(err) {
		return false, err
	}
	statusless := definition != nil && !definesStatus(definition, kind.Version)
	w.statusless[kind.GroupKind()] = statusless
	return statusless, nil
}

func definesStatus(definition *unstructured.Unstructured, version string) bool {
	for _, v := range object.Maps(definition.Object, "spec", "versions") {
		_, subresource, _ := unstructured.NestedFieldNoCopy(v, "subresources", "status")
		_, field, _ := unstructured.NestedFieldNoCopy(v, "schema", "openAPIV3Schema", "properties", "status")
		if v["name"] == version && (subresource || field) {
			return true
		}
	}
	return false
}
