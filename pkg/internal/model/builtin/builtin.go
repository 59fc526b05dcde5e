// Package builtin says which kinds each version of Kubernetes serves by itself. It is pure.
package builtin

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// forever is the version of removal for an API whose removal is not planned.
const forever = 1 << 30

// betaOff is the minor version from which a new beta API is off by default.
const betaOff = 24

// lifespan has the minor version of Kubernetes that introduces a kind, and the minor version that removes it.
type lifespan struct{ Introduced, Removed int }

// unlisted has the kinds that client-go has no type for.
var unlisted = []struct {
	apiVersion, kind string
	life             lifespan
}{
	{"apiextensions.k8s.io/v1", "CustomResourceDefinition", lifespan{16, forever}},
	{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", lifespan{7, 22}},
	{"apiregistration.k8s.io/v1", "APIService", lifespan{10, forever}},
	{"apiregistration.k8s.io/v1beta1", "APIService", lifespan{7, 22}},
	{"autoscaling/v2beta1", "HorizontalPodAutoscaler", lifespan{8, 25}},
	{"autoscaling/v2beta2", "HorizontalPodAutoscaler", lifespan{12, 26}},
	{"extensions/v1beta1", "PodSecurityPolicy", lifespan{2, 16}},
	{"policy/v1beta1", "PodSecurityPolicy", lifespan{10, 25}},
}

var lifespans = sync.OnceValue(func() map[schema.GroupVersionKind]lifespan {
	all := map[schema.GroupVersionKind]lifespan{}
	for _, u := range unlisted {
		all[schema.FromAPIVersionAndKind(u.apiVersion, u.kind)] = u.life
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			continue // A list, or the options of a request.
		}
		life := lifespan{0, forever}
		typed := reflect.New(goType).Interface()
		if t, ok := typed.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, life.Introduced = t.APILifecycleIntroduced()
		}
		if t, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, life.Removed = t.APILifecycleRemoved()
		}
		all[kind] = life
	}
	return all
})

// noResource has the kinds of subresources, and of the server's own bookkeeping.
var noResource = []string{"Eviction", "RangeAllocation", "Scale", "TokenRequest"}

// Kinds returns the kinds that Kubernetes 1.minor serves with its default settings.
func Kinds(minor int) (kinds []schema.GroupVersionKind) {
	for kind, life := range lifespans() {
		exists := life.Introduced <= minor && minor < life.Removed
		if exists && onByDefault(kind, life) && !slices.Contains(noResource, kind.Kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func onByDefault(kind schema.GroupVersionKind, life lifespan) bool {
	if strings.Contains(kind.Version, "beta") {
		// A new version of an API that was already on stays on.
		return (life.Introduced < betaOff && life.Removed != forever) || kind.Group == "flowcontrol.apiserver.k8s.io"
	}
	return !strings.Contains(kind.Version, "alpha")
}

// Lacks says why Kubernetes 1.minor cannot serve a kind, or is "" if it can. Known is false for
// a kind that is not Kubernetes' own, or that may be too new or short-lived to be on record.
func Lacks(kind schema.GroupVersionKind, minor int) (why string, known bool) {
	switch life, listed := lifespans()[kind]; {
	case !listed && !strings.Contains(kind.Group, "."):
		// A CRD's group always has a dot, so this kind cannot be a custom kind.
		return "Kubernetes has no such kind", true
	case !listed:
		return "", false
	case minor >= life.Removed:
		return fmt.Sprintf("it was removed in Kubernetes 1.%d", life.Removed), true
	case minor < life.Introduced:
		return fmt.Sprintf("it comes with Kubernetes 1.%d", life.Introduced), true
	}
	return "", true
}
