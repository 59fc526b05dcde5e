package execute

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/seen"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// operand is the state, at one moment, of an object of one of the product's CRDs, whoever created the object.
type operand struct {
	id object.ID
	workload.Owner
	// health is judged from the object's own status.
	health step.Outcome
	// digest changes while the operator works on the object.
	digest string
}

func hasOperands(run *work.Run) bool {
	operands := run.Progress.Operands
	return run.Progress.Restarts && operands != nil && len(operands.UIDs) > 0
}

// noteOperands records the objects of the product's CRDs that control workloads, and are healthy. It names the
// unhealthy objects in a note, as the hop does not wait for them.
func (e *Executor) noteOperands(ctx context.Context, run *work.Run) error {
	objects := run.Hop.Release.Objects()
	if e.pass.Record.Installed != nil {
		objects = append(objects, e.pass.Record.Installed.Objects()...)
	}
	defined := map[schema.GroupKind]bool{}
	for _, d := range crd.Definitions(objects) {
		defined[d.Kind] = true
	}
	if len(defined) == 0 {
		return nil
	}
	survey, err := e.pass.Survey(ctx, workload.Everywhere)
	if err != nil {
		return err
	}
	var noted record.Operands
	for _, kind := range survey.Kinds() {
		if defined[kind] {
			noted.Kinds = append(noted.Kinds, metav1.GroupKind(kind))
		}
	}
	slices.SortFunc(noted.Kinds, func(a, b metav1.GroupKind) int { return strings.Compare(a.String(), b.String()) })
	before := *run
	if installed := e.pass.Record.Installed; installed != nil { // The new rules may ask for what only the new operator writes.
		before.Hop = plan.Hop{Release: installed}
	}
	operands, err := e.listOperands(ctx, &before, survey, noted.Kinds, func(uid types.UID) bool { return len(survey.Controlled(uid)) > 0 })
	if err != nil {
		return err
	}
	var unhealthy []string
	for _, o := range operands {
		if _, unfinished := survey.Unfinished(o.Owner); unfinished || !o.health.Done() {
			unhealthy = append(unhealthy, o.id.String())
		} else {
			noted.UIDs = append(noted.UIDs, o.UID)
		}
	}
	if len(unhealthy) > 0 {
		e.pass.Record.NoteUnchecked("does not wait for what was unhealthy before it: " + terminal.Some(unhealthy, 10))
	}
	run.Progress.SetOperands(noted)
	return nil
}

// listOperands judges the wanted objects of the given kinds, a page at a time. It keeps only the results, and not the
// objects.
func (e *Executor) listOperands(
	ctx context.Context, run *work.Run, survey *workload.Survey, kinds []metav1.GroupKind, wanted func(types.UID) bool,
) ([]operand, error) {
	var operands []operand
	visit := func(u *unstructured.Unstructured) error {
		if !wanted(u.GetUID()) || u.GetDeletionTimestamp() != nil {
			return nil
		}
		_, result, err := run.Judge(ctx, u)
		if err != nil {
			return fmt.Errorf("%s: %w", object.IDOf(u), err)
		}
		operands = append(operands, operand{
			id: object.IDOf(u), Owner: workload.OwnerOf(u), health: step.Judge(result),
			digest: reaction.Progress(u) + survey.Digest(u.GetUID()),
		})
		return nil
	}
	for _, kind := range kinds {
		err := workload.Each(ctx, e.pass.Observer, schema.GroupKind(kind), workload.Everywhere, visit)
		beforeHop := run.Progress.Operands == nil
		if apierrors.IsForbidden(err) || (beforeHop && workload.Unlistable(err)) {
			e.pass.Record.NoteUnchecked("does not wait for what it cannot list: " + err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	return operands, nil
}

// watchOperands is done if the operands that were healthy before the hop are healthy now. It notes each operand that has changed.
func (e *Executor) watchOperands(ctx context.Context, run *work.Run) (step.Outcome, error) {
	survey, err := e.pass.Survey(ctx, workload.Everywhere)
	if err != nil {
		return step.Outcome{}, err
	}
	noted := run.Progress.Operands
	operands, err := e.listOperands(ctx, run, survey, noted.Kinds, sets.New(noted.UIDs...).Has)
	if err != nil {
		return step.Outcome{}, err
	}
	var first step.Outcome
	healthy := 0
	for _, o := range operands {
		e.noteChange(o)
		unfinished, rolling := survey.Unfinished(o.Owner)
		switch {
		case o.health.Done() && !rolling:
			healthy++
		case !first.Done():
		case rolling:
			first = seen.Unfinished(ctx, e.pass, unfinished).In(o.id.String())
		default:
			first = o.health.In(o.id.String())
		}
	}
	if !first.Done() {
		first.Message = fmt.Sprintf("operands: %d of %d healthy; %s", healthy, len(operands), first.Message)
	}
	return first, nil
}

// noteChange restarts the settle time if an operand has changed. The first change of each operand also restarts the
// timeout, as an operator may work on its resources one after the other.
func (e *Executor) noteChange(o operand) {
	s := &e.attempt.steady
	if s.operands == nil {
		s.operands = map[types.UID]string{}
		s.moved = map[types.UID]bool{}
	}
	last, known := s.operands[o.UID]
	s.operands[o.UID] = o.digest
	if !known || last == o.digest {
		return
	}
	s.since = time.Time{}
	s.changing = "; " + o.id.String() + " has changed last"
	if !s.moved[o.UID] {
		s.moved[o.UID] = true
		e.pass.Timer.Stop("health")
	}
}
