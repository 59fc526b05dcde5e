// Package steer has the rules by which a person's approvals change an Installation's spec.
package steer

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// UnclearID means that the arguments do not say which approval is meant.
type UnclearID struct{ error }

func unclearf(format string, args ...any) error { return UnclearID{fmt.Errorf(format, args...)} }

// Approve gives the approval whose ID is in args, or else the only approval that is awaited. It returns what to tell
// the user.
func Approve(installation *api.Installation, args []string) (string, error) {
	awaited := installation.Status.Approvals
	id, err := chooseID(args, awaited, "awaited")
	if err != nil {
		return "", err
	}
	if !slices.Contains(installation.Spec.Approved, id) {
		installation.Spec.Approved = append(installation.Spec.Approved, id)
	}
	if !slices.Contains(awaited, id) && !installation.Status.Offers(problem.Approve(installation.Name, id)) {
		undo := problem.Run("if that is a typo", append(problem.Approve(installation.Name, id), "--withdraw"))
		return fmt.Sprintf("approved %s in advance; %s\n%s", id, describeIDs(awaited, "awaited"), undo), nil
	}
	return "approved " + id, nil
}

// Withdraw takes back an approval that Approve gave.
func Withdraw(installation *api.Installation, args []string) (string, error) {
	given := installation.Spec.Approved
	id, err := chooseID(args, given, "given")
	if err != nil {
		return "", err
	}
	if !slices.Contains(given, id) {
		return "", fmt.Errorf("%s: %s was not given by hopwise approve, or its hop has ended; "+
			"%s\n  one under approved in the cluster file is withdrawn by a commit",
			installation.Name, id, describeIDs(given, "given"))
	}
	installation.Spec.Approved = slices.DeleteFunc(given, func(other string) bool { return other == id })
	return fmt.Sprintf("withdrew %s\na hop that has already passed it goes on; "+
		"to stop that: hopwise pause %s", id, installation.Name), nil
}

// chooseID returns the ID among args, or else the only candidate.
func chooseID(args, candidates []string, state string) (string, error) {
	if len(args) == 0 && len(candidates) != 1 {
		return "", unclearf("give the approval's ID; %s", describeIDs(candidates, state))
	}
	text := slices.Concat(args, candidates)[0]
	v, name, ok := catalog.SplitApproval(text)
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
