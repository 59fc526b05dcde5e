package plan

import (
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Verdict says whether a release works on a version of Kubernetes. The words are part of plan's JSON.
type Verdict string

// The verdicts. A release that only does not rule a version out is not known to support it.
const (
	Supported   Verdict = "supported"
	Unsupported Verdict = "unsupported"
	Unknown     Verdict = "unknown"
)

// Support is a verdict with its reason.
type Support struct {
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
}

// SupportOf judges a release by its requires and supports.
func SupportOf(r *catalog.Release, kubernetes version.Version) Support {
	required := r.Spec.Requires.Kubernetes
	supported := r.Spec.Supports.Kubernetes
	switch {
	case !catalog.Range(required).Contains(kubernetes):
		return Support{Unsupported, fmt.Sprintf("%s requires Kubernetes %s", r.Version, required)}
	case supported == "":
		return Support{Unknown, fmt.Sprintf("%s does not say which versions of Kubernetes it supports", r.Version)}
	}
	verdict := Unsupported
	if catalog.Range(supported).Contains(kubernetes) {
		verdict = Supported
	}
	return Support{verdict, fmt.Sprintf("%s supports Kubernetes %s", r.Version, supported)}
}
