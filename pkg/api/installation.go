package api

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Installation is what a cluster stores about one entry of its cluster file.
// Deleting it deletes nothing else.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:path=installations,categories=hopwise
// +kubebuilder:printcolumn:name=Product,type=string,JSONPath=`.spec.product`
// +kubebuilder:printcolumn:name=Version,type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name=Target,type=string,JSONPath=`.status.target`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`
type Installation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec InstallationSpec `json:"spec,omitempty"`
	// +kubebuilder:default={"observedGeneration":-1}
	Status InstallationStatus `json:"status,omitempty"`
}

// InstallationSpec steers an upgrade. What to run is said in git alone.
type InstallationSpec struct {
	// Product is the catalog's name for what is installed.
	Product string `json:"product,omitempty"`
	// Paused stops every write to the product's objects.
	Paused bool `json:"paused,omitempty"`
	// Approved lists the IDs of approvals that were given and are not yet used. Hopwise's own end in @ and a digest of what was shown.
	Approved []string `json:"approved,omitempty"`
	// Retry is raised by one to try a failure again.
	Retry int64 `json:"retry,omitempty"`
	// Commands has the latest of the hopwise commands that changed this spec, oldest first.
	Commands []AuditEntry `json:"commands,omitempty"`
}

// Phase says in one word how an installation stands.
type Phase string

// The phases.
const (
	// PhaseReady is at its target, and healthy.
	PhaseReady Phase = "Ready"
	// PhaseUpgrading is running the steps of a hop.
	PhaseUpgrading Phase = "Upgrading"
	// PhaseWaiting waits on a condition, approval, window, hold or pause.
	PhaseWaiting Phase = "Waiting"
	// PhaseBlocked was refused, and nothing was written.
	PhaseBlocked Phase = "Blocked"
	// PhaseFailed has a step that failed.
	PhaseFailed Phase = "Failed"
	// PhasePending is not installed, and would pass its preflight. Only a dry run gives it.
	PhasePending Phase = "Pending"
	// PhaseDegraded is at its version, but unhealthy.
	PhaseDegraded Phase = "Degraded"
	// PhaseUninstalled is absent, as its entry wants.
	PhaseUninstalled Phase = "Uninstalled"
)

// AtRest reports whether the phase is that of an installation which is as git wants it.
func (p Phase) AtRest() bool { return p == PhaseReady || p == PhaseUninstalled }

// InstallationStatus says what runs, what waits and what happened.
type InstallationStatus struct {
	// ObservedGeneration is the generation of the spec that the status answers.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Version is the last one whose steps were all done.
	Version string `json:"version,omitempty"`
	// Target is the version that git asks for.
	Target string `json:"target,omitempty"`
	// Phase is Ready, Upgrading, Waiting, Blocked, Failed, Degraded or Uninstalled.
	Phase Phase `json:"phase,omitempty"`
	// Since is when the phase began.
	Since *metav1.Time `json:"since,omitempty"`
	// Message says what is awaited or wrong, and what to do about it.
	Message string `json:"message,omitempty"`
	// Remedies has the commands that would end the wait or the trouble.
	Remedies []Remedy `json:"remedies,omitempty"`
	// Warnings are worth knowing, and stop nothing.
	Warnings []string `json:"warnings,omitempty"`
	// Commit is the one that the status answers.
	Commit string `json:"commit,omitempty"`
	// Path lists the hops that remain, starting with one that is under way.
	Path []string `json:"path,omitempty"`
	// HopsDone counts the upgrades since the installation was last at rest.
	HopsDone int `json:"hopsDone,omitempty"`
	// InHop is set while a hop is under way.
	InHop bool `json:"inHop,omitempty"`
	// Steps lists those that the hop under way has done.
	Steps []string `json:"steps,omitempty"`
	// Units shows the rollout under way, or the units that are behind.
	Units []UnitStatus `json:"units,omitempty"`
	// UnitCount counts those units, with any that Units leaves out.
	UnitCount int `json:"unitCount,omitempty"`
	// Approvals lists the IDs of the approvals that are awaited.
	Approvals []string `json:"approvals,omitempty"`
	// Given lists the IDs of the approvals that are given, and not yet used up.
	Given []string `json:"given,omitempty"`
	// WaitingFor is approval, condition, window, unit, product, job, resume or commit.
	WaitingFor string `json:"waitingFor,omitempty"`
	// Until is when that wait ends by itself, if that is known.
	Until *metav1.Time `json:"until,omitempty"`
	// Degraded is set if the release at Version is unhealthy, while the next hop waits to begin.
	Degraded bool `json:"degraded,omitempty"`
	// Cluster is the name of the cluster file that the installation follows.
	Cluster string `json:"cluster,omitempty"`
	// Wanted is the content of the target. It and the next six fields are set only if the cluster reports.
	Wanted *Content `json:"wanted,omitempty"`
	// Running is the content of the hop under way, or else of the release at Version.
	Running *Content `json:"running,omitempty"`
	// Rendering stands for the rendered release that Running is about.
	Rendering string `json:"rendering,omitempty"`
	// Upgrades has the latest upgrades, oldest first.
	Upgrades []Upgrade `json:"upgrades,omitempty"`
	// Setbacks has the latest setbacks, oldest first.
	Setbacks []Setback `json:"setbacks,omitempty"`
	// Digest stands for the content of the release at Version.
	Digest string `json:"digest,omitempty"`
	// Soaks has the latest spans of time for which the installation was Ready, oldest first.
	Soaks []Soak `json:"soaks,omitempty"`
	// Audit has the latest approvals, pauses, resumes and retries that no hopwise command gave, oldest first.
	Audit []AuditEntry `json:"audit,omitempty"`
	// Steering is what Audit was last compared with.
	Steering Steering `json:"steering,omitzero"`
	// Outbox is set if the cluster file has notify.
	Outbox *Outbox `json:"outbox,omitempty"`
	// History has the latest events, oldest first.
	History []HistoryEntry `json:"history,omitempty"`
	// Conditions are Ready, Reconciling and Stalled, and Degraded while the release at Version is unhealthy.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Record names the Secrets that hold the rest of the record.
	Record *RecordRef `json:"record,omitempty"`
}

// Remedy is a command that a person can run.
type Remedy struct {
	// Purpose says what it is for.
	Purpose string `json:"purpose"`
	// Command has the program and its arguments, with no quoting.
	Command []string `json:"command"`
	// Shown is a digest of the change that the command approves, for one of Hopwise's own approvals.
	Shown string `json:"shown,omitempty"`
}

// Offers reports whether a command is among the remedies.
func (s InstallationStatus) Offers(command []string) bool {
	return slices.ContainsFunc(s.Remedies, func(r Remedy) bool { return slices.Equal(r.Command, command) })
}

// UnitStatus is one unit of a rollout.
type UnitStatus struct {
	// Name is the unit's, as defer and hold take it.
	Name string `json:"name"`
	// State is Pending, Deferred, Held, Changing, Failed or Done.
	State string `json:"state"`
	// Version is the release that the unit has, where it is a component's.
	Version string `json:"version,omitempty"`
	// Message says what the unit waits for.
	Message string `json:"message,omitempty"`
}

// HistoryEntry is the outcome of one hop.
type HistoryEntry struct {
	// Time is when the outcome was reached.
	Time metav1.Time `json:"time"`
	// Started is when the hop began.
	Started metav1.Time `json:"started"`
	// Kind is install, adopt, upgrade, change, refresh, catch-up, downgrade, rollback or uninstall.
	Kind string `json:"kind"`
	// From is the version at the hop's start.
	From string `json:"from,omitempty"`
	// To is the version that the hop was going to.
	To string `json:"to,omitempty"`
	// Result is Done, Failed or Replaced.
	Result string `json:"result"`
	// Commit is the one that the hop was last rendered from.
	Commit string `json:"commit,omitempty"`
	// Message is the hop's reason, or the cause of its failure.
	Message string `json:"message,omitempty"`
	// Created names the objects that its create actions made.
	Created []string `json:"created,omitempty"`
}

// RecordRef names the Secrets of each part of the record, in order.
type RecordRef struct {
	// Format is the number of the stored format. A Hopwise refuses one that is newer than its own.
	Format int `json:"format"`
	// Installed holds the rendered release of the recorded version.
	Installed []string `json:"installed,omitempty"`
	// Target holds the rendered release of the hop under way.
	Target []string `json:"target,omitempty"`
	// Inventory holds the objects that the installation owns.
	Inventory []string `json:"inventory,omitempty"`
	// Journal holds the progress of the hop under way.
	Journal []string `json:"journal,omitempty"`
}
