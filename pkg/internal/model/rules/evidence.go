package rules

import (
	"context"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Evidence is how a custom resource's status can show that its controller has seen a change.
type Evidence int

// The kinds of evidence.
const (
	// NoEvidence leaves only a change of the status, or of the resource's workloads.
	NoEvidence Evidence = iota
	// NoStatus is for a resource whose rule reads no status, so that there is nothing to wait for.
	NoStatus
	// Generation is an observedGeneration.
	Generation
	// RunningVersion is a field that must name the wanted version or image for the resource to be healthy.
	RunningVersion
)

var readsRunningVersion = regexp.MustCompile(`status[\w.?]*(?i:version|image|release|revision)`)

// Evidence returns the best evidence that u gives under the policy.
func (p Policy) Evidence(ctx context.Context, u *unstructured.Unstructured) Evidence {
	healthy := p.Healthy
	if healthy == "" {
		builtIn, _ := builtInFor(ctx, u)
		healthy = builtIn.Healthy
	}
	readsWanted := strings.Contains(healthy, "spec") || expr.Reads(healthy, "version") || expr.Reads(healthy, "values")
	switch {
	case healthy != "" && !strings.Contains(healthy+p.Failed, "status") && object.IDOf(u).Custom():
		return NoStatus
	case health.NamesGeneration(u):
		return Generation
	case healthy == "" && health.NamesVersion(u), readsWanted && readsRunningVersion.MatchString(healthy):
		return RunningVersion
	}
	return NoEvidence
}
