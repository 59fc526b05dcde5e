package engine

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
)

// stored is an installation's open record.
type stored struct {
	file   *store.File
	record *record.Record
	// unusable says why the record cannot be read.
	unusable error
	// failed is set once a read or write of the record has failed. What is stored is then unknown, and the next pass
	// opens the record again.
	failed error
	// recordChecked is set once a search of the cluster has found no objects that the record lacks.
	recordChecked bool
	// contradicted is set while the cluster contradicts the record.
	contradicted bool
}

// openStored reads the record of an Installation. The Installation is nil if it does not exist. A fault in the record
// itself is not returned as an error: it makes the record unusable.
func openStored(ctx context.Context, records *store.Store, name string, installation *api.Installation) (stored, error) {
	if installation == nil {
		installation = &api.Installation{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: records.Namespace}}
	}
	var s stored
	file, err := records.Open(ctx, installation, func(installation *api.Installation, raw store.Raw) (store.Parts, error) {
		var encoded record.Encoded
		var err error
		s.record, encoded, err = record.Decode(installation, record.Raw(raw))
		return partsOf(encoded), err
	})
	if file == nil {
		return s, err
	}
	s.file = file
	s.unusable = err
	if err != nil {
		s.record = record.Unreadable(file.Stored)
	}
	return s, nil
}

func partsOf(e record.Encoded) store.Parts {
	parts := store.Parts{Inventory: e.Inventory, Journal: e.Journal}
	if e.Installed != nil {
		parts.Installed = e.Installed
	}
	if e.Target != nil {
		parts.Target = e.Target
	}
	return parts
}

// ReadRecord returns the record of an installation.
func ReadRecord(ctx context.Context, records *store.Store, name string) (*record.Record, error) {
	installation, err := records.Get(ctx, name)
	if installation == nil {
		return nil, cmp.Or(err, store.ErrOvertaken)
	}
	s, err := openStored(ctx, records, name, installation)
	return s.record, cmp.Or(err, s.unusable)
}

// ClusterFileOf returns the name of the cluster file that an installation follows, or "" if it follows none yet.
func ClusterFileOf(ctx context.Context, records *store.Store, installation *api.Installation) (string, error) {
	if installation.Status.Cluster != "" || installation.Status.Record == nil {
		return installation.Status.Cluster, nil
	}
	s, err := openStored(ctx, records, installation.Name, installation) // A status of Hopwise 0.2.0 does not say.
	if err != nil {
		return "", err
	}
	return s.record.Cluster(), nil
}

// save stores the record and a status, by one write. After a failure, nothing is stored until the record is opened again.
func (s *stored) save(ctx context.Context, status api.InstallationStatus) error {
	if s.failed != nil {
		return s.failed
	}
	encoded, err := s.record.Encode()
	if err == nil {
		err = s.file.Save(ctx, partsOf(encoded), status)
	}
	s.failed = err
	if err == nil {
		s.record.MarkStored(encoded)
	}
	return err
}

// exists reports whether the cluster has the Installation.
func (s *stored) exists() bool { return s.file.Stored.UID != "" }

// position returns what the other installations may know of the record.
func (s *stored) position() record.Position {
	position := s.record.Position()
	if s.unusable != nil || s.contradicted {
		return record.Position{Unknown: true, Product: s.file.Stored.Spec.Product, Cluster: position.Cluster}
	}
	return position
}
