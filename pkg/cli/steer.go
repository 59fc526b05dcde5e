package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
)

// steering changes an Installation's spec, and returns what to tell the user.
type steering func(installation *api.Installation, args []string) (string, error)

// newSteering makes a command that needs no lease, and so works beside an agent.
func newSteering(cmd *cobra.Command, change steering) *cobra.Command {
	var connection connectionFlags
	var clusterFile string
	cmd.Args = asInUsage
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
		if err := connection.refuseOtherCluster(cmd.Context(), clusterFile, named(found, []string{name})); err != nil {
			return err
		}
		var said string
		user := connection.user(cmd.Context())
		_, err = store.Steer(cmd.Context(), name, func(installation *api.Installation) (err error) {
			before := installation.Spec
			before.Approved = slices.Clone(before.Approved)
			said, err = change(installation, args[1:])
			record.NoteCommand(installation, before, user, time.Now())
			return err
		})
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), about(name, said))
		}
		return err
	}
	connection.register(cmd)
	cmd.Flags().StringVar(&clusterFile, "cluster", "", "refuse unless the cluster follows the cluster file of this name")
	return cmd
}

// refuseOtherCluster refuses installations that do not follow a cluster file, unless its name is empty.
func (f *connectionFlags) refuseOtherCluster(ctx context.Context, name string, installations []*api.Installation) error {
	if name == "" {
		return nil
	}
	records, err := f.store()
	if err != nil {
		return err
	}
	for _, installation := range installations {
		follows, err := engine.ClusterFileOf(ctx, records, installation)
		switch {
		case err != nil:
			return err
		case follows == "":
			return fmt.Errorf("%s: it is not known which cluster file it follows, so this may not be %s\n"+
				"  check --context, and leave out --cluster", installation.Name, name)
		case follows != name:
			return fmt.Errorf("this is not the cluster %s: %s here follows the cluster file %s\n"+
				"  give --context with the kubeconfig's context for %[1]s", name, installation.Name, follows)
		}
	}
	return nil
}

// user returns the name that the API server knows the caller by, or "".
func (f *connectionFlags) user(ctx context.Context) string {
	client, err := f.client()
	if err != nil {
		return ""
	}
	return client.User(ctx)
}

func newPause() *cobra.Command {
	cmd := &cobra.Command{Use: "pause PRODUCT", Short: "Stop all writes to a product, drift repair too, until resume"}
	return newSteering(cmd, func(installation *api.Installation, _ []string) (string, error) {
		installation.Spec.Paused = true
		return "paused", nil
	})
}

func newResume() *cobra.Command {
	cmd := &cobra.Command{Use: "resume PRODUCT", Short: "End a pause"}
	return newSteering(cmd, func(installation *api.Installation, _ []string) (string, error) {
		if !installation.Spec.Paused {
			return "hopwise pause was not in force; a pause in the cluster file ends by a commit", nil
		}
		installation.Spec.Paused = false
		return "resumed", nil
	})
}

func newRetry() *cobra.Command {
	cmd := &cobra.Command{Use: "retry PRODUCT", Short: "Run a failed Job, or a hop that was rolled back, again"}
	return newSteering(cmd, func(installation *api.Installation, _ []string) (string, error) {
		installation.Spec.Retry++
		if installation.Status.Phase.AtRest() {
			return "nothing has failed", nil
		}
		return "what has failed will be tried again by the agent, or by the next apply", nil
	})
}
