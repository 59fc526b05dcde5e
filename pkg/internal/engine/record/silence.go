package record

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Silence is a change of a custom resource to which no controller has reacted, in a hop that went on all the same.
type Silence struct {
	ID object.ID `json:"id"`
	// APIVersion is the version in which the resource was read, such as v1.
	APIVersion string `json:"apiVersion"`
	// Since is the last version of the product that the controller may have seen.
	Since version.Version `json:"since"`
	// Baseline is how the resource was at its latest change.
	Baseline reaction.Baseline `json:"baseline"`
	// Reacted is set once the controller has begun late. When it has finished, its status may be the same as before.
	Reacted bool `json:"reacted,omitempty"`
}

// NoteSilence notes that no controller has reacted to a change by the hop under way. Only an upgrade can leave a
// controller behind, so other hops only continue a silence. One that lasts through several hops keeps its start.
func (r *Record) NoteSilence(id object.ID, apiVersion string, baseline reaction.Baseline) {
	r.NoteUnchecked("saw no controller react to its change of " + id.String())
	hop := r.Journal.Hop
	since := hop.From
	if at := slices.IndexFunc(r.Journal.Silences, func(s Silence) bool { return s.ID == id }); at >= 0 {
		since = r.Journal.Silences[at].Since
	} else if hop.Kind != plan.Upgrade {
		return
	}
	r.ForgetSilence(id)
	if since.Compare(hop.To) < 0 {
		r.Journal.Silences = append(r.Journal.Silences, Silence{ID: id, APIVersion: apiVersion, Since: since, Baseline: baseline})
	}
}

// NoteLateReaction notes that a silent resource's controller has begun its work.
func (r *Record) NoteLateReaction(id object.ID) {
	r.Journal.Silences = slices.Clone(r.Journal.Silences)
	for i, silence := range r.Journal.Silences {
		if silence.ID == id {
			r.Journal.Silences[i].Reacted = true
		}
	}
}

// ForgetSilence notes that a resource's controller has reacted after all, or that a person has vouched for that.
func (r *Record) ForgetSilence(id object.ID) {
	r.Journal.Silences = slices.DeleteFunc(slices.Clone(r.Journal.Silences), func(s Silence) bool { return s.ID == id })
}
