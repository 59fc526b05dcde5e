package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/tools/steer"
)

func newApprove() *cobra.Command {
	var withdrawing bool
	cmd := &cobra.Command{
		Use:   "approve PRODUCT [ID]",
		Short: "Give an approval that an upgrade waits for",
		Long: `Give an approval. An ID is VERSION/NAME, with /UNIT in a rollout; status shows it.
It can be left out when exactly one approval is awaited.

Hopwise's own approvals, such as prune and data, are for the change that status
shows. An approval that a release declares may also be given in advance.`,
		Example: "  hopwise approve shop 2.0.0/confirm",
	}
	cmd.Flags().BoolVar(&withdrawing, "withdraw", false, "take back an approval that this command gave")
	return newSteering(cmd, func(installation *api.Installation, args []string) (string, error) {
		change := steer.Approve
		if withdrawing {
			change = steer.Withdraw
		}
		said, err := change(installation, args)
		if unclear, ok := errors.AsType[steer.UnclearID](err); ok {
			err = usageError{unclear}
		}
		return said, err
	})
}
