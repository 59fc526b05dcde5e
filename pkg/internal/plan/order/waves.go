// Package order sorts a component's objects into waves that can each be applied at once.
// cli-utils' graph does the sorting, with edges of ours for tiers, CRDs and webhooks.
package order

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Wave is applied after the waves before it, once Needs are healthy. Nothing else is waited for: a
// PersistentVolumeClaim, for example, may get healthy only once a pod uses it.
type Wave struct {
	Objects []*object.Object
	Needs   []*object.Object
}

// The tiers, which give the earliest wave of each kind. Pods must not start before what they read has changed.
const (
	namespacesAndCRDs = iota
	settings
	bindings // Without the right to bind, a user is refused a binding whose role is not there yet.
	workloads
	gates
)

var settingKinds = map[string][]string{
	"": {
		"ServiceAccount",
		"Secret",
		"ConfigMap",
		"Service",
		"PersistentVolume",
		"PersistentVolumeClaim",
		"LimitRange",
		"ResourceQuota",
	},
	"rbac.authorization.k8s.io": {"Role", "ClusterRole"},
	"networking.k8s.io":         {"NetworkPolicy"},
	"scheduling.k8s.io":         {"PriorityClass"},
	"storage.k8s.io":            {"StorageClass"},
	"node.k8s.io":               {"RuntimeClass"},
}

func tier(kind schema.GroupKind) int {
	switch {
	case kind == object.CRD || kind == object.Namespace:
		return namespacesAndCRDs
	case slices.Contains(settingKinds[kind.Group], kind.Kind):
		return settings
	case kind.Group == "rbac.authorization.k8s.io":
		return bindings
	case isWebhook(kind) || kind == apiService:
		return gates
	}
	return workloads
}

// IsSetting reports whether an object is one that pods read or run under, and that runs nothing itself.
func IsSetting(id object.ID) bool {
	return tier(id.GroupKind()) == settings || tier(id.GroupKind()) == bindings
}

// sortWaves sorts objects by their kinds, their webhooks and their depends-on annotations.
func sortWaves(objects []*object.Object) ([]Wave, error) {
	g, err := newGraph(objects)
	if err != nil {
		return nil, err
	}
	levels, err := g.Sort()
	if err != nil {
		return nil, err
	}
	levelOf := map[cliobject.ObjMetadata]int{}
	waves := make([]Wave, len(levels))
	for i, level := range levels {
		for _, v := range level {
			levelOf[v] = i
			waves[i].Needs = append(waves[i].Needs, g.needs(v)...)
		}
		slices.SortFunc(waves[i].Needs, func(a, b *object.Object) int { return a.ID.Compare(b.ID) })
		waves[i].Needs = slices.Compact(waves[i].Needs)
	}
	for _, o := range objects {
		wave := &waves[levelOf[g.vertex(o)]]
		wave.Objects = append(wave.Objects, o)
	}
	return slices.DeleteFunc(waves, func(w Wave) bool { return len(w.Objects) == 0 }), nil
}

// Removal returns the groups in which to delete objects, each gone before the
// next: custom resources while their controller still runs, then the waves in reverse.
func Removal(objects []*object.Object) [][]*object.Object {
	waves, err := Waves(objects)
	if err != nil { // Objects of different releases can contradict each other.
		waves = []Wave{{Objects: objects}}
	}
	var custom, builtIn [][]*object.Object
	for _, wave := range slices.Backward(waves) {
		custom = append(custom, slices.DeleteFunc(slices.Clone(wave.Objects), func(o *object.Object) bool { return !o.ID.Custom() }))
		builtIn = append(builtIn, slices.DeleteFunc(wave.Objects, func(o *object.Object) bool { return o.ID.Custom() }))
	}
	return slices.DeleteFunc(append(custom, builtIn...), func(group []*object.Object) bool { return len(group) == 0 })
}
