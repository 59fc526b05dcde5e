package record

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// AcceptedLoss is a changeset.Loss that a person has approved.
type AcceptedLoss struct {
	Data    object.ID `json:"data"`
	Holder  object.ID `json:"holder,omitzero"`
	Deleted bool      `json:"deleted,omitempty"`
	// Outdated is set for data of another version that the hop may use again.
	Outdated bool `json:"outdated,omitempty"`
}

func acceptedOf(l changeset.Loss) AcceptedLoss {
	accepted := AcceptedLoss{Data: l.Data, Deleted: l.Deleted, Outdated: !l.LeftAt.IsZero()}
	if !l.Deleted { // Data that may be deleted may be so in any way.
		accepted.Holder = l.Holder
	}
	return accepted
}

// Accept notes that losses are approved, for as long as the hop lasts.
func (h *HopProgress) Accept(losses []changeset.Loss) {
	for _, loss := range h.Unaccepted(losses) {
		h.Accepted = append(h.Accepted, acceptedOf(loss))
	}
}

// Unaccepted returns the losses that have not been approved for the hop.
func (h *HopProgress) Unaccepted(losses []changeset.Loss) []changeset.Loss {
	if len(losses) == 0 {
		return nil
	}
	accepted := sets.New(h.Accepted...)
	return slices.DeleteFunc(slices.Clone(losses), func(l changeset.Loss) bool { return accepted.Has(acceptedOf(l)) })
}

// maxLeftBehind bounds the journal.
const maxLeftBehind = 2000

// LeftBehind is data that went out of use at a version, which the data still has.
type LeftBehind struct {
	Data    object.ID       `json:"data"`
	Holder  object.ID       `json:"holder,omitzero"`
	Version version.Version `json:"version"`
}

// LeftBehindFor returns the data that was left behind, and that a release would use again.
func (r *Record) LeftBehindFor(release *render.Release) []LeftBehind {
	if len(r.Journal.LeftBehind) == 0 {
		return nil
	}
	used := changeset.Used(release.Objects())
	return slices.DeleteFunc(slices.Clone(r.Journal.LeftBehind), func(left LeftBehind) bool {
		return !used.HasAny(left.Data, left.Holder)
	})
}

// noteLeftBehind is called when a hop to a release has ended.
func (r *Record) noteLeftBehind(hop *HopProgress, release *render.Release) {
	all := slices.Clone(r.Journal.LeftBehind)
	for _, loss := range hop.Accepted {
		if !loss.Deleted && !loss.Outdated {
			all = append(all, LeftBehind{Data: loss.Data, Holder: loss.Holder, Version: hop.From})
		}
	}
	r.Journal.LeftBehind = all[max(len(all)-maxLeftBehind, 0):]
	if hop.Kind != plan.Uninstall {
		inUse := sets.New(r.LeftBehindFor(release)...)
		r.Journal.LeftBehind = slices.DeleteFunc(r.Journal.LeftBehind, inUse.Has)
	}
}
