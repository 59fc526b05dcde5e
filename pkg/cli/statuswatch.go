package cli

import (
	"bytes"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/terminal"
)

const clearScreen = "\x1b[H\x1b[2J"

// follow prints the status again whenever it reads differently. A product that is not installed yet is waited for.
func (c *statusCommand) follow(cmd *cobra.Command, names []string) error {
	// The watch tells of no error, and is silent until the cluster has the CRD.
	first, err := c.connection.installations(cmd.Context(), nil)
	if err != nil {
		return err
	}
	store, err := c.connection.store()
	if err != nil {
		return err
	}
	var shown []byte
	out := cmd.OutOrStdout()
	show := func(all []*api.Installation) {
		var text bytes.Buffer
		_ = c.print(&text, named(all, names), paletteFor(out)) // Reports always encode, and a buffer takes all.
		if !bytes.Equal(text.Bytes(), shown) {
			fmt.Fprint(out, c.separator(out, shown == nil), text.String())
			shown = text.Bytes()
		}
	}
	show(first)
	store.Follow(cmd.Context(), show)
	return nil
}

// separator makes JSON and YAML a stream of documents, and redraws a terminal.
func (c *statusCommand) separator(out io.Writer, first bool) string {
	switch {
	case c.format.value == "text" && terminal.IsTerminal(out):
		return clearScreen
	case first, c.format.value == "json":
		return ""
	case c.format.value == "yaml":
		return "---\n"
	}
	return "\n"
}
