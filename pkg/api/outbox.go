package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Outbox is what an installation has to tell the receivers of notifications. It is stored with the status, so no restart loses an event.
type Outbox struct {
	// Cluster and Receivers are the cluster file's, as it could last be read.
	Cluster   string         `json:"cluster,omitempty"`
	Receivers []Notification `json:"receivers,omitempty"`
	// Hop, Approvals and Trouble are what the events so far have told, so that none is repeated.
	Hop       string   `json:"hop,omitempty"`
	Approvals []string `json:"approvals,omitempty"`
	Trouble   string   `json:"trouble,omitempty"`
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
	// Version, Target and Commit are the status's at that time.
	Version string `json:"version,omitempty"`
	Target  string `json:"target,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Message string `json:"message,omitempty"`
	// Command ends the wait, or tells more.
	Command string `json:"command,omitempty"`
}
