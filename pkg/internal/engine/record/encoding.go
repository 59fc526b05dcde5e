package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Raw is the JSON of a record's parts, as it was read. A part that the record lacks is nil.
type Raw struct {
	Installed, Target, Inventory, Journal json.RawMessage
}

// Encoded is a record as it is to be stored.
type Encoded struct {
	// A release that has not changed since it was stored has the same pointer as then.
	Installed, Target *StoredRelease
	// Inventory and Journal are JSON. Either is nil if there is nothing to store.
	Inventory, Journal json.RawMessage
}

// storedInventory names each entry's content by its hash, and holds only the
// content that neither of the record's releases has.
type storedInventory struct {
	Entries []storedEntry             `json:"entries"`
	Content []*object.Object          `json:"content,omitempty"`
	Lagging map[string]LaggingRelease `json:"lagging,omitempty"`
}

type storedEntry struct {
	Hash string `json:"hash"`
	Entry
	// Adopted is only read, from format 1.
	Adopted bool `json:"adopted,omitempty"`
}

func (r *Record) content() map[string]*object.Object {
	content := map[string]*object.Object{}
	for _, release := range []*render.Release{r.Installed, r.Target} {
		if release != nil {
			for _, o := range release.Objects() {
				content[o.Hash] = o
			}
		}
	}
	return content
}

// Encode returns what to store.
func (r *Record) Encode() (Encoded, error) {
	released := r.content()
	stored := storedInventory{Lagging: r.Inventory.Lagging}
	for _, entry := range r.Inventory.Sorted() {
		stored.Entries = append(stored.Entries, storedEntry{Hash: entry.Object.Hash, Entry: *entry})
		if same := released[entry.Object.Hash]; same != nil {
			entry.Object = same // So that an earlier release's copy can be freed.
		} else {
			stored.Content = append(stored.Content, entry.Object)
		}
	}
	inventory, err := json.Marshal(stored)
	return Encoded{Installed: r.storedForm(r.Installed), Target: r.storedForm(r.Target), Inventory: inventory, Journal: r.Journal.encode()}, err
}

func (r *Record) storedForm(release *render.Release) *StoredRelease {
	switch release {
	case r.stored.installed:
		return r.stored.encoded.Installed
	case r.stored.target:
		return r.stored.encoded.Target
	}
	return storeRelease(release)
}

func (j Journal) encode() []byte {
	data, _ := json.Marshal(j) // It holds text, numbers, and JSON that was decoded before.
	if string(data) == "{}" {
		return nil
	}
	return data
}

// MarkStored notes that the record is stored as it was encoded.
func (r *Record) MarkStored(e Encoded) {
	r.stored.installed = r.Installed
	r.stored.target = r.Target
	r.stored.encoded = Encoded{Installed: e.Installed, Target: e.Target, Journal: e.Journal}
	r.Inventory.changed = false
	clear(r.Inventory.intended)
}

// Changed reports whether the record differs from the stored one.
func (r *Record) Changed() bool {
	return r.Inventory.changed || r.Installed != r.stored.installed || r.Target != r.stored.target ||
		!bytes.Equal(r.Journal.encode(), r.stored.encoded.Journal)
}

// Unreadable returns what is known of a record from its Installation alone.
func Unreadable(installation *api.Installation) *Record {
	r := New()
	r.Inventory.ID = installation.Namespace + "/" + installation.Name
	r.History = installation.Status.History
	return r
}

// Decode reads the record of an Installation, whose status has its format and history. It also returns the stored
// form of what it has read.
func Decode(installation *api.Installation, raw Raw) (*Record, Encoded, error) {
	r := Unreadable(installation)
	var e Encoded
	var stored storedInventory
	err := errors.Join(
		unmarshal(raw.Installed, &e.Installed), unmarshal(raw.Target, &e.Target),
		unmarshal(raw.Inventory, &stored), unmarshal(raw.Journal, &r.Journal),
	)
	if err != nil {
		return nil, e, err
	}
	r.Installed = e.Installed.release()
	r.Target = e.Target.release()
	if ref := installation.Status.Record; ref != nil && ref.Format == 1 {
		if err := r.migrate(stored.Entries, raw.Journal); err != nil {
			return nil, e, err
		}
	}
	if ref := installation.Status.Record; ref != nil && ref.Format < 3 {
		r.migratePast()
		r.migrateApprovals(installation.Status)
	}
	content := r.content()
	for _, o := range stored.Content {
		content[o.Hash] = o
	}
	for _, entry := range stored.Entries {
		entry.Object = content[entry.Hash]
		if entry.Object == nil {
			return nil, e, fmt.Errorf("the inventory names content %s, which the record lacks", entry.Hash)
		}
		r.Inventory.entries[entry.Object.ID] = &entry.Entry
	}
	maps.Copy(r.Inventory.Lagging, stored.Lagging)
	if r.Journal.Hop != nil && r.Target == nil {
		return nil, e, errors.New("a hop is under way, and its release is missing")
	}
	e.Journal = r.Journal.encode() // A new format alone is no reason to write.
	r.MarkStored(e)
	return r, e, nil
}

func unmarshal(data []byte, value any) error {
	if data == nil {
		return nil
	}
	return json.Unmarshal(data, value)
}
