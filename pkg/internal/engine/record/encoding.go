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

// Encoded is a record as it is stored.
type Encoded struct {
	Installed, Target *render.Release
	// Inventory and Journal are JSON. Either is nil where there is nothing to say.
	Inventory, Journal json.RawMessage
}

// storedInventory names each entry's content by its hash, and holds only the
// content that neither of the record's releases has.
type storedInventory struct {
	Entries []storedEntry      `json:"entries"`
	Content []*object.Object   `json:"content,omitempty"`
	Lagging map[string]Earlier `json:"lagging,omitempty"`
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
	return Encoded{Installed: r.Installed, Target: r.Target, Inventory: inventory, Journal: r.Journal.encode()}, err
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
	r.stored.installed, r.stored.target, r.stored.journal = e.Installed, e.Target, e.Journal
	r.Inventory.changed = false
	clear(r.Inventory.intended)
}

// Changed reports whether the record differs from the stored one.
func (r *Record) Changed() bool {
	return r.Inventory.changed || r.Installed != r.stored.installed || r.Target != r.stored.target ||
		!bytes.Equal(r.Journal.encode(), r.stored.journal)
}

// Unreadable returns what is known of a record from its Installation alone.
func Unreadable(installation *api.Installation) *Record {
	r := New()
	r.Inventory.ID, r.History = installation.Namespace+"/"+installation.Name, installation.Status.History
	return r
}

// Decode reads the record of an Installation, whose status has its format and history.
func Decode(installation *api.Installation, e Encoded) (*Record, error) {
	r := Unreadable(installation)
	r.Installed, r.Target = e.Installed, e.Target
	var stored storedInventory
	if err := errors.Join(unmarshal(e.Inventory, &stored), unmarshal(e.Journal, &r.Journal)); err != nil {
		return nil, err
	}
	if ref := installation.Status.Record; ref != nil && ref.Format == 1 {
		if err := r.migrate(stored.Entries, e.Journal); err != nil {
			return nil, err
		}
	}
	content := r.content()
	for _, o := range stored.Content {
		content[o.Hash] = o
	}
	for _, entry := range stored.Entries {
		entry.Object = content[entry.Hash]
		if entry.Object == nil {
			return nil, fmt.Errorf("the inventory names content %s, which the record lacks", entry.Hash)
		}
		r.Inventory.entries[entry.Object.ID] = &entry.Entry
	}
	maps.Copy(r.Inventory.Lagging, stored.Lagging)
	if r.Journal.Hop != nil && r.Target == nil {
		return nil, errors.New("a hop is under way, and its release is missing")
	}
	e.Journal = r.Journal.encode() // A new format alone is no reason to write.
	r.MarkStored(e)
	return r, nil
}

func unmarshal(data []byte, value any) error {
	if data == nil {
		return nil
	}
	return json.Unmarshal(data, value)
}
