// Package cli is the hopwise command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
)

// exit is an error that has been reported, and only sets the exit status.
type exit int

const (
	exitFailed      exit = 1
	exitUsage       exit = 2
	exitWaiting     exit = 3
	exitInterrupted exit = 130
)

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Main runs the command that args name, and returns its exit status.
func Main(args []string) int {
	// The libraries' own logs repeat what errors say, and Helm's can quote a value.
	log.SetOutput(io.Discard)
	klog.SetLogger(logr.Discard())
	child.LeaveHeadroom()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.

	root := newRoot()
	started := false
	root.SetArgs(args)
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		err := checkUsage(cmd, args)
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	var status exit
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "interrupted")
		return int(exitInterrupted)
	case errors.As(err, &status):
		return int(status)
	case !started || errors.As(err, &usageError{}):
		fmt.Fprintf(os.Stderr, "%s\nsee: %s --help\n", terminal.Text(strings.TrimSpace(err.Error())), cmd.CommandPath())
		return int(exitUsage)
	}
	fmt.Fprintln(os.Stderr, terminal.Text(err.Error()))
	return int(exitFailed)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "hopwise",
		Short: "Upgrade software on Kubernetes by one commit, through every hop that cannot be skipped",
		Long: `Hopwise upgrades software on Kubernetes by one commit, through every hop that cannot be skipped.

Exit status: 0 done; 1 refused or failed; 2 wrong usage; 3 waiting.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"See what would happen:", []*cobra.Command{newPlan(), newRender(), newDiff(), newImages()}},
		{"Upgrade:", []*cobra.Command{newApply(), newAgent(), newStatus(), newHealth(), newHistory(), newPromote(), newTrust()}},
		{"Steer an upgrade:", []*cobra.Command{newApprove(), newPause(), newResume(), newRetry()}},
		{"Keep a catalog:", []*cobra.Command{newInit(), newRecipe(), newAdd(), newOutdated(), newUpdate(), newLint(), newRehearse()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(newBootstrap(), newImport(), newVersion())
	addCompletion(root)
	checkTopics(root)
	root.SetFlagErrorFunc(explainFlagError)
	return root
}
