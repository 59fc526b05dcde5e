package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Outbox is what an installation has to tell the receivers of notifications. It is stored with the status, so no restart loses an event.
type Outbox struct {
	// Cluster is the cluster file's name.
	Cluster string `json:"cluster,omitempty"`
	// Receivers are the cluster file's notify, as it could last be read.
	Receivers []Notification `json:"receivers,omitempty"`
	// Hop is the hop that the events have told of, so that none is repeated.
	Hop string `json:"hop,omitempty"`
	// Approvals are the approvals that the events have asked for.
	Approvals []string `json:"approvals,omitempty"`
	// Trouble is the trouble that the events have told of.
	Trouble string `json:"trouble,omitempty"`
	// Events has the latest, oldest first, whether they have been sent or not.
	Events []Event `json:"events,omitempty"`
}

// Event is one thing to tell.
type Event struct {
	// Number counts the installation's events.
	Number int64       `json:"number"`
	Time   metav1.Time `json:"time"`
	// Kind is one of the words of a notification's events.
	Kind string `json:"kind"`
	// Hop is the kind of hop that has started or finished, as in the history.
	Hop string `json:"hop,omitempty"`
	// To names the Secret of each receiver that wants it.
	To []string `json:"to"`
	// Version is the installed version at that time.
	Version string `json:"version,omitempty"`
	// Target is the wanted version at that time.
	Target string `json:"target,omitempty"`
	// Commit is the commit at that time.
	Commit  string `json:"commit,omitempty"`
	Message string `json:"message,omitempty"`
	// Command ends the wait, or tells more.
	Command string `json:"command,omitempty"`
}
