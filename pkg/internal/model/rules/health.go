package rules

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Health judges a live object by the first of these that applies: the policy's CEL, the built-in rule of the object's
// kind, or what its status says by convention. A status of an earlier generation counts under none of them.
func (p Policy) Health(ctx context.Context, u *unstructured.Unstructured, applied time.Time, vars expr.Vars) (health.Result, error) {
	if result, stale := health.Unobserved(u); stale && (u.GetDeletionTimestamp() != nil || p.Evidence(ctx, u) != NoStatus) {
		return result, nil
	}
	vars.Object = u.Object
	if p.Failed != "" {
		if failed, _, err := Holds(ctx, p.Failed, vars); failed || err != nil {
			return health.Result{State: health.Failed, Message: "meets its rule failed: " + p.Failed, By: byOwnRule}, err
		}
	}
	if p.Healthy == "" {
		result := builtInHealth(ctx, u, applied)
		if p.Failed != "" && result.State == health.Failed {
			result.State = health.Progressing
		}
		return result, nil
	}
	healthy, why, err := Holds(ctx, p.Healthy, vars)
	if healthy {
		return health.Result{By: byOwnRule}, nil
	}
	return health.Result{State: health.Progressing, Message: "does not meet its rule healthy: " + why, By: byOwnRule}, err
}

const byOwnRule = "a rule of the release or the entry"

var lineBreak = regexp.MustCompile(`\s*\n\s*`)

// Holds evaluates a condition, in which a missing field, kind or metric means "not yet". Why
// is the term that does not hold, with what is missing.
func Holds(ctx context.Context, condition string, vars expr.Vars) (holds bool, why string, err error) {
	truth, why, err := Evaluate(ctx, condition, vars)
	return truth == True, why, err
}

// Truth is the result of a condition: true, false or unknown.
type Truth int

// Unknown is for a missing field, kind or metric.
const (
	Unknown Truth = iota
	False
	True
)

// Evaluate is like Holds, for a caller that must tell false from unknown.
func Evaluate(ctx context.Context, condition string, vars expr.Vars) (truth Truth, why string, err error) {
	holds, condition, err := expr.Explain(ctx, condition, vars)
	condition = lineBreak.ReplaceAllString(strings.TrimSpace(condition), " ")
	switch {
	case errors.Is(err, expr.ErrNotYet), errors.Is(err, object.ErrNoSuchKind), errors.Is(err, expr.ErrUnknown):
		return Unknown, fmt.Sprintf("%s (%v)", condition, err), nil
	case err != nil:
		return Unknown, "", fmt.Errorf("%s: %w", condition, err)
	case holds:
		return True, condition, nil
	}
	return False, condition, nil
}
