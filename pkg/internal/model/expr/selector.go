package expr

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Matches reports whether u meets every field of sel that is set. The selector's where sees u as object. It does not
// match an object that lacks a field which it reads.
func Matches(ctx context.Context, sel api.Selector, u *unstructured.Unstructured, vars Vars) (bool, error) {
	if !MayMatch(sel, object.IDOf(u)) {
		return false, nil
	}
	if sel.Labels != "" {
		wanted, err := parseLabels(sel.Labels)
		if err != nil || !wanted.Matches(labels.Set(u.GetLabels())) {
			return false, err
		}
	}
	if sel.Where == "" {
		return true, nil
	}
	vars.Object = u.Object
	holds, err := Eval(ctx, sel.Where, vars)
	if err != nil && !errors.Is(err, ErrNotYet) {
		return false, fmt.Errorf("where, on %s: %w", object.IDOf(u), err)
	}
	return holds, nil
}

// MayMatch is the part of Matches that needs no content. An apiVersion matches
// by its group, so that a rule outlives a change of API version.
func MayMatch(sel api.Selector, id object.ID) bool {
	return (sel.Kind == "" || sel.Kind == id.Kind) &&
		(sel.APIVersion == "" || schema.FromAPIVersionAndKind(sel.APIVersion, "").Group == id.Group) &&
		(sel.Namespace == "" || sel.Namespace == "*" || sel.Namespace == id.Namespace) &&
		(sel.Name == "" || matchesGlob(sel.Name, id.Name))
}

func matchesGlob(glob, name string) bool {
	matches, err := path.Match(glob, name)
	return err == nil && matches
}

var (
	apiVersionPattern = regexp.MustCompile(`^(v1|[a-z0-9][a-z0-9.-]*/[a-z][a-z0-9-]*)$`)
	kindPattern       = regexp.MustCompile(`^[A-Z][A-Za-z0-9-]*$`)
)

// CheckSelector returns an error for each field of sel that could never match, joined into one error.
func CheckSelector(sel api.Selector) error {
	var faults []error
	if sel.APIVersion != "" && !apiVersionPattern.MatchString(sel.APIVersion) {
		faults = append(faults, fmt.Errorf("apiVersion %q is not a group and version; "+
			"write it as in apps/v1, or v1", sel.APIVersion))
	}
	if sel.Kind != "" && !kindPattern.MatchString(sel.Kind) {
		faults = append(faults, fmt.Errorf("kind %q is not a kind; write it as a manifest does, as in Deployment", sel.Kind))
	}
	if _, err := path.Match(sel.Name, ""); err != nil {
		faults = append(faults, fmt.Errorf(`name %q is not a glob; write it as in "web-*"`, sel.Name))
	}
	if sel.Namespace != "" && sel.Namespace != "*" && len(validation.IsDNS1123Label(sel.Namespace)) > 0 {
		faults = append(faults, fmt.Errorf(`namespace %q is not a namespace; name one, or write "*" for all`, sel.Namespace))
	}
	if _, err := parseLabels(sel.Labels); err != nil {
		faults = append(faults, err)
	}
	if sel.Where != "" {
		if err := Check(sel.Where); err != nil {
			faults = append(faults, fmt.Errorf("where: %w", err))
		}
	}
	return errors.Join(faults...)
}

func parseLabels(text string) (labels.Selector, error) {
	selector, err := labels.Parse(text)
	if err != nil {
		return nil, fmt.Errorf(`labels %q is not a label selector; write it as in "app=web,tier in (a,b)"`, text)
	}
	return selector, nil
}
