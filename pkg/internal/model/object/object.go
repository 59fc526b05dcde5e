// Package object holds a rendered Kubernetes object and its identity.
package object

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Object is rendered content, kept as JSON because most objects are only ever
// compared by their hash. It is never changed once made.
type Object struct {
	ID      ID     `json:"id"`
	Version string `json:"version"`
	// Source is the file, and line where known, that the object came from.
	Source string          `json:"source,omitempty"`
	Hash   string          `json:"hash"`
	JSON   json.RawMessage `json:"json"`
}

// New returns an Object that holds u's present content.
func New(u *unstructured.Unstructured, source string) (*Object, error) {
	data, err := json.Marshal(u.Object)
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", source, IDOf(u), err)
	}
	return &Object{ID: IDOf(u), Version: u.GroupVersionKind().Version, Source: source, Hash: Digest(data), JSON: data}, nil
}

// GVK returns the kind at the version that the object is written in.
func (o *Object) GVK() schema.GroupVersionKind {
	return o.ID.GroupKind().WithVersion(o.Version)
}

// Content returns a copy that the caller may change.
func (o *Object) Content() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(o.JSON, &u.Object); err != nil {
		panic(fmt.Sprintf("%s holds JSON that New did not make: %v", o.ID, err))
	}
	return u
}

// DigestOf returns a short hash of a value that was read from YAML or JSON.
func DigestOf(value any) string { return Digest(mustJSON(value)) }

func mustJSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a value was not read from YAML or JSON: %v", err))
	}
	return data
}

const digestSize = 12

// Digest returns a short hash of data.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:digestSize])
}

// TTLPointer is where a Job says when it is deleted.
const TTLPointer = "/spec/ttlSecondsAfterFinished"

// TTL returns the time for which a Job asks to be kept once it has ended, or nil.
func (o *Object) TTL() *int64 {
	if o.ID.GroupKind() != Job {
		return nil
	}
	if ttl, set, _ := unstructured.NestedInt64(o.Content().Object, "spec", "ttlSecondsAfterFinished"); set {
		return &ttl
	}
	return nil
}

// DigestAfter returns a function that gives DigestOf for the list of start followed by rest. The items of start are
// hashed only once.
func DigestAfter(start []any) func(rest ...any) string {
	sum := sha256.New()
	sum.Write(bytes.TrimSuffix(mustJSON(start), []byte("]")))
	return func(rest ...any) string {
		own, _ := sum.(hash.Cloner).Clone() // SHA-256 can always be cloned.
		own.Write(append([]byte{','}, mustJSON(rest)[1:]...))
		return hex.EncodeToString(own.Sum(nil)[:digestSize])
	}
}
