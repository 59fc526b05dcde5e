package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// shell runs commands in the demo's repository. After an error it does nothing more.
type shell struct {
	out             io.Writer
	dir, kubeconfig string
	err             error
}

func (sh *shell) say(text string) {
	if sh.err == nil {
		fmt.Fprintf(sh.out, "\n# %s\n", text)
	}
}

func (sh *shell) want(version string) {
	if sh.err == nil {
		sh.err = os.MkdirAll(filepath.Join(sh.dir, "clusters"), 0o755)
	}
	if sh.err == nil {
		sh.err = os.WriteFile(filepath.Join(sh.dir, "clusters", "prod.yaml"), []byte("products:\n"+
			"  shop:\n    version: "+version+"\n"), 0o644)
	}
}

// command keeps the user's git settings out, as they may ask for a signature or a hook.
func (sh *shell) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = sh.dir
	cmd.Env = append(os.Environ(), "KUBECONFIG="+sh.kubeconfig, "HOPWISE_SETTLE=0s",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=demo", "GIT_AUTHOR_EMAIL=demo@example.com", "GIT_COMMITTER_NAME=demo", "GIT_COMMITTER_EMAIL=demo@example.com")
	return cmd
}

func (sh *shell) quietly(ctx context.Context, args ...string) []byte {
	if sh.err != nil {
		return nil
	}
	output, err := sh.command(ctx, args...).CombinedOutput()
	if err != nil {
		sh.err = fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return output
}

func (sh *shell) show(ctx context.Context, args ...string) {
	output := sh.quietly(ctx, args...)
	line := "$"
	for _, arg := range args {
		if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		line += " " + arg
	}
	if sh.err == nil {
		fmt.Fprintf(sh.out, "%s\n%s", line, output)
	}
}
