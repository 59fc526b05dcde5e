package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
)

// Backup tools restore an Installation without its status, which names the record's Secrets. So each Secret also says which
// Secrets made up the record when it was created.

const (
	// idAnnotation tells an Installation, and its copies in backups, from an earlier or later Installation of the same name.
	idAnnotation       = "hopwise.dev/record-id"
	contentsAnnotation = "hopwise.dev/record-contents"
)

// contents is the value of contentsAnnotation.
type contents struct {
	ID     string        `json:"id,omitempty"`
	Saved  time.Time     `json:"saved"`
	Record api.RecordRef `json:"record"`
}

func (f *File) contentsOf(ref *api.RecordRef) map[string]string {
	data, _ := json.Marshal(contents{f.Stored.Annotations[idAnnotation], time.Now().UTC(), *ref}) // It is text and a time.
	return map[string]string{contentsAnnotation: string(data)}
}

// mayHaveLostItsStatus reports whether an Installation names no record, though its Secrets may hold one. Those may have been
// restored after Hopwise wrote a status, but then only the ID tells them from the Secrets of a deleted Installation.
func mayHaveLostItsStatus(installation *api.Installation) bool {
	hasID := installation.Annotations[idAnnotation] != ""
	return installation.UID != "" && installation.Status.Record == nil && (hasID || installation.Status.Phase == "")
}

// MayBeRestored reports whether another Open could find a record that this file lacks.
func (f *File) MayBeRestored() bool { return mayHaveLostItsStatus(f.Stored) }

// recoverRecord gives an Installation that has lost its status the newest record that is whole among its Secrets. Like any record,
// that is acted on only if the cluster bears it out. An Installation that is yet to be created gets its ID.
func (f *File) recoverRecord(ctx context.Context) error {
	if f.Stored.UID == "" {
		f.Stored = new(*f.Stored)
		f.Stored.Annotations = map[string]string{idAnnotation: strings.ToLower(rand.Text()[:12])}
	}
	if !mayHaveLostItsStatus(f.Stored) {
		return nil
	}
	listed, err := f.store.secretMetadata.List(ctx, metav1.ListOptions{LabelSelector: recordLabel + "=" + f.Stored.Name})
	if err != nil {
		return fmt.Errorf("listing the record's Secrets: %w", err)
	}
	id := f.Stored.Annotations[idAnnotation]
	ref := newestWhole(listed.Items, id)
	if ref == nil && id == "" {
		ref, err = f.store.recoverAtRest(ctx, listed.Items)
	}
	if ref != nil {
		f.Stored = new(*f.Stored)
		f.Stored.Status.Record = ref
		f.recovered = true
	}
	return err
}

func newestWhole(secrets []metav1.PartialObjectMetadata, id string) *api.RecordRef {
	exists := sets.New[string]()
	for _, secret := range secrets {
		exists.Insert(secret.Name)
	}
	var newest contents
	for _, secret := range secrets {
		var c contents
		if json.Unmarshal([]byte(secret.Annotations[contentsAnnotation]), &c) != nil || c.ID != id {
			continue
		}
		if exists.HasAll(secretsIn(&c.Record)...) && c.Saved.After(newest.Saved) {
			newest = c
		}
	}
	if newest.Saved.IsZero() {
		return nil
	}
	return &newest.Record
}

// recoverAtRest finds a record of format 1 or 2, whose Secrets do not name each other. That takes a record at rest, which has
// one release, one inventory and no hop. It returns nil for any other set of Secrets.
func (s *Store) recoverAtRest(ctx context.Context, secrets []metav1.PartialObjectMetadata) (*api.RecordRef, error) {
	ref := &api.RecordRef{}
	blobs := map[string][]string{}
	for _, secret := range secrets {
		blobs[secret.Labels[blobLabel]] = append(blobs[secret.Labels[blobLabel]], secret.Name)
		format, _ := strconv.Atoi(secret.Labels[formatLabel])
		ref.Format = max(ref.Format, format)
	}
	for _, names := range blobs {
		slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
		var data json.RawMessage
		var keys struct{ Scope, Entries, Hop json.RawMessage }
		if err := s.readBlob(ctx, names, &data); errors.As(err, &damageError{}) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &keys); err != nil {
			return nil, err
		}
		part := &ref.Journal
		if keys.Scope != nil {
			part = &ref.Installed
		} else if keys.Entries != nil {
			part = &ref.Inventory
		}
		if *part != nil || keys.Hop != nil {
			return nil, nil
		}
		*part = names
	}
	if ref.Installed == nil || ref.Inventory == nil || ref.Format > 2 {
		return nil, nil
	}
	return ref, nil
}
