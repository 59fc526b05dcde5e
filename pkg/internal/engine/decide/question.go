package decide

import (
	"context"
	"errors"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Question is a rendering, or a path, that a decision in mid-hop needs. Only its answer reads files or the cluster.
type Question struct {
	about topic
	// from is the release that the planner starts at. It is nil for a first install.
	from *render.Release
	to   *catalog.Release
}

type topic int

const (
	// aboutRendering asks for one release, aboutPath for the hops to a release, and aboutPlan for the plan to the
	// entry's target.
	aboutRendering topic = iota
	aboutPath
	aboutPlan
)

// Answer has the one field that its question asks for, or an error.
type Answer struct {
	release *render.Release
	hops    []plan.Hop
	plan    *plan.Plan
	err     error
}

// Answers are renderings of one Desired. They are valid for as long as that Desired is.
type Answers map[Question]Answer

// Forget drops each answer that has an error of some kind, and reports whether there was one.
func (a Answers) Forget(isOfKind func(error) bool) bool {
	before := len(a)
	maps.DeleteFunc(a, func(_ Question, answer Answer) bool {
		if answer.plan != nil {
			return isOfKind(answer.plan.Err())
		}
		return isOfKind(answer.err) || slices.ContainsFunc(answer.hops, func(hop plan.Hop) bool { return isOfKind(hop.Err) })
	})
	return len(a) < before
}

// Answer renders what a question asks for.
func (d Desired) Answer(q Question) Answer {
	var a Answer
	switch planner := d.From(q.from); q.about {
	case aboutRendering:
		a.release, a.err = planner.Render(q.to)
	case aboutPath:
		a.hops, a.err = planner.Path(q.to)
	case aboutPlan:
		a.plan, a.err = planner.Plan()
	}
	return a
}

// Resolve calls Next until Next has no question left. It adds each new answer to answers.
func Resolve(ctx context.Context, r *record.Record, desired Desired, facts Facts, answers Answers) Decision {
	for {
		d, question := Next(ctx, r, desired, facts, answers)
		if question == nil {
			return d
		}
		answers[*question] = desired.Answer(*question)
	}
}

// errUnanswered stands in for an answer. A decision that has met it is never returned.
var errUnanswered = errors.New("it has not been rendered yet")

// inquiry has the answers so far, and the first question that had no answer.
type inquiry struct {
	answers Answers
	open    *Question
}

func (i *inquiry) ask(q Question) Answer {
	answer, known := i.answers[q]
	if known {
		return answer
	}
	if i.open == nil {
		i.open = &q
	}
	return Answer{err: errUnanswered}
}

func (i *inquiry) rendering(from *render.Release, release *catalog.Release) (*render.Release, error) {
	a := i.ask(Question{aboutRendering, from, release})
	return a.release, a.err
}

func (i *inquiry) path(from *render.Release, to *catalog.Release) ([]plan.Hop, error) {
	a := i.ask(Question{aboutPath, from, to})
	return a.hops, a.err
}

func (i *inquiry) plan(from *render.Release) (*plan.Plan, error) {
	a := i.ask(Question{about: aboutPlan, from: from})
	return a.plan, a.err
}
