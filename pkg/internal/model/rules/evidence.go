package rules

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Evidence is how a custom resource's status can show that its controller has seen a change.
type Evidence int

// The kinds of evidence.
const (
	// NoEvidence means that only a change of the status, or of the resource's workloads, can show a reaction.
	NoEvidence Evidence = iota
	// NoStatus is for a resource whose rule reads no status, so that there is nothing to wait for.
	NoStatus
	// Generation means that the status has an observedGeneration.
	Generation
	// RunningVersion means that a field of the status must name the wanted version or image for the resource to be
	// healthy.
	RunningVersion
)

var (
	readsRunning = regexp.MustCompile(`status[\w.?]*(?i:version|image|release|revision)`)
	readsWanted  = regexp.MustCompile(`\bspec\b|target|(^|[^.\w])(version|values)\b`)
	guard        = regexp.MustCompile(`!has\(object\.([\w.]+)\)`)
)

// comparesVersion reports whether a term of a rule compares u's running version with the wanted version. It does not if
// the term has a guard such as !has(object.spec.image), and u lacks that field.
func comparesVersion(term string, u *unstructured.Unstructured) bool {
	for _, match := range guard.FindAllStringSubmatch(term, -1) {
		if _, found, _ := unstructured.NestedFieldNoCopy(u.Object, strings.Split(match[1], ".")...); !found {
			return false
		}
	}
	return readsRunning.MatchString(term) && readsWanted.MatchString(term)
}

// Evidence returns the best evidence that u gives under the policy.
func (p Policy) Evidence(ctx context.Context, u *unstructured.Unstructured) Evidence {
	healthy := p.Healthy
	if healthy == "" {
		builtIn, _ := builtInFor(ctx, u)
		healthy = builtIn.Healthy
	}
	compares := func(term string) bool { return comparesVersion(term, u) }
	switch {
	case healthy != "" && !strings.Contains(healthy+p.Failed, "status") && object.IDOf(u).Custom():
		return NoStatus
	case health.NamesGeneration(u):
		return Generation
	case healthy == "" && health.NamesVersion(u), slices.ContainsFunc(strings.Split(healthy, "&&"), compares):
		return RunningVersion
	}
	return NoEvidence
}
