package report

import (
	"fmt"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// State says whether a cluster's report counts and, if not, why.
type State string

// The states.
const (
	Fresh State = "fresh"
	// Stale is older than FreshFor allows.
	Stale   State = "stale"
	Missing State = "missing"
	// Invalid is malformed, too large, dated in the future, wrongly signed or about another cluster.
	Invalid State = "invalid"
	// Unreachable means that the status repository, or the cluster file that names it, cannot be read.
	Unreachable State = "unreachable"
	// Off means that the cluster file has no reports.
	Off State = "off"
)

// Reading is what came of looking for a cluster's report.
type Reading struct {
	State State
	// Report is nil unless the state is Fresh or Stale.
	Report *Report
	// Fault says why the state is not Fresh.
	Fault string
	// Key has signed the report. It is zero if the report has no good signature, or if there is no report.
	Key Key
	// Trusted is set if Key is the cluster file's publicKey.
	Trusted bool
	// NewKey has signed a report that is newer than any trusted one, though the cluster file has another key. It is zero
	// if there is no such report.
	NewKey Key
}

// Key is a public key that has signed a report.
type Key struct {
	// Line is the key as a cluster file has it.
	Line        string
	Fingerprint string
	// SignedAt is the time of that report.
	SignedAt time.Time
}

// Read judges a report's content. It counts for as long as freshFor.
func Read(data []byte, cluster string, freshFor time.Duration, now time.Time) Reading {
	r, err := Parse(data, cluster, now)
	switch {
	case err != nil:
		return Rejected(err)
	case now.Sub(r.ReportedAt) > freshFor:
		return Reading{State: Stale, Report: r, Fault: fmt.Sprintf("its last report is from %s, and counted for %s\n"+
			"  see whether its agent runs, and whether that logs \"cannot report\"",
			r.ReportedAt.UTC().Format(time.RFC3339), terminal.Duration(freshFor))}
	}
	return Reading{State: Fresh, Report: r}
}

// NewKeyFault says that a cluster's reports have a new key, and how to accept it.
func NewKeyFault(cluster, fingerprint string) string {
	return fmt.Sprintf("it has a new key, %s, which is not its reports.publicKey\n"+
		"  if the cluster was rebuilt, accept that key: %s", fingerprint, append(problem.Trust(cluster), "--replace"))
}

// Rejected is the reading of a report that counts for nothing.
func Rejected(why error) Reading {
	return Reading{State: Invalid, Fault: "its report is ignored: " + why.Error()}
}
