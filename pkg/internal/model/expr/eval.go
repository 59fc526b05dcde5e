// Package expr evaluates the CEL conditions and the selectors of a release.
package expr

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
)

// ErrNotYet marks a missing key, field or index. Objects gain their fields
// over time, so callers read it as "not yet" rather than as a failure.
var ErrNotYet = errors.New("not yet")

// Vars is what an expression sees. A nil Object or Unit is null.
type Vars struct {
	Object, Unit, Values map[string]any
	Version, From        string
	Now                  time.Time
	// SecretValues is set if some of Values are secret.
	SecretValues bool
	// Hide takes out of a text the secrets that a template may have put into the expression. It may be nil.
	Hide func(string) string
	// Cluster serves get and list, which fail if Cluster is nil.
	Cluster Reader
	// Metrics serves promql, whose result is unknown if Metrics is nil.
	Metrics Metrics
}

// Eval reports whether the condition holds.
func Eval(ctx context.Context, source string, vars Vars) (bool, error) {
	return eval(ctx, source, vars, vars.reads(ctx))
}

// Explain is like Eval, but also says which part of the condition does not hold. That part is the term of a top-level
// && that gives the same outcome by itself, or else the whole condition. The values that promql gave are appended to
// the part.
func Explain(ctx context.Context, source string, vars Vars) (holds bool, part string, err error) {
	reads := vars.reads(ctx)
	holds, err = eval(ctx, source, vars, reads)
	if p, _ := compile(source); p != nil && !holds {
		for _, term := range p.terms {
			if termHolds, termErr := eval(ctx, term, vars, reads); !termHolds && fmt.Sprint(termErr) == fmt.Sprint(err) {
				return false, term + reads.queries.describe(), err
			}
		}
	}
	return holds, source + reads.queries.describe(), err
}

func (v Vars) reads(ctx context.Context) *cluster {
	return &cluster{ctx: ctx, reader: v.Cluster, queries: &queries{ctx: ctx, ask: v.Metrics, answers: map[string]float64{}}}
}

func eval(ctx context.Context, source string, vars Vars, reads *cluster) (bool, error) {
	p, err := compile(source)
	if err != nil {
		return false, err
	}
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	weights := &weightCounter{}
	result, _, err := p.ContextEval(limited, vars.bindings(reads, weights))
	seesSecrets := func() bool {
		readsSecretValues := vars.SecretValues && slices.Contains(p.names, "values")
		return reads.sawSecret || readsSecretValues || isSecret(vars.Object) || isSecret(vars.Unit) || vars.hide(source) != source
	}
	switch {
	case reads.queries.err != nil && slices.Contains(p.names, metricsVariable):
		return false, reads.hideOperands(reads.queries.err, vars.hide(source), seesSecrets())
	case err == nil:
		return truth(result)
	case reads.err != nil:
		return false, reads.hideOperands(reads.err, vars.hide(source), seesSecrets())
	case ctx.Err() != nil:
		return false, ctx.Err()
	case weights.total > weightLimit:
		return false, errTooHeavy
	case limited.Err() != nil:
		return false, fmt.Errorf("the expression takes more than the limit of %.0f seconds; make it do less", timeLimit.Seconds())
	}
	if seesSecrets() {
		err = withoutValues(err, vars.hide(source))
	}
	return false, classify(err)
}

func (v Vars) hide(text string) string {
	if v.Hide == nil {
		return text
	}
	return v.Hide(text)
}

// hiddenError is an error whose text has been cleared of secrets.
type hiddenError struct {
	error
	text string
}

func (e hiddenError) Error() string { return e.text }
func (e hiddenError) Unwrap() error { return e.error }

// hideOperands takes out of a server's error the names and the parts of queries that the expression has worked out, as it
// may have made them from secrets.
func (c *cluster) hideOperands(err error, source string, seesSecrets bool) error {
	if !seesSecrets {
		return err
	}
	var operands secret.Set
	for _, operand := range slices.Concat(c.operands, c.queries.operands) {
		if !strings.Contains(source, operand) {
			operands.AddValues(operand)
		}
	}
	return hiddenError{err, operands.Hide(err.Error())}
}

func (v Vars) bindings(reads *cluster, weights *weightCounter) map[string]any {
	return map[string]any{
		"object":        nullable(v.Object),
		"unit":          nullable(v.Unit),
		"values":        func() any { return wholeNumbers(v.Values) },
		"version":       v.Version,
		"from":          v.From,
		"now":           v.Now,
		clusterVariable: reads,
		metricsVariable: reads.queries,
		counterVariable: weights,
	}
}

func nullable(object map[string]any) any {
	if object == nil {
		return types.NullValue
	}
	return object
}

// wholeNumbers turns 3.0 into 3. CEL has no arithmetic across int and double, and values that went through JSON must
// act like values read from a file.
func wholeNumbers(value any) any {
	switch value := value.(type) {
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<63 {
			return int64(value)
		}
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[key] = wholeNumbers(field)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = wholeNumbers(item)
		}
		return items
	}
	return value
}

func truth(result ref.Val) (bool, error) {
	switch result := result.(type) {
	case types.Bool:
		return bool(result), nil
	case types.Null:
		return false, fmt.Errorf("%w: the result is null", ErrNotYet)
	}
	return false, notACondition(result.Type().TypeName())
}

func isSecret(content map[string]any) bool { return content["kind"] == "Secret" }

// harmless matches the start of a message of cel-go, where that start is known to quote no value.
var harmless = regexp.MustCompile(
	`^(no such (key|overload|attribute)|index out of bounds|index '|optional\.none\(\) dereference|(division|modulus) by zero|` +
		`type conversion error from '[\w.]+' to '[\w.]+'|invalid RFC 3339 timestamp|error parsing regexp|unknown time zone|\w+ overflow)`,
)

// withoutValues removes from an error the text that may quote a value. It is for an evaluation that has seen a secret,
// which a message could quote in any encoding.
func withoutValues(err error, source string) error {
	lead := harmless.FindString(err.Error())
	rest := strings.TrimPrefix(err.Error()[len(lead):], ": ")
	switch {
	case errors.As(err, &interpreter.EvalCancelledError{}), lead != "" && strings.Contains(source, rest):
		return err
	case lead == "":
		return errors.New("the expression fails, and the cause is not shown, as it may quote a secret")
	}
	return errors.New(lead + " (the rest may quote a secret)")
}

// missingPrefixes has the starts of cel-go's messages for something missing. cel-go exports no type for those errors.
var missingPrefixes = []string{"no such key", "index out of bounds", "index '", "optional.none() dereference"}

func classify(err error) error {
	var cancelled interpreter.EvalCancelledError
	if errors.As(err, &cancelled) && cancelled.Cause == interpreter.CostLimitExceeded {
		return fmt.Errorf("the expression takes more than %d steps; list one namespace, or avoid a loop within a loop", costLimit)
	}
	for _, prefix := range missingPrefixes {
		if strings.HasPrefix(err.Error(), prefix) {
			return fmt.Errorf("%w: %w", ErrNotYet, err)
		}
	}
	return err
}
