// Package report is the format of what a cluster pushes to the status repository. It is pure.
package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
)

const (
	// File is the report's name in its branch.
	File = "report.json"
	// Format is raised when a reader of the earlier format would misread a report. New keys alone do not raise it.
	Format = 1
	// MaxSize is in bytes.
	MaxSize = 1 << 20
	// defaultHeartbeat is for a cluster file that has no reports.every.
	defaultHeartbeat = 15 * time.Minute
)

// Heartbeat returns the longest time that an agent lets pass between two reports.
func Heartbeat(settings *api.Reports) time.Duration {
	every, _ := time.ParseDuration(string(settings.Every)) // It has been checked, or is empty.
	return cmp.Or(every, defaultHeartbeat)
}

// FreshFor returns the age up to which a report counts.
func FreshFor(settings *api.Reports) time.Duration { return 4 * Heartbeat(settings) }

// Report is the state of one cluster at one moment.
type Report struct {
	Format     int       `json:"format"`
	Cluster    string    `json:"cluster"`
	ReportedAt time.Time `json:"reportedAt"`
	Commit     string    `json:"commit,omitempty"`
	Hopwise    string    `json:"hopwise"`
	Kubernetes string    `json:"kubernetes,omitempty"`
	// Namespace holds the state. It is empty if it is the default.
	Namespace string `json:"namespace,omitempty"`
	// NextBy is when an agent will have sent its next report. It is zero in a report from apply.
	NextBy time.Time `json:"nextBy,omitzero"`
	// GitFault says why an agent does not act on the newest commit.
	GitFault string         `json:"gitFault,omitempty"`
	Products []Installation `json:"products"`
}

// Installation is what the status command shows of an installation, and what promote needs to know of it.
type Installation struct {
	status.Report
	// The next five fields are as in the Installation's status.
	Digest   string        `json:"digest,omitempty"`
	Wanted   *api.Content  `json:"wanted,omitempty"`
	Soaks    []api.Soak    `json:"soaks,omitempty"`
	Upgrades []api.Upgrade `json:"upgrades,omitempty"`
	Setbacks []api.Setback `json:"setbacks,omitempty"`
	Hops     []HopOutcome  `json:"hops,omitempty"`
	// Retry is set if hopwise retry would run what has failed again.
	Retry bool `json:"retry,omitempty"`
	// Unchecked is set if the writer has not itself looked at the installation, as when apply was given other products.
	Unchecked bool `json:"unchecked,omitempty"`
	// Uninstalled is set only in the file, where it stands with the phase Ready: format 1 has no phase Uninstalled.
	Uninstalled bool `json:"uninstalled,omitempty"`
}

// At returns the installation's state, with every command in it naming the cluster.
func (in *Installation) At(address problem.Address) status.Report {
	state := in.Report
	if len(state.Remedies) == 0 {
		state.Remedies = problem.Steering(in.Name, in.impliedRemedies())
	}
	return state.At(address)
}

// impliedRemedies is for a report of Hopwise 0.2.0, which lists none.
func (in *Installation) impliedRemedies() (remedies []api.Remedy) {
	for _, id := range in.Approvals {
		remedies = append(remedies, api.Remedy{Purpose: "to give it", Command: problem.Approve(in.Name, id)})
	}
	if in.Retry {
		remedies = append(remedies, api.Remedy{Purpose: "to try it again", Command: problem.Retry(in.Name)})
	}
	if in.WaitingFor == string(step.AwaitsResume) && strings.Contains(in.Message, problem.Resume(in.Name).String()) {
		remedies = append(remedies, api.Remedy{Purpose: "to go on", Command: problem.Resume(in.Name)})
	}
	return remedies
}

// HopOutcome is the outcome of one hop, as in the history.
type HopOutcome struct {
	Time   time.Time `json:"time"`
	Kind   string    `json:"kind"`
	From   string    `json:"from,omitempty"`
	To     string    `json:"to,omitempty"`
	Result string    `json:"result"`
}

// Find returns an installation by its name, or nil.
func (r *Report) Find(name string) *Installation {
	for i := range r.Products {
		if r.Products[i].Name == name {
			return &r.Products[i]
		}
	}
	return nil
}

// Branch returns the name of a cluster's status branch.
func Branch(cluster string) string { return "status/" + refName(cluster) }

// NewKeyBranch returns the branch for a report whose key is not the one in the cluster file. Such a report may come from
// the cluster once it is rebuilt, or from another cluster, so it must not take the place of a trusted report.
func NewKeyBranch(cluster string) string { return "new-key/" + refName(cluster) }

// refName returns a cluster's name as a part of a branch's name. Git cannot have both status/eu and status/eu/prod, so a
// slash becomes a plus. Whatever else git might refuse is percent-encoded, and no two names give the same branch.
func refName(cluster string) string {
	var name strings.Builder
	for i, c := range []byte(cluster) {
		rest := cluster[i+1:]
		safeDot := c == '.' && i > 0 && rest != "" && rest != "lock" && rest[0] != '.'
		alphanumeric := ('0' <= c && c <= '9') || ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		switch {
		case c == '/':
			name.WriteByte('+')
		case safeDot, c == '-', c == '_', alphanumeric:
			name.WriteByte(c)
		default:
			fmt.Fprintf(&name, "%%%02X", c)
		}
	}
	return name.String()
}
