package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

// sweepEvery is how many saves may leave old Secrets behind before they are deleted.
const sweepEvery = 16

var (
	// ErrOvertaken means that the stored record is no longer the record that was opened.
	ErrOvertaken = errors.New("the record was changed or deleted by someone else")
	// ErrNewer means that the record must be left exactly as it is.
	ErrNewer = errors.New("it was written by a newer Hopwise")
)

// Raw is the JSON of a record's parts, as it was read. A part that the record lacks is nil.
type Raw struct {
	Installed, Target, Inventory, Journal json.RawMessage
}

// Parts are the parts of a record that is to be stored. A release that was stored before is not encoded again.
type Parts struct {
	Installed, Target  Release
	Inventory, Journal json.RawMessage
}

// Release is a pointer to a stored release, which is never changed in place, and encodes as JSON.
type Release interface {
	Version() string
}

// File is an open record. After a write fails, its outcome is unknown, so the caller must open the record again.
type File struct {
	// Stored is the Installation as the server last gave it. Its UID is empty if the Installation does not exist yet.
	Stored *api.Installation

	store *Store
	// blobs has the names of the Secrets of each stored release. A release is never changed in place.
	blobs map[Release][]string
	// lost has Secrets that are known to have been deleted.
	lost    map[string]bool
	unswept int
	// recovered is set if the record was found in its Secrets. The server then lacks the status of Stored until a write.
	recovered bool
}

// Open reads the record of an Installation, and hands it to decode. The Installation need not be stored yet. If the
// record is damaged or too new, Open returns the file together with the error.
func (s *Store) Open(ctx context.Context, installation *api.Installation, decode func(*api.Installation, Raw) (Parts, error)) (*File, error) {
	for {
		f := &File{Stored: installation, store: s, lost: map[string]bool{}}
		if err := f.recoverRecord(ctx); err != nil {
			return nil, err
		}
		err := f.load(ctx, decode)
		if err == nil || errors.Is(err, ErrNewer) {
			return f, err
		}
		if !errors.As(err, &damageError{}) {
			return nil, err
		}
		newer, failed := s.Get(ctx, installation.Name)
		if failed != nil {
			return nil, failed
		}
		if newer == nil || f.recovered || reflect.DeepEqual(newer.Status.Record, installation.Status.Record) {
			return f, fmt.Errorf("the record is damaged: %w\n"+
				"restore it, or delete the Installation %s/%s and set adopt to the version that runs",
				err, s.Namespace, installation.Name)
		}
		installation = newer // The record was replaced while it was being read.
	}
}

func (f *File) load(ctx context.Context, decode func(*api.Installation, Raw) (Parts, error)) error {
	raw, err := f.read(ctx)
	if err != nil {
		return err
	}
	parts, err := decode(f.Stored, raw)
	if err != nil {
		return damageError{err}
	}
	if ref := f.Stored.Status.Record; ref != nil {
		f.blobs = map[Release][]string{parts.Installed: ref.Installed, parts.Target: ref.Target}
	}
	if f.recovered && parts.Installed != nil {
		f.Stored.Status.Version = parts.Installed.Version()
	}
	return nil
}

func (f *File) read(ctx context.Context) (Raw, error) {
	var parts Raw
	ref := f.Stored.Status.Record
	if ref == nil {
		return parts, nil
	}
	if ref.Format > Format {
		return parts, fmt.Errorf("the record has format %d, and this Hopwise reads up to %d: %w\n"+
			"run a Hopwise at least as new as the one that wrote it", ref.Format, Format, ErrNewer)
	}
	part := func(names []string, value *json.RawMessage) func() error {
		return func() error { return f.store.readBlob(ctx, names, value) }
	}
	errs := parallel.Together(
		part(ref.Installed, &parts.Installed), part(ref.Target, &parts.Target),
		part(ref.Inventory, &parts.Inventory), part(ref.Journal, &parts.Journal),
	)
	return parts, errors.Join(errs...)
}

// Save stores the record's new parts, and then switches to them, and to status, by one write.
func (f *File) Save(ctx context.Context, parts Parts, status api.InstallationStatus) error {
	ref, err := f.writeParts(ctx, parts)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(ref, f.Stored.Status.Record) {
		f.unswept++
	}
	status.Record = ref
	status.Version = ""
	if parts.Installed != nil {
		status.Version = parts.Installed.Version()
	}
	if err := f.writeStatus(ctx, status); err != nil {
		return err
	}
	f.blobs = map[Release][]string{parts.Installed: ref.Installed, parts.Target: ref.Target}
	clear(f.lost)
	if f.unswept >= sweepEvery {
		return f.Sweep(ctx)
	}
	return nil
}

// Publish stores only the status, if it has changed. Only Save changes the version.
func (f *File) Publish(ctx context.Context, status api.InstallationStatus) error {
	status.Record = f.Stored.Status.Record
	status.Version = f.Stored.Status.Version
	return f.writeStatus(ctx, status)
}

// writeParts creates the Secrets of the parts that have changed. Each of them also says which Secrets make up the record.
func (f *File) writeParts(ctx context.Context, parts Parts) (*api.RecordRef, error) {
	old := cmp.Or(f.Stored.Status.Record, &api.RecordRef{})
	installed, err := f.releaseBlob(parts.Installed)
	if err != nil {
		return nil, err
	}
	target, err := f.releaseBlob(parts.Target)
	if err != nil {
		return nil, err
	}
	inventory := newBlob(f.Stored.Name, parts.Inventory, f.intact(old.Inventory))
	journal := newBlob(f.Stored.Name, parts.Journal, f.intact(old.Journal))
	ref := &api.RecordRef{Format: Format, Installed: installed.names, Target: target.names, Inventory: inventory.names, Journal: journal.names}
	createsNone := len(installed.created)+len(target.created)+len(inventory.created)+len(journal.created) == 0
	if createsNone && !reflect.DeepEqual(ref, old) { // One Secret must tell of the change.
		inventory = newBlob(f.Stored.Name, parts.Inventory, nil)
		ref.Inventory = inventory.names
	}
	annotations := f.contentsOf(ref)
	write := func(b blob) func() error { return func() error { return f.store.writeBlob(ctx, b, annotations) } }
	return ref, cmp.Or(parallel.Together(write(installed), write(target), write(inventory), write(journal))...)
}

func (f *File) releaseBlob(release Release) (blob, error) {
	if names := f.intact(f.blobs[release]); names != nil || release == nil {
		return blob{names: names}, nil
	}
	data, err := json.Marshal(release)
	return newBlob(f.Stored.Name, data, nil), err
}

// writeStatus writes the status on condition that the resourceVersion is unchanged. After a conflict it tries again if
// the Installation still names the same record, as it does after a change to the spec. Otherwise it fails.
func (f *File) writeStatus(ctx context.Context, status api.InstallationStatus) error {
	for f.Stored.UID == "" || f.recovered || !equality.Semantic.DeepEqual(status, f.Stored.Status) {
		next := *f.Stored
		next.Status = status
		stored, err := f.store.write(ctx, &next)
		if err == nil && f.Stored.UID != "" {
			f.Stored = stored
			f.recovered = false
			return nil
		}
		deleted := apierrors.IsNotFound(err) && f.Stored.UID != ""
		if apierrors.IsConflict(err) || deleted {
			stored, err = f.store.Get(ctx, f.Stored.Name)
		}
		if err != nil {
			return fmt.Errorf("storing the status: %w", err)
		}
		if !f.Refresh(stored) {
			return ErrOvertaken
		}
	}
	return nil
}

// Refresh takes a later state of the Installation, if that state still names the same record. It reports whether it
// did.
func (f *File) Refresh(later *api.Installation) bool {
	if later == nil {
		return false
	}
	sameObject := f.Stored.UID == "" || later.UID == f.Stored.UID
	if f.recovered && sameObject && later.Status.Record == nil {
		later = new(*later)
		later.Status = f.Stored.Status
	}
	same := sameObject && reflect.DeepEqual(later.Status.Record, f.Stored.Status.Record)
	if same {
		f.Stored = later
	}
	return same
}
