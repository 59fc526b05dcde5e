package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"reflect"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/cli/internal/screen"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
)

const (
	clearScreen = "\x1b[H\x1b[2J"
	// probeInterval is how often a watch asks whether the cluster is still there.
	probeInterval = 3 * time.Second
)

// printChanges prints the status again whenever it reads differently. A product that is not installed yet is waited for.
func (c *statusCommand) printChanges(cmd *cobra.Command, names []string) error {
	// The Installations are listed first, because the watch reports no errors, and is silent until the cluster has the
	// CRD.
	first, err := c.connection.installations(cmd.Context(), nil)
	if err != nil {
		return err
	}
	records, err := c.connection.store()
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var shown []byte
	ctx := cmd.Context()
	out := cmd.OutOrStdout()
	latest := first
	look := c.connection.lastLook(ctx)
	show := func(change func()) {
		mu.Lock()
		defer mu.Unlock()
		change()
		var text bytes.Buffer
		_ = c.print(&text, reportsOf(named(latest, names), look), paletteFor(out)) // Reports always encode, and a buffer never fails.
		if !bytes.Equal(text.Bytes(), shown) {
			fmt.Fprint(out, c.separator(out, shown == nil), text.String())
			shown = text.Bytes()
		}
	}
	show(func() {})
	var probing sync.WaitGroup
	probing.Go(func() {
		reportOutages(ctx, records, cmd.ErrOrStderr(), func(ctx context.Context) {
			now := c.connection.lastLook(ctx)
			show(func() {
				if now.AgentGone != look.AgentGone { // A mere renewal of the lease is not worth printing.
					look = now
				}
			})
		})
	})
	records.Watch(ctx, func(all []*api.Installation) {
		now := c.connection.lastLook(ctx)
		show(func() {
			if !reflect.DeepEqual(reportsOf(named(all, names), look), reportsOf(named(latest, names), look)) {
				look = now
			}
			latest = all
		})
	})
	probing.Wait()
	return nil
}

// reportOutages says when the cluster stops answering, and when it is back, as a watch is
// equally silent when nothing changes. It calls answered whenever the cluster has answered.
func reportOutages(ctx context.Context, records *store.Store, w io.Writer, answered func(context.Context)) {
	for unreachable := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(probeInterval):
		}
		limited, cancel := context.WithTimeout(ctx, fleet.ContextTimeout)
		_, err := records.Get(limited, "hopwise") // Any name will do: "not found" is an answer.
		if err == nil {
			answered(limited)
		}
		cancel()
		switch {
		case ctx.Err() != nil:
		case err != nil && !unreachable:
			fmt.Fprintf(w, "the cluster cannot be read, so the last status may be out of date; "+
				"still trying\n  %s\n", terminal.Line(err.Error()))
		case err == nil && unreachable:
			fmt.Fprintln(w, "the cluster answers again")
		}
		unreachable = err != nil
	}
}

// separator makes JSON and YAML a stream of documents, and redraws a terminal.
func (c *statusCommand) separator(out io.Writer, first bool) string {
	switch {
	case c.format.value == "text" && screen.IsTerminal(out):
		return clearScreen
	case first, c.format.value == "json":
		return ""
	case c.format.value == "yaml":
		return "---\n"
	}
	return "\n"
}
