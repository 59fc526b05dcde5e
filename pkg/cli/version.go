package cli

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/kube/store"
)

// ownVersion is this program's version, which requires.hopwise is checked against.
const ownVersion = "0.3.0"

type versionView struct {
	Version      string `json:"version"`
	RecordFormat int    `json:"recordFormat"`
	Platform     string `json:"platform"`
}

func newVersion() *cobra.Command {
	var format outputFlag
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  asInUsage,
		RunE: func(cmd *cobra.Command, _ []string) error {
			view := versionView{ownVersion, store.Format, runtime.GOOS + "/" + runtime.GOARCH}
			return format.print(cmd.OutOrStdout(), view, func(w io.Writer) {
				fmt.Fprintf(w, "hopwise %s (record format %d, %s)\n", view.Version, view.RecordFormat, view.Platform)
			})
		},
	}
	format.register(cmd)
	return cmd
}
