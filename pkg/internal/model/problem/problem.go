// Package problem has the one form of "something is wrong, and this would fix it". Programs read a problem's reason and
// remedies, and people read its text. Nothing reads the text in order to find the reason or the remedies.
package problem

import (
	"errors"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Reason is the kind of a problem, as the conditions of a status give it.
type Reason string

// The reasons for which an installation is blocked.
const (
	ClusterFileUnusable Reason = "ClusterFileUnusable"
	OtherClusterFile    Reason = "OtherClusterFile"
	RecordUnusable      Reason = "RecordUnusable"
	RecordOutdated      Reason = "RecordOutdated"
	ServerUnavailable   Reason = "ServerUnavailable"
	NoPath              Reason = "NoPath"
	PathRefused         Reason = "PathRefused"
	RequirementUnmet    Reason = "RequirementUnmet"
	AdoptionRefused     Reason = "AdoptionRefused"
	DataOfOtherVersion  Reason = "DataOfOtherVersion"
	NotEnoughMemory     Reason = "NotEnoughMemory"
	PreflightFailed     Reason = "PreflightFailed"
)

// The reasons for which an installation has failed, or is degraded.
const (
	StepFailed Reason = "StepFailed"
	TimedOut   Reason = "TimedOut"
	RolledBack Reason = "RolledBack"
	Unhealthy  Reason = "Unhealthy"
)

// Remedy is one thing that a person can do about a problem.
type Remedy struct {
	// Text says what to edit, or what the command is for.
	Text string
	// Command is empty for an edit.
	Command terminal.Command
	// Shown is set for a command that gives one of Hopwise's own approvals. It stands for the change to be approved.
	Shown string
}

// Edit returns a remedy that has no command.
func Edit(text string) Remedy { return Remedy{Text: text} }

// Run returns a remedy that is a command.
func Run(purpose string, command terminal.Command) Remedy {
	return Remedy{Text: purpose, Command: command}
}

// String returns the remedy as a line of a message.
func (r Remedy) String() string {
	if len(r.Command) == 0 {
		return r.Text
	}
	return r.Text + ": " + r.Command.String()
}

// Approve returns the command that gives an approval.
func Approve(installation, id string) terminal.Command {
	return terminal.Command{"hopwise", "approve", installation, id}
}

// Retry returns the command that tries a failed step or hop again.
func Retry(installation string) terminal.Command {
	return terminal.Command{"hopwise", "retry", installation}
}

// Resume returns the command that ends a pause.
func Resume(installation string) terminal.Command {
	return terminal.Command{"hopwise", "resume", installation}
}

// Trust returns the command that writes the key of a cluster's reports to its file.
func Trust(cluster string) terminal.Command { return terminal.Command{"hopwise", "trust", cluster} }

// Problem is an error with a reason and remedies.
type Problem struct {
	// Reason may be empty, and is then left to whoever reports the problem.
	Reason   Reason
	Cause    error
	Remedies []Remedy
	// Approval is the ID of an approval that would lift the problem, or "".
	Approval string
}

// New returns a problem that has remedies.
func New(cause error, remedies ...Remedy) *Problem { return &Problem{Cause: cause, Remedies: remedies} }

// Because gives an error a reason. It returns nil for nil.
func Because(reason Reason, err error) error {
	if err == nil {
		return nil
	}
	return &Problem{Reason: reason, Cause: err}
}

// Error returns the cause, and then a line for each remedy.
func (p *Problem) Error() string {
	text := p.Cause.Error()
	for _, remedy := range p.Remedies {
		text += "\n" + remedy.String()
	}
	return text
}

func (p *Problem) Unwrap() error { return p.Cause }

// Summary combines the problems within an error.
type Summary struct {
	// Reason is the reason of the outermost problem that has a reason.
	Reason    Reason
	Remedies  []Remedy
	Approvals []string
}

// Summarize collects the problems within an error, which may join several.
func Summarize(err error) Summary {
	var s Summary
	s.add(err)
	return s
}

func (s *Summary) add(err error) {
	switch err := err.(type) { //nolint:errorlint // This walks the tree itself.
	case nil:
	case *Problem:
		if s.Reason == "" {
			s.Reason = err.Reason
		}
		s.add(err.Cause)
		s.Remedies = append(s.Remedies, err.Remedies...)
		if err.Approval != "" && !slices.Contains(s.Approvals, err.Approval) {
			s.Approvals = append(s.Approvals, err.Approval)
		}
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			s.add(inner)
		}
	default:
		s.add(errors.Unwrap(err))
	}
}
