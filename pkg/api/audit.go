package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AuditEntry is one act of a person.
type AuditEntry struct {
	// Time is when the command ran, or else when Hopwise first saw the change.
	Time metav1.Time `json:"time"`
	// Kind is approve, withdraw, pause, resume or retry.
	Kind string `json:"kind"`
	// ID is the approval's.
	ID string `json:"id,omitempty"`
	// By is who did it. It is empty if that is not known.
	By string `json:"by,omitempty"`
	// How says how that is known.
	How string `json:"how"`
	// Commit is the first one that Hopwise saw with the change, if it came from git.
	Commit string `json:"commit,omitempty"`
	// Generation is that of the spec that a command made.
	Generation int64 `json:"generation,omitempty"`
}

// Steering is how people had steered an installation when Hopwise last looked.
type Steering struct {
	// Approved has the approvals in the spec.
	Approved []string `json:"approved,omitempty"`
	// Paused is as in the spec.
	Paused bool `json:"paused,omitempty"`
	// Retry is as in the spec.
	Retry int64 `json:"retry,omitempty"`
	// ApprovedInGit has the approvals in the cluster file.
	ApprovedInGit []string `json:"approvedInGit,omitempty"`
	// PausedInGit is as in the cluster file.
	PausedInGit bool `json:"pausedInGit,omitempty"`
}
