package record

import (
	"encoding/json"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Journal is the part of the record that changes with each step.
type Journal struct {
	// Hop is the hop under way, or nil.
	Hop *HopProgress `json:"hop,omitempty"`
	// Interrupted is the hop whose place an uninstall has taken. It goes on if the uninstall is canceled.
	Interrupted *Interrupted `json:"interrupted,omitempty"`
	// RolledBack keeps a failed hop from being taken again as it is.
	RolledBack *Failure `json:"rolledBack,omitempty"`
	// Repeats warns, from a rollback until the next hop, of actions that had run and will run again.
	Repeats string `json:"repeats,omitempty"`
	// Unchecked lists what the latest hops could not confirm before they went on. The status shows it until a later
	// commit begins a hop.
	Unchecked []string `json:"unchecked,omitempty"`
	// Silences has the custom resources to whose last change no controller has reacted.
	Silences []Silence `json:"silences,omitempty"`
	// Spent has approvals that were used, and are yet to be taken out of the Installation's spec.
	Spent []string `json:"spent,omitempty"`
	// Grants has each of Hopwise's own approvals that the spec or the cluster file lists.
	Grants []approval.Grant `json:"grants,omitempty"`
	// Past has the versions at which something happened that a downgrade must know of, oldest first.
	Past []PastVersion `json:"past,omitempty"`
	// LeftBehind has the data that hops have left behind by approval, and that no release has used since.
	LeftBehind []LeftBehind `json:"leftBehind,omitempty"`
	// Epoch counts the times after which an earlier hop could be taken again.
	Epoch int `json:"epoch,omitempty"`
	// Helm is NAMESPACE/NAME of the Helm release that was adopted, while Helm's record of it remains.
	Helm string `json:"helm,omitempty"`
	// OldOwners has the objects of Flux or Argo CD that had a hold on what was adopted, until all of them are gone.
	OldOwners OldOwners `json:"oldOwners,omitzero"`
	// Cluster names the cluster file that the record follows, if that is not the file that its release was rendered
	// for.
	Cluster string `json:"cluster,omitempty"`
	// Access is the access that git last gave, kept for a run that cannot reach git.
	Access Access `json:"manner,omitzero"`
}

// Interrupted is a hop that was set aside, with its release.
type Interrupted struct {
	Hop     *HopProgress
	Release *render.Release
}

type storedInterruption struct {
	Hop     *HopProgress   `json:"hop"`
	Release *StoredRelease `json:"release"`
}

// MarshalJSON gives the release its stored form.
func (i Interrupted) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedInterruption{i.Hop, storeRelease(i.Release)})
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (i *Interrupted) UnmarshalJSON(data []byte) error {
	var stored storedInterruption
	err := json.Unmarshal(data, &stored)
	*i = Interrupted{stored.Hop, stored.Release.release()}
	return err
}

// Access is the part of a cluster's entry that drift repair must obey.
type Access struct {
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Paused is set while the entry is paused, or is not in the cluster file.
	Paused bool `json:"untouched,omitempty"`
}

// Failure is a hop that failed and was rolled back.
type Failure struct {
	// Inputs is the Inputs of the failed release. Retry is the Installation's spec.retry at the time of the failure.
	Inputs  string `json:"inputs"`
	Retry   int64  `json:"retry,omitempty"`
	Message string `json:"message"`
}

// SetAccess notes how the newest commit lets the installation be written to.
func (r *Record) SetAccess(access Access) { r.Journal.Access = access }

// BindTo binds the record to a cluster file.
func (r *Record) BindTo(cluster string) {
	if r.Release() != nil && r.Cluster() != cluster {
		r.Journal.Cluster = cluster
	}
}

// maxUnchecked keeps a status short.
const maxUnchecked = 5

// NoteUnchecked notes something that the hop under way could not confirm before it went on.
func (r *Record) NoteUnchecked(text string) {
	text = r.Journal.Hop.String() + " " + text
	if notes := r.Journal.Unchecked; !slices.Contains(notes, text) {
		r.Journal.Unchecked = append(slices.Clip(notes[max(len(notes)+1-maxUnchecked, 0):]), text)
	}
}

// ForgetHelm notes that Helm's own record of what was adopted is gone.
func (r *Record) ForgetHelm() { r.Journal.Helm = "" }

// ForgetRollback forgets the hop that was rolled back. It is called when git no longer asks for that hop.
func (r *Record) ForgetRollback() { r.Journal.RolledBack = nil }

// OldOwners are objects of Flux or Argo CD.
type OldOwners struct {
	// Writers wrote the product's objects.
	Writers []object.ID `json:"writers,omitempty"`
	// Others wrote the writers, or something that the product needs.
	Others []object.ID `json:"others,omitempty"`
}

// ForgetOldOwners notes that the old owners are gone.
func (r *Record) ForgetOldOwners() { r.Journal.OldOwners = OldOwners{} }
