package record

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/reaction"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// State says what is known of an entry's live object. The words are stored.
type State string

// The states.
const (
	// Pending means that the object is about to get its content, and may or may not have it.
	Pending State = "pending"
	// Applied means that the object has been given its content.
	Applied State = "applied"
	// Drifted means that the object had lost its content, and is about to be repaired or has just been repaired.
	Drifted State = "drifted"
	// Adopting means that the object was found installed, and is about to get Hopwise's marks.
	Adopting State = "adopting"
	// Adopted means that the object has those marks, and Hopwise has yet to apply it.
	Adopted State = "adopted"
	// Removing means that the object has left the release, and may have been deleted.
	Removing State = "removing"
	// Kept means that the object has left the release, and stays for the entry's Reason.
	Kept State = "kept"
	// Deleted means that an action has deleted the object. It stays deleted until its component is next applied.
	Deleted State = "deleted"
)

// Entry is one object of the inventory. It is recorded before the object is first written.
type Entry struct {
	// Object is the content last recorded, which drift is repaired to.
	Object *object.Object `json:"-"`
	State  State          `json:"state"`
	// UID is empty until a write has been seen to succeed.
	UID types.UID `json:"uid,omitempty"`
	// Stage is the place of the object's component in its release. Objects are deleted in reverse order.
	Stage int `json:"stage,omitempty"`
	Baseline
	// Differs is set, until the object is taken over, if it was adopted though it does not have its content.
	Differs bool `json:"differs,omitempty"`
	// Healthy is set once cli-utils has seen the object healthy, with this content or earlier content.
	Healthy bool `json:"healthy,omitempty"`
	// Respecified is set from when a hop gives an existing object another spec until that hop ends.
	Respecified bool `json:"respecified,omitempty"`
	// Unseen is set from when a hop changes a custom resource until its controller is known to have seen that.
	Unseen *reaction.Baseline `json:"unseen,omitempty"`
	// Workloads has the workloads that a custom resource controlled when it was deleted.
	Workloads []object.ID `json:"workloads,omitempty"`
	// Prune is the rule that the object had when it was last in a release.
	Prune string `json:"prune,omitempty"`
	// Behind is a key of Lagging, for a unit that has not caught up.
	Behind string `json:"behind,omitempty"`
	// Reason says why an object that has left the release is still here.
	Reason string `json:"kept,omitempty"`
	// Key is set for a Secret that a chart generated while the product had data.
	Key bool `json:"key,omitempty"`
	// KeptForData is the Reason of an object that stays because of data. Only a rule can delete it then.
	KeptForData string `json:"keptForData,omitempty"`
	// Counted is set once the object was part of a prune that was small or was approved. Its deletion then needs no
	// approval.
	Counted bool `json:"counted,omitempty"`
	// Inherited is set while the hop under way has taken an object that existed outside the installed release.
	Inherited bool `json:"inherited,omitempty"`
	// Disturbed is set by an action, and holds off drift repair until the component is applied.
	Disturbed bool `json:"disturbed,omitempty"`
	// Altered is set when a hop has ended with an action's change still in place. The baseline is then what the action
	// left.
	Altered bool `json:"altered,omitempty"`
	// Finished marks a Job that succeeded, and Failure says why a Job failed. In both cases the Job may then vanish.
	Finished bool   `json:"finished,omitempty"`
	Failure  string `json:"failure,omitempty"`
	// SmallClaims is set for a StatefulSet whose claims could not be expanded to the size of its templates.
	SmallClaims bool `json:"smallClaims,omitempty"`
	// TTL is a Job's ttlSecondsAfterFinished. It is held back until the Job's outcome is stored.
	TTL *int64 `json:"ttl,omitempty"`
}

// Baseline is how a live object looked after Hopwise's last write. Drift is measured from it.
type Baseline struct {
	// Fields is a digest of which fields Hopwise owned, and Values of what they held.
	Fields string `json:"fields,omitempty"`
	Values string `json:"values,omitempty"`
	// Written is the time of Hopwise's entry in managedFields, in Unix seconds.
	Written int64 `json:"written,omitempty"`
	// Ignore has the pointers that the digests leave out. The first Ruled of them came from rules.
	Ignore []string `json:"ignore,omitempty"`
	Ruled  int      `json:"ruled,omitempty"`
}

// Settled reports whether the entry's object was given its content, or was adopted with it. The entry may be nil.
func (e *Entry) Settled() bool {
	return e != nil && (e.State == Applied || e.State == Drifted || e.State == Adopted)
}

// Holds reports whether the entry's object was given this very content.
func (e *Entry) Holds(content *object.Object) bool {
	return e.Settled() && e.Object.Hash == content.Hash
}

// Leaving returns what the entry knows of its object, for rules.FateOf.
func (e *Entry) Leaving() rules.Leaving {
	return rules.Leaving{EarlierRule: e.Prune, States: []*unstructured.Unstructured{e.Object.Content()}}
}
