package review

import (
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// Review is what a change will do.
type Review struct {
	Assumption string `json:"assumption"`
	// Clusters counts the clusters that were compared, whether the change touches them or not.
	Clusters int `json:"clusters"`
	// Refused is set if the agent would refuse some of the change.
	Refused bool `json:"refused"`
	// Groups has the groups with the most serious hazards first.
	Groups []*Group `json:"groups"`
}

// Group is the clusters on which one installation takes the same path, or is refused the same path. A group of cluster
// files that cannot be read has no name.
type Group struct {
	Clusters []string `json:"clusters"`
	Name     string   `json:"name"`
	Product  string   `json:"product"`
	// From is empty for a first install, and To is empty for an uninstall. Either is also empty if it cannot be known.
	From    string          `json:"from"`
	To      string          `json:"to"`
	Hops    []HopChanges    `json:"hops"`
	Hazards []hazard.Hazard `json:"hazards"`
	// Remarks say what else changes, such as a pause.
	Remarks []string `json:"remarks,omitempty"`
	// Differences has the remarks that are about only some of the clusters.
	Differences []Difference `json:"differences,omitempty"`
}

// Difference is what sets some of a group's clusters apart.
type Difference struct {
	Clusters []string `json:"clusters"`
	Remarks  []string `json:"remarks"`
}

// HopChanges is one move, with the objects that it writes and deletes.
type HopChanges struct {
	Version string    `json:"version"`
	Reason  string    `json:"reason"`
	Kind    plan.Kind `json:"kind"`
	Notes   string    `json:"notes,omitempty"`
	// Skipped has the notes of the releases that the hop passes over.
	Skipped []Skipped `json:"skipped,omitempty"`
	Images  []Image   `json:"images,omitempty"`
	// Revertible is set for an upgrade that a revert takes back even once it has finished. Revert says why, or why not.
	Revertible bool     `json:"revertible"`
	Revert     string   `json:"revert,omitempty"`
	Steps      []string `json:"steps"`
	Added      []Object `json:"added"`
	Changed    []Object `json:"changed"`
	Removed    []Object `json:"removed"`
	// Kept has the objects that leave the release, and stay in the cluster.
	Kept []Object `json:"kept"`
	// Hooks has the hooks that are new, changed or gone, and are not among the objects above.
	Hooks []Object `json:"hooks,omitempty"`
}

// Skipped is a release that a hop passes over.
type Skipped struct {
	Version string `json:"version"`
	Notes   string `json:"notes"`
}

// Object is an object that a hop concerns.
type Object struct {
	object.ID
	// Note says why the object is kept, or until when.
	Note string `json:"note,omitempty"`
	// Diff has the hunks of a unified diff.
	Diff string `json:"diff,omitempty"`
	// Metadata is set if only these labels and annotations change.
	Metadata []Key `json:"metadata,omitempty"`
	// Clusters is set if only some of the group's clusters have this change.
	Clusters []string `json:"clusters,omitempty"`
	// Variants is set if the object changes in other ways on some clusters. The first variant is the commonest, and its
	// diff is also in Diff.
	Variants []Variant `json:"variants,omitempty"`

	// edits is a digest of the diff without its context, and generated is a hook's generateName.
	edits, generated string
}

// Variant is how an object changes on some clusters.
type Variant struct {
	Clusters []string `json:"clusters"`
	Diff     string   `json:"diff"`
}

// Refused reports whether the agent would refuse the group's change.
func (g Group) Refused() bool { return len(g.Hazards) > 0 && g.Hazards[0].Refused }

func (g Group) gravity() int {
	if len(g.Hazards) == 0 {
		return 1 << 10
	}
	return g.Hazards[0].Gravity()
}
