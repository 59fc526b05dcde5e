package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// kinds has the versions that each kind will be served in. A kind with no name stands for a whole aggregated group.
type kinds map[schema.GroupKind][]string

func (k kinds) define(objects []*object.Object) {
	for _, d := range crd.Definitions(objects) {
		k[d.Kind] = d.Served
	}
	for _, o := range objects {
		if o.ID.Kind == "APIService" {
			version, group, _ := strings.Cut(o.ID.Name, ".")
			k[schema.GroupKind{Group: group}] = append(k[schema.GroupKind{Group: group}], version)
		}
	}
}

func (k kinds) serves(kind schema.GroupVersionKind) (served, known bool) {
	versions, known := k[kind.GroupKind()]
	if !known {
		versions, known = k[schema.GroupKind{Group: kind.Group}]
	}
	return slices.Contains(versions, kind.Version), known
}

// missingKinds returns one object for each kind that will not be served when it is needed. A component needs its kinds
// when it is applied. The kinds that actions create must be served by the end of the hop. An object that has dryRun:
// false is left out, as an operator may define its kind.
func missingKinds(
	ctx context.Context, hop plan.Hop, created []*object.Object, served *cluster.Served, defined kinds,
) (map[schema.GroupVersionKind]*object.Object, error) {
	missing := map[schema.GroupVersionKind]*object.Object{}
	for _, c := range append(slices.Clip(hop.Release.Components), render.Component{Objects: created}) {
		objects := slices.Clone(c.Objects)
		for _, hook := range c.Hooks {
			objects = append(objects, hook.Object)
		}
		defined.define(objects)
		for _, o := range objects {
			ok, known := defined.serves(o.GVK())
			if !known {
				_, err := served.Mapping(o.GVK())
				if ok = err == nil; !ok && !meta.IsNoMatchError(err) {
					return nil, fmt.Errorf("%s: %s", o.ID, err.Error()) // Not wrapped, so that it never counts as transient.
				}
			}
			if ok || missing[o.GVK()] != nil {
				continue
			}
			if policy, err := rules.For(ctx, hop.Release.Rules, o, hop.Vars()); err != nil {
				return nil, err
			} else if !policy.NoDryRun {
				missing[o.GVK()] = o
			}
		}
	}
	return missing, nil
}

func describe(kind schema.GroupVersionKind) string {
	return kind.GroupVersion().String() + " " + kind.Kind
}

func unserved(hop plan.Hop, missing map[schema.GroupVersionKind]*object.Object) error {
	if len(missing) == 0 {
		return nil
	}
	var lines []string
	for kind, o := range missing {
		lines = append(lines, fmt.Sprintf("%s (%s)", describe(kind), o.Source))
	}
	slices.Sort(lines)
	return fmt.Errorf("%s needs APIs that the cluster lacks, and that no earlier component defines:\n%s\n"+
		"install what defines them, or choose another version; "+
		"if an operator defines one as it starts, give its objects the rule dryRun: false",
		hop.To, strings.Join(lines, "\n"))
}
