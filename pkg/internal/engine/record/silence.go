package record

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/version"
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

// NoteSilence notes that no controller has reacted to a change by the hop under way. A silence that has lasted through
// several hops keeps its start.
func (r *Record) NoteSilence(id object.ID, apiVersion string, baseline reaction.Baseline) {
	hop := r.Journal.Hop
	starts := []version.Version{hop.From, hop.To}
	for _, earlier := range r.Journal.Silences {
		if earlier.ID == id {
			starts = append(starts, earlier.Since)
		}
	}
	r.ForgetSilence(id)
	silence := Silence{ID: id, APIVersion: apiVersion, Since: slices.MinFunc(starts, version.Version.Compare), Baseline: baseline}
	r.Journal.Silences = append(r.Journal.Silences, silence)
	r.NoteUnchecked("saw no controller react to its change of " + id.String())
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

// ForgetSilence notes that a resource's controller has finished, or that a person has vouched for that.
func (r *Record) ForgetSilence(id object.ID) {
	r.Journal.Silences = slices.DeleteFunc(slices.Clone(r.Journal.Silences), func(s Silence) bool { return s.ID == id })
}
