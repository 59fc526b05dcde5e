// Package steer has the rules by which a person's approvals change an Installation's spec.
package steer

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// UnclearID means that the arguments do not say which approval is meant.
type UnclearID struct{ error }

func unclearf(format string, args ...any) error { return UnclearID{fmt.Errorf(format, args...)} }

// Approve gives the approval whose ID is in args, or else the only approval that is awaited. It returns what to tell
// the user. One of Hopwise's own approvals is given for the change that the status shows, and so never in advance.
func Approve(installation *api.Installation, args []string) (string, error) {
	status := installation.Status
	id, err := chooseID(args, status.Approvals, "awaited")
	if err != nil {
		return "", err
	}
	command := problem.Approve(installation.Name, id)
	offered := slices.IndexFunc(status.Remedies, func(r api.Remedy) bool { return slices.Equal(r.Command, command) })
	inAdvance := offered < 0 && !slices.Contains(status.Approvals, id)
	if inAdvance && approval.Line(id).Own() {
		return "", fmt.Errorf("%s: %s is for one change, and the status shows none that needs it; %s\n"+
			"  give it once hopwise status asks for it, or add it to approved in the commit that makes the change",
			installation.Name, id, describeIDs(status.Approvals, "awaited"))
	}
	line := id
	if offered >= 0 && status.Remedies[offered].Shown != "" {
		line += "@" + status.Remedies[offered].Shown
	}
	if namesChange := len(args) > 0 && strings.Contains(args[0], "@") && line != id; namesChange && args[0] != line {
		return "", fmt.Errorf("%s: %s is for another change than the one that now waits for %s\n"+
			"  read hopwise status %[1]s, and run the command that it shows", installation.Name, args[0], id)
	}
	if !slices.Contains(installation.Spec.Approved, line) {
		installation.Spec.Approved = append(without(installation.Spec.Approved, id), line)
	}
	if inAdvance {
		undo := problem.Run("if that is a typo", append(command, "--withdraw"))
		return fmt.Sprintf("approved %s in advance; %s\n%s", id, describeIDs(status.Approvals, "awaited"), undo), nil
	}
	return "approved " + id, nil
}

func without(lines []string, id string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return approval.Line(line).Is(id) })
}

// Withdraw takes back an approval that Approve gave.
func Withdraw(installation *api.Installation, args []string) (string, error) {
	var given []string
	for _, line := range installation.Spec.Approved {
		given = append(given, approval.Line(line).ID())
	}
	id, err := chooseID(args, given, "given")
	if err != nil {
		return "", err
	}
	if !approval.Listed(given, id) {
		return "", fmt.Errorf("%s: %s was not given by hopwise approve, or its hop has ended; "+
			"%s\n  one under approved in the cluster file is withdrawn by a commit",
			installation.Name, id, describeIDs(given, "given"))
	}
	installation.Spec.Approved = without(installation.Spec.Approved, id)
	return fmt.Sprintf("withdrew %s\na hop that has already passed it goes on; "+
		"to stop that: hopwise pause %s", id, installation.Name), nil
}

// chooseID returns the ID among args, or else the only candidate.
func chooseID(args, candidates []string, state string) (string, error) {
	if len(args) == 0 && len(candidates) != 1 {
		return "", unclearf("give the approval's ID; %s", describeIDs(candidates, state))
	}
	text := slices.Concat(args, candidates)[0]
	v, name, ok := catalog.SplitApproval(approval.Line(text).ID())
	if !ok {
		return "", unclearf("%q is not an ID, which is VERSION/NAME; %s", text, describeIDs(candidates, state))
	}
	return v.String() + "/" + name, nil
}

func describeIDs(ids []string, state string) string {
	if len(ids) == 0 {
		return "none is " + state + " now"
	}
	return state + " now: " + strings.Join(ids, ", ")
}
