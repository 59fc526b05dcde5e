package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// A blob is one part of a record: JSON, compressed, in Secrets that are never changed. No name is used twice, so once
// the record has stopped naming a Secret, it never names that Secret again.
const (
	secretType  = "hopwise.dev/record"
	secretKey   = "data"
	recordLabel = "hopwise.dev/record"
	blobLabel   = "hopwise.dev/blob"
	formatLabel = "hopwise.dev/format"
	// chunkSize is below a Secret's limit of 1 MiB.
	chunkSize = 900 << 10
)

// digestOf returns the digest of the blob that has these Secrets.
func digestOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	parts := strings.Split(names[0], ".")
	return parts[max(len(parts)-2, 0)]
}

// blob is a part of a record that is to be stored.
type blob struct {
	names []string
	// created has the Secrets that do not exist yet.
	created []*corev1.Secret
}

// newBlob packs data. If the Secrets in current already hold the data, they are the blob.
func newBlob(installation string, data []byte, current []string) blob {
	digest := object.Digest(data)
	switch {
	case data == nil:
		return blob{}
	case digest == digestOf(current):
		return blob{names: current}
	}
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = zip.Write(data) // Writing to a buffer cannot fail.
	_ = zip.Close()
	var b blob
	nonce := strings.ToLower(rand.Text()[:6])
	for chunk := range slices.Chunk(packed.Bytes(), chunkSize) {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{
				Name:   fmt.Sprintf("hopwise.%s.%s.%s-%d", installation, digest, nonce, len(b.names)),
				Labels: map[string]string{recordLabel: installation, blobLabel: digest + "-" + nonce, formatLabel: strconv.Itoa(Format)},
			},
			Type: secretType, Immutable: new(true), Data: map[string][]byte{secretKey: chunk},
		}
		b.names = append(b.names, secret.Name)
		b.created = append(b.created, secret)
	}
	return b
}

// writeBlob creates a blob's new Secrets, with some annotations.
func (s *Store) writeBlob(ctx context.Context, b blob, annotations map[string]string) error {
	for _, secret := range b.created {
		secret.Annotations = annotations
		_, err := s.secrets.Create(ctx, secret, metav1.CreateOptions{FieldManager: object.Manager})
		if err != nil && !apierrors.IsAlreadyExists(err) { // AlreadyExists means that client-go has sent the request twice.
			return fmt.Errorf("storing the record: %w", err)
		}
	}
	return nil
}

// readBlob reads a blob into value, and leaves value alone if there are no names.
func (s *Store) readBlob(ctx context.Context, names []string, value *json.RawMessage) error {
	if len(names) == 0 {
		return nil
	}
	var chunks []io.Reader
	for _, name := range names {
		secret, err := s.secrets.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return damageError{fmt.Errorf("the Secret %s is missing", name)}
		}
		if err != nil {
			return err
		}
		chunks = append(chunks, bytes.NewReader(secret.Data[secretKey]))
	}
	if err := unpack(io.MultiReader(chunks...), digestOf(names), value); err != nil {
		return damageError{fmt.Errorf("the Secret %s cannot be read: %w", names[0], err)}
	}
	return nil
}

func unpack(packed io.Reader, digest string, value *json.RawMessage) error {
	zip, err := gzip.NewReader(packed)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(zip)
	if err != nil {
		return err
	}
	if object.Digest(data) != digest {
		return gzip.ErrChecksum
	}
	*value = data
	return nil
}

// damageError is a fault of the stored record itself.
type damageError struct{ error }
