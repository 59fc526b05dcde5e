// Package reaction tells whether a controller has reacted to a change of a custom resource, by comparing the
// resource with how it was at the change. It is pure.
package reaction

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Baseline is how an object was when Hopwise changed it. It is stored until a controller is seen to react.
type Baseline struct {
	// Generation is the object's generation before the change. It is zero for a new object.
	Generation int64 `json:"generation,omitempty"`
	// Status is a digest of the status without its times, as a heartbeat is no reaction. It is "" if there was no status.
	Status string `json:"status,omitempty"`
	// Whole is a digest of all that others write to the object. ResourceVersion is the resourceVersion that the change
	// gave the object.
	Whole           string `json:"whole,omitempty"`
	ResourceVersion string `json:"resourceVersion,omitempty"`
	// Workloads is a digest of the workloads that the object controlled. It is "" if there were no workloads.
	Workloads string `json:"workloads,omitempty"`
	// Busy is set if the object's controller was still at work on an earlier change.
	Busy bool `json:"busy,omitempty"`
}

// Before returns the baseline of an object that is about to change. The object is nil if it is new.
func Before(u *unstructured.Unstructured, workloads string) *Baseline {
	if u == nil {
		return &Baseline{}
	}
	return &Baseline{Generation: u.GetGeneration(), Status: statusDigest(u), Whole: wholeDigest(u), Workloads: workloads}
}

// After returns the baseline once a write has turned before, which may be nil, into written. It returns nil if
// the spec is as it was, so that there is nothing to react to.
func (b Baseline) After(before, written *unstructured.Unstructured) *Baseline {
	if before == nil || before.GetUID() != written.GetUID() {
		b = Baseline{}
	}
	if written.GetGeneration() == b.Generation {
		return nil
	}
	// A write that changes nothing repeats an earlier write, which was not recorded because the process was killed. The
	// status may have reacted to that earlier write.
	if before == nil || before.GetGeneration() != written.GetGeneration() {
		b.Status = statusDigest(written)
		b.Whole = wholeDigest(written)
	}
	b.ResourceVersion = written.GetResourceVersion()
	return &b
}

// StatusReacted reports whether a controller has written the object's status since the change.
func (b Baseline) StatusReacted(u *unstructured.Unstructured) bool {
	if statusDigest(u) != b.Status {
		return true
	}
	// The server stores no write that changes nothing. So this status has changed, and has changed back.
	written := b.ResourceVersion != "" && u.GetResourceVersion() != b.ResourceVersion
	return written && b.Status != "" && wholeDigest(u) == b.Whole
}

// Controlled reports whether a controller had worked on the object before the change.
func (b Baseline) Controlled() bool {
	return b.Generation > 0 && (b.Status != "" || b.Workloads != "")
}

var timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d`)

func statusDigest(u *unstructured.Unstructured) string {
	status, _ := u.Object["status"].(map[string]any)
	if len(status) == 0 {
		return ""
	}
	return object.DigestOf(filter(status, "", func(key string, value any) bool {
		text, _ := value.(string)
		return !timestamp.MatchString(text) && !namesTime.MatchString(key)
	}))
}

var namesTime = regexp.MustCompile(`(?i)(time|timestamp|heartbeat|duration)$`)

func wholeDigest(u *unstructured.Unstructured) string {
	return object.DigestOf([]any{
		u.Object["status"], u.GetGeneration(), u.GetLabels(), u.GetAnnotations(), u.GetFinalizers(), u.GetOwnerReferences(),
	})
}

var namesProgress = regexp.MustCompile(`(?i)version|image|revision|phase|state|step|progress|replicas|generation`)

// Progress returns a digest of the part of a status that tells of a controller's work. It leaves out what changes
// by itself in a running system, such as times, sizes and positions in a log.
func Progress(u *unstructured.Unstructured) string {
	return object.DigestOf(filter(u.Object["status"], "", func(key string, value any) bool {
		switch value := value.(type) {
		case bool:
			return true
		case string:
			return !timestamp.MatchString(value) && (namesProgress.MatchString(key) || !strings.ContainsAny(value, "0123456789"))
		}
		return namesProgress.MatchString(key)
	}))
}

// filter returns a copy of a tree of values with only the leaves that pass a test. An item of a list has the list's key.
func filter(value any, key string, keep func(key string, leaf any) bool) any {
	switch value := value.(type) {
	case map[string]any:
		kept := make(map[string]any, len(value))
		for name, field := range value {
			if field = filter(field, name, keep); field != nil {
				kept[name] = field
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = filter(item, key, keep)
		}
		return kept
	}
	if keep(key, value) {
		return value
	}
	return nil
}

// EndsWithTrouble reports whether it counts as a reaction when the object becomes unhealthy. Whatever makes the object
// healthy from then on comes after the change. That does not hold if the object was unhealthy before the change. The
// baseline may be nil.
func (b *Baseline) EndsWithTrouble() bool { return b != nil && !b.Busy }
