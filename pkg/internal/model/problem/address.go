package problem

import (
	"cmp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Address says which cluster a command is for, so that it is safe to paste in any terminal. Each field may be empty.
type Address struct {
	// Cluster is the name of the cluster file, and Namespace the state namespace.
	Cluster, Namespace string
	// Context and Kubeconfig are known only to a reader who has reached the cluster.
	Context, Kubeconfig string
}

// Command returns one of Hopwise's own commands with the flags that name the cluster.
func (a Address) Command(command terminal.Command) terminal.Command {
	return command.WithFlag("--cluster", a.Cluster).WithFlag("--context", a.Context).
		WithFlag("--kubeconfig", a.Kubeconfig).WithFlag("--state-namespace", a.Namespace)
}

// Text returns a message in which each remedy that steers an installation names the cluster.
func (a Address) Text(message, installation string, remedies []api.Remedy) string {
	remedies = Steering(installation, remedies)
	// One command may start another, as 2.0.0/next/a does 2.0.0/next/ab. The replacer takes the first that matches.
	slices.SortFunc(remedies, func(a, b api.Remedy) int {
		return cmp.Compare(len(terminal.Command(b.Command).String()), len(terminal.Command(a.Command).String()))
	})
	var pairs []string
	for _, remedy := range remedies {
		pairs = append(pairs, terminal.Command(remedy.Command).String(), a.Command(remedy.Command).String())
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// Steering returns the remedies that approve, retry or resume an installation, and do nothing else. Only those can
// check which cluster they reach.
func Steering(installation string, remedies []api.Remedy) (steering []api.Remedy) {
	for _, remedy := range remedies {
		command := remedy.Command
		approves := len(command) == 4 && slices.Equal(command, Approve(installation, command[3])) && !strings.HasPrefix(command[3], "-")
		if approves || slices.Equal(command, Retry(installation)) || slices.Equal(command, Resume(installation)) {
			steering = append(steering, api.Remedy{Purpose: remedy.Purpose, Command: command})
		}
	}
	return steering
}
