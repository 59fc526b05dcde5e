package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Content says, by digests, what a release and an entry were made of in git.
type Content struct {
	// Version is the release's.
	Version string `json:"version"`
	// Files stands for the release's spec, and every file that rendering reads for it.
	Files string `json:"files,omitempty"`
	// Entries stands, by file, for the entry as the cluster file and each file that it extends give it.
	Entries map[string]string `json:"entries,omitempty"`
}

// Soak is a span of time for which an installation was Ready with one content, without a break.
type Soak struct {
	// Version is the release's.
	Version string `json:"version"`
	// Digest stands for the whole content.
	Digest string `json:"digest,omitempty"`
	// Files stands for the release's files.
	Files string `json:"files,omitempty"`
	// Entries stands, by file, for the entry.
	Entries map[string]string `json:"entries,omitempty"`
	// Since is when the span began.
	Since metav1.Time `json:"since"`
	// Until is when it ended. It is not set while the span lasts.
	Until *metav1.Time `json:"until,omitempty"`
	// Broken is set if the installation was then Degraded at this release.
	Broken bool `json:"broken,omitempty"`
}

// Upgrade says what an installation ran when it was upgraded to a release.
type Upgrade struct {
	// Version is the release's.
	Version string `json:"version"`
	// Files stands for the release as it last ran.
	Files string `json:"files"`
	// Own stands for the part of the release that other releases do not share.
	Own string `json:"own"`
	// Actions stands, by step, for each of the release's actions as it was when it ran.
	Actions map[string]string `json:"actions,omitempty"`
	// Done is set once the upgrade has ended well.
	Done bool `json:"done,omitempty"`
}

// SetbackKind says what went wrong with a content.
type SetbackKind string

// The kinds of setback.
const (
	// SetbackFailed is a hop that failed, and has not succeeded since.
	SetbackFailed SetbackKind = "failed"
	// SetbackReverted is a target that git has replaced by a lower one.
	SetbackReverted SetbackKind = "reverted"
	// SetbackLeft is a release that the installation has left by a downgrade.
	SetbackLeft SetbackKind = "left"
)

// Setback is a content that went wrong for an installation. Promotion does not try it again by itself.
type Setback struct {
	Content `json:",inline"`
	// Kind is failed, reverted or left.
	Kind SetbackKind `json:"kind"`
}
