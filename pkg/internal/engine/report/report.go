// Package report is the format of what a cluster pushes to the status repository. It is pure.
package report

import (
	"fmt"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
)

const (
	// File is the report's name in its branch.
	File = "report.json"
	// Format is raised when a reader of the earlier format would misread a report. New keys alone do not raise it.
	Format = 1
	// MaxSize is in bytes.
	MaxSize = 1 << 20
	// Heartbeat is the longest that an agent lets pass between two reports.
	Heartbeat = 15 * time.Minute
	// FreshFor is the age up to which a report counts.
	FreshFor = time.Hour
)

// Report is the state of one cluster at one moment.
type Report struct {
	Format     int            `json:"format"`
	Cluster    string         `json:"cluster"`
	ReportedAt time.Time      `json:"reportedAt"`
	Commit     string         `json:"commit,omitempty"`
	Hopwise    string         `json:"hopwise"`
	Kubernetes string         `json:"kubernetes,omitempty"`
	Products   []Installation `json:"products"`
}

// Installation is what the status command shows of an installation, and what promote needs to know of it.
type Installation struct {
	status.Report
	Digest string       `json:"digest,omitempty"`
	Soaks  []api.Soak   `json:"soaks,omitempty"`
	Hops   []HopOutcome `json:"hops,omitempty"`
	// Retry is set if hopwise retry would run what has failed again.
	Retry bool `json:"retry,omitempty"`
	// Unchecked is set if the writer has not itself looked at the installation, as when apply was given other products.
	Unchecked bool `json:"unchecked,omitempty"`
	// Uninstalled is set only in the file, where it stands with the phase Ready: format 1 has no phase Uninstalled.
	Uninstalled bool `json:"uninstalled,omitempty"`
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

// Branch returns the name of a cluster's status branch. Git cannot have both status/eu and status/eu/prod, so a slash
// becomes a plus. Whatever else git might refuse is percent-encoded, and no two names give the same branch.
func Branch(cluster string) string {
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
	return "status/" + name.String()
}
