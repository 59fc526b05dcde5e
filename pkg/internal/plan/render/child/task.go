// Package child runs the work that a repository's files can make endless, or crash, in child
// processes of this program. A child has no credentials and no files: it asks its parent.
package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Task is a function that runs in a child. Its input and output travel as JSON.
type Task[In, Out any] struct {
	name  string
	limit time.Duration
}

// tasks is filled while the program's variables are initialised, in parent and child alike.
var tasks = map[string]func(*Parent, []byte) ([]byte, error){}

// Define returns a task that may take as long as limit. Call it only to initialise a package's variable.
func Define[In, Out any](name string, limit time.Duration, run func(*Parent, In) (Out, error)) Task[In, Out] {
	tasks[name] = handler(run)
	return Task[In, Out]{name, limit}
}

// handler wraps a function so that its input and output are encoded. It returns the output even with an error, as a
// part of the output may still be of use.
func handler[With, In, Out any](run func(With, In) (Out, error)) func(With, []byte) ([]byte, error) {
	return func(with With, body []byte) ([]byte, error) {
		var in In
		if err := kjson.Unmarshal(body, &in); err != nil {
			return nil, err
		}
		out, err := run(with, in)
		if raw, isBytes := any(out).([]byte); isBytes {
			return raw, err
		}
		body, jsonErr := json.Marshal(out)
		return body, errors.Join(err, jsonErr)
	}
}

// Call is what a task has beside its input.
type Call struct {
	// Place is named if a limit is passed, unless the task has said where it is.
	Place   string
	answers map[string]func(struct{}, []byte) ([]byte, error)
}

// Run runs the task, and kills it when ctx ends. An error of the task keeps its text, and errors that were joined stay
// separate.
func (t Task[In, Out]) Run(ctx context.Context, call Call, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, fmt.Errorf("%s: %w", call.Place, err)
	}
	reply, err := children.run(ctx, job{Call: call, limit: t.limit, request: message{Name: t.name, Body: body}})
	if stop, ok := ctx.Value(stopKey{}).(context.CancelCauseFunc); ok && errors.Is(err, ErrLimit) {
		stop(err)
	}
	if err != nil {
		return out, err
	}
	return decode[Out](reply)
}

// Question is something that a task may ask its parent.
type Question[In, Out any] string

// Answer sets the function with which a call answers the question.
func (q Question[In, Out]) Answer(call *Call, answer func(In) (Out, error)) {
	if call.answers == nil {
		call.answers = map[string]func(struct{}, []byte) ([]byte, error){}
	}
	call.answers[string(q)] = handler(func(_ struct{}, in In) (Out, error) { return answer(in) })
}

// Ask sends the question from a task to its parent, and waits for the answer. A task asks one question at a time.
func (q Question[In, Out]) Ask(parent *Parent, in In) (out Out, err error) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	parent.send(message{Kind: question, Name: string(q), Body: body})
	return decode[Out](<-parent.messages)
}

type slowKey struct{}

// OnSlow returns a context under which notify is called for each task that has run for a second.
func OnSlow(ctx context.Context, notify func()) context.Context {
	return context.WithValue(ctx, slowKey{}, notify)
}

// Waiting is for a wait that is no task, but makes a rendering as slow. Call its result when the wait is over.
func Waiting(ctx context.Context) (done func()) {
	slow := time.AfterFunc(slowAfter, func() { notifySlow(ctx) })
	return func() { slow.Stop() }
}

type stopKey struct{}

// UntilLimit returns a context that ends once a task under it has exceeded a limit, with that error as its cause. A
// release may have a hundred endless templates, and each would otherwise run for a minute.
func UntilLimit(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	return context.WithValue(ctx, stopKey{}, cancel), func() { cancel(nil) }
}
