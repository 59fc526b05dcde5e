package chart

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/builtin"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// DefaultKubernetesVersion is the version that client-go is made for.
const DefaultKubernetesVersion = "v1.37.0"

// APIs is a set of GROUP/VERSION and GROUP/VERSION/KIND, as in .Capabilities.APIVersions.
type APIs map[string]bool

// DefaultAPIs returns the APIs that a version of Kubernetes serves by itself.
func DefaultAPIs(kubernetes string) APIs {
	v, _ := version.ParseKubernetes(kubernetes) // The catalog has checked it.
	apis, _ := defaultAPIs.Get(v.Minor(), func() (APIs, error) {
		apis := APIs{}
		for _, kind := range builtin.Kinds(int(v.Minor())) {
			apis.Add(kind)
		}
		return apis, nil
	})
	return maps.Clone(apis)
}

var defaultAPIs memo.Table[uint64, APIs]

// Add adds a kind.
func (a APIs) Add(kind schema.GroupVersionKind) {
	a[kind.GroupVersion().String()] = true
	a[kind.GroupVersion().String()+"/"+kind.Kind] = true
}

// With returns a copy that also has what the CRDs serve.
func (a APIs) With(crds []manifest.Definition) APIs {
	all := maps.Clone(a)
	for _, crd := range crds {
		for _, version := range crd.Versions {
			all.Add(schema.GroupVersionKind{Group: crd.Group, Version: version, Kind: crd.Kind})
		}
	}
	return all
}

// Answers returns the APIs that Result.Asked names: each by itself, or by GROUP/*.
func (a APIs) Answers(asked []string) []string {
	var found []string
	for api := range a {
		group, _, _ := strings.Cut(api, "/")
		_, byName := slices.BinarySearch(asked, api)
		_, byGroup := slices.BinarySearch(asked, group+"/*")
		if byName || byGroup {
			found = append(found, api)
		}
	}
	slices.Sort(found)
	return found
}

// capabilities is Helm's .Capabilities, with a list of APIs that can record what it was asked.
type capabilities struct {
	KubeVersion common.KubeVersion
	APIVersions any
	HelmVersion any
}

// asker is a function, and not a struct, so that it survives a chart's deepCopy.
type asker func(api string) bool

// Has is what charts call.
func (a asker) Has(api string) bool { return a(api) }

// MarshalJSON lets a chart print a context that holds the list.
func (asker) MarshalJSON() ([]byte, error) { return json.Marshal([]string{}) }

var (
	listUse   = regexp.MustCompile(`\bAPIVersions\b(\)?\.Has\b)?`)
	groupName = regexp.MustCompile(`([a-z][a-z0-9.-]*)/(?:v\d|%)|"([a-z][a-z0-9.-]*)/?"`)
)

// view returns .Capabilities.APIVersions, and notes in asked what the chart can learn from it.
// A chart that does more than call Has gets the real list, and is taken to ask about each group that its texts name.
func (a APIs) view(texts []string, asked map[string]bool, denied func(api string)) any {
	if !slices.ContainsFunc(texts, readsWholeList) {
		return asker(func(api string) bool {
			asked[api] = true
			if !a[api] {
				denied(api)
			}
			return a[api]
		})
	}
	for _, text := range texts {
		for _, match := range groupName.FindAllStringSubmatch(text, -1) {
			asked[match[1]+match[2]+"/*"] = true
		}
	}
	return common.VersionSet(slices.Sorted(maps.Keys(a)))
}

func readsWholeList(text string) bool {
	return strings.Contains(text, "APIVersions") &&
		slices.ContainsFunc(listUse.FindAllStringSubmatch(text, -1), func(match []string) bool { return match[1] == "" })
}
