package action

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// KindOf returns the kind that a selector of live objects means. Without an
// apiVersion, the core group wins, and any other choice of groups is an error.
func KindOf(served *cluster.Served, sel api.Selector) (schema.GroupVersionKind, error) {
	if sel.APIVersion != "" {
		return schema.FromAPIVersionAndKind(sel.APIVersion, sel.Kind), nil
	}
	groups := served.Groups(sel.Kind)
	slices.Sort(groups)
	if len(groups) > 1 && groups[0] != "" {
		return schema.GroupVersionKind{}, fmt.Errorf("the kind %s is in %s\n"+
			"add apiVersion to the selector", sel.Kind, strings.Join(groups, " and "))
	}
	if len(groups) == 0 {
		return schema.GroupVersionKind{Kind: sel.Kind}, nil
	}
	return schema.GroupVersionKind{Group: groups[0], Kind: sel.Kind}, nil
}

// Select returns the live objects that a selector picks, sorted by namespace and name.
func Select(ctx context.Context, client *cluster.Client, sel api.Selector, vars expr.Vars) ([]*unstructured.Unstructured, error) {
	served, err := client.Kinds.Refresh(ctx) // An earlier step may have changed the kind's versions.
	if err != nil {
		return nil, err
	}
	kind, err := KindOf(served, sel)
	if err != nil {
		return nil, err
	}
	mapping, err := served.Nearest(kind)
	if cluster.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if kind.Version == "" {
		kind = mapping.GroupVersionKind
	}
	if !served.Namespaced[mapping.GroupVersionKind] || sel.Namespace == "*" {
		sel.Namespace = ""
	}
	var selected []*unstructured.Unstructured
	err = client.Pages(ctx, kind, sel.Namespace, sel.Labels, func(page []unstructured.Unstructured) error {
		for _, u := range page {
			matches, err := expr.Matches(ctx, sel, &u, vars)
			if err != nil {
				return fmt.Errorf("select, on %s: %w", object.IDOf(&u), err)
			}
			if matches {
				selected = append(selected, &u)
			}
		}
		return nil
	})
	return selected, err
}

// Unmatched is the error of a patch or delete that finds nothing.
func Unmatched(sel api.Selector) error {
	where := "in the namespace " + sel.Namespace
	if sel.Namespace == "*" {
		where = "in any namespace"
	}
	return fmt.Errorf("its selector matches no %s %s\n"+
		"correct it, or add optional: true", strings.TrimSpace(sel.Kind+" "+sel.Name), where)
}
