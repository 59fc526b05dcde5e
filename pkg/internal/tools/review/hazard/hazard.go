// Package hazard finds, with no cluster, what could go wrong when one object
// takes the place of another. It is pure.
package hazard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Kind is a sort of hazard. The words are part of the review's JSON.
type Kind string

// The kinds.
const (
	Broken        Kind = "broken"
	NoPath        Kind = "no-path"
	Downgrade     Kind = "downgrade"
	Withdrawn     Kind = "withdrawn"
	Requires      Kind = "requires"
	Conflict      Kind = "conflict"
	MissingAPI    Kind = "missing-api"
	Immutable     Kind = "immutable"
	Data          Kind = "data"
	Uninstall     Kind = "uninstall"
	LargePrune    Kind = "large-prune"
	UnusedValues  Kind = "unused-values"
	Unsoaked      Kind = "unsoaked"
	BeyondRules   Kind = "beyond-rules"
	Unsupported   Kind = "unsupported"
	Deletion      Kind = "deletion"
	Irreversible  Kind = "irreversible"
	EditedRelease Kind = "edited-release"
	Unknown       Kind = "unknown"
	Dropped       Kind = "dropped"
	Random        Kind = "random"
	CRD           Kind = "crd"
	RBAC          Kind = "rbac"
	Restart       Kind = "restart"
)

var mostSeriousFirst = []Kind{
	Broken, NoPath, Downgrade, Withdrawn, Requires, Conflict, MissingAPI, Immutable, Data, Uninstall,
	Unsupported, BeyondRules, UnusedValues, Unsoaked, LargePrune,
	Deletion, Irreversible, EditedRelease, Unknown, Dropped, Random, CRD, RBAC, Restart,
}

// Hazard is something that a reviewer should look at.
type Hazard struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// Version is the version of the hop that has the hazard, if the hazard belongs to a hop.
	Version string `json:"version,omitempty"`
	// Again has the versions of the later hops that have the same hazard.
	Again []string `json:"again,omitempty"`
	// Refused is set if the agent would not go on.
	Refused bool `json:"refused"`
	// Clusters is set if only some of the group's clusters have the hazard.
	Clusters []string `json:"clusters,omitempty"`
	// Details has the messages of the hazards that this hazard sums up, or text that is too long for Message.
	Details []string `json:"details,omitempty"`

	// These are for Sum. Point is what the hazard says of its object: a version, a role, or images.
	Topic  Topic     `json:"-"`
	Object object.ID `json:"-"`
	Point  string    `json:"-"`
	Risks  []Risk    `json:"-"`
}

// About returns a hazard that Sum may join with others of its topic.
func (h Hazard) About(topic Topic, id object.ID, point string) Hazard {
	h.Topic = topic
	h.Object = id
	h.Point = point
	return h
}

// Versions returns the versions of the hops that have the hazard.
func (h Hazard) Versions() []string { return append([]string{h.Version}, h.Again...) }

// Warning returns a hazard that does not stop the agent.
func Warning(kind Kind, format string, args ...any) Hazard {
	return Hazard{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Refusal returns a hazard that the agent stops at.
func Refusal(kind Kind, format string, args ...any) Hazard {
	return Hazard{Kind: kind, Message: fmt.Sprintf(format, args...), Refused: true}
}

// Gravity ranks the hazard. The number is lowest for the most serious hazard.
func (h Hazard) Gravity() int {
	if h.Refused {
		return 0
	}
	return 1 + slices.Index(mostSeriousFirst, h.Kind)
}

// Sort puts the most serious hazards first, and otherwise keeps the order.
func Sort(hazards []Hazard) {
	slices.SortStableFunc(hazards, func(a, b Hazard) int { return cmp.Compare(a.Gravity(), b.Gravity()) })
}

// Some lists the first few items, and counts the rest.
func Some(items []string, separator string) string {
	const named = 4
	if len(items) <= named+1 {
		return strings.Join(items, separator)
	}
	return strings.Join(terminal.Few(items, named), separator)
}
