package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// agent is a running hopwise agent, and its log.
type agent struct {
	sh  *shell
	cmd *exec.Cmd
	log *json.Decoder
}

func (sh *shell) startAgent(ctx context.Context) *agent {
	a := &agent{sh: sh, cmd: sh.command(ctx, "hopwise", "agent", "--interval", "500ms")}
	var log io.Reader
	if sh.err == nil {
		log, sh.err = a.cmd.StderrPipe()
	}
	if sh.err == nil {
		fmt.Fprintln(sh.out, "$ hopwise agent &")
		a.log = json.NewDecoder(log)
		sh.err = a.cmd.Start()
	}
	return a
}

func (a *agent) stop() {
	if a.cmd.Process != nil {
		_ = a.cmd.Process.Signal(os.Interrupt) // It may have ended with the context.
		_ = a.cmd.Wait()
	}
}

// printUntilReady prints what the agent logs about the product, until that is ready at a version.
func (a *agent) printUntilReady(ctx context.Context, version string) {
	defer time.AfterFunc(3*time.Minute, func() { _ = a.cmd.Process.Kill() }).Stop()
	for a.sh.err == nil {
		var line struct{ Level, Msg, Installation, Version, Message, Error string }
		switch err := a.log.Decode(&line); {
		case err != nil:
			a.sh.err = fmt.Errorf("the agent ended before shop was at %s: %w", version, cmp.Or(ctx.Err(), err))
		case line.Level == "ERROR":
			a.sh.err = fmt.Errorf("the agent says: %s: %s%s", line.Msg, line.Message, line.Error)
		case line.Msg == "Ready" && line.Version == version:
			fmt.Fprintf(a.sh.out, "agent: shop is Ready at %s\n", version)
			return
		case line.Installation != "" && line.Msg != "Upgrading" && line.Msg != "Ready":
			fmt.Fprintln(a.sh.out, "agent:", line.Msg)
		}
	}
}
