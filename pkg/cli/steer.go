package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/version"
)

// steering changes an Installation's spec, and returns what to tell the user.
type steering func(installation *api.Installation, args []string) (string, error)

// newSteering makes a command that needs no lease, and so works beside an agent.
func newSteering(cmd *cobra.Command, change steering) *cobra.Command {
	var connection connectionFlags
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		found, err := connection.installations(cmd.Context(), args[:1])
		if err != nil {
			return err
		}
		name := found[0].Name
		if slices.ContainsFunc(found, func(i *api.Installation) bool { return i.Name == args[0] }) {
			name = args[0]
		} else if len(found) > 1 {
			return usagef("%s is installed %d times; name one installation, such as %s", args[0], len(found), name)
		}
		store, err := connection.store()
		if err != nil {
			return err
		}
		var said string
		_, err = store.Steer(cmd.Context(), name, func(installation *api.Installation) (err error) {
			said, err = change(installation, args[1:])
			return err
		})
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), about(name, said))
		}
		return err
	}
	connection.register(cmd)
	return cmd
}

func newApprove() *cobra.Command {
	return newSteering(&cobra.Command{
		Use:   "approve PRODUCT [ID]",
		Short: "Give an approval that an upgrade waits for, or will",
		Long: `Give an approval. An ID is VERSION/NAME, with /UNIT in a rollout; status shows it.
It can be left out when exactly one approval is awaited.`,
		Example: "  hopwise approve shop 2.0.0/confirm",
		Args:    cobra.RangeArgs(1, 2),
	}, approve)
}

func approve(installation *api.Installation, args []string) (string, error) {
	awaited := installation.Status.Approvals
	if len(args) == 0 && len(awaited) != 1 {
		return "", usagef("give the approval's ID; %s", describeAwaited(awaited))
	}
	id := append(args, awaited...)[0]
	text, name, _ := strings.Cut(id, "/")
	v, err := version.Parse(text)
	if err != nil || name == "" {
		return "", usagef("%q is not an ID, which is VERSION/NAME; %s", id, describeAwaited(awaited))
	}
	if id = v.String() + "/" + name; !slices.Contains(installation.Spec.Approved, id) {
		installation.Spec.Approved = append(installation.Spec.Approved, id)
	}
	if !slices.Contains(awaited, id) {
		return fmt.Sprintf("approved %s in advance; %s", id, describeAwaited(awaited)), nil
	}
	return "approved " + id, nil
}

func describeAwaited(ids []string) string {
	if len(ids) == 0 {
		return "none is awaited now"
	}
	return "awaited now: " + strings.Join(ids, ", ")
}

func newPause() *cobra.Command {
	cmd := &cobra.Command{Use: "pause PRODUCT", Short: "Stop all writes to a product, drift repair too, until resume", Args: cobra.ExactArgs(1)}
	return newSteering(cmd, func(installation *api.Installation, _ []string) (string, error) {
		installation.Spec.Paused = true
		return "paused", nil
	})
}

func newResume() *cobra.Command {
	cmd := &cobra.Command{Use: "resume PRODUCT", Short: "End a pause", Args: cobra.ExactArgs(1)}
	return newSteering(cmd, func(installation *api.Installation, _ []string) (string, error) {
		if !installation.Spec.Paused {
			return "hopwise pause was not in force; a pause in the cluster file ends by a commit", nil
		}
		installation.Spec.Paused = false
		return "resumed", nil
	})
}

func newRetry() *cobra.Command {
	cmd := &cobra.Command{Use: "retry PRODUCT", Short: "Run a failed Job, or a hop that was rolled back, again", Args: cobra.ExactArgs(1)}
	return newSteering(cmd, func(installation *api.Installation, _ []string) (string, error) {
		installation.Spec.Retry++
		if installation.Status.Phase == api.PhaseReady {
			return "nothing has failed", nil
		}
		return "what has failed will be tried again by the agent, or by the next apply", nil
	})
}
