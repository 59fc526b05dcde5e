// Package harness runs the hopwise program as its users do, against the
// sandbox. Tests share one control plane, each in namespaces of its own.
package harness

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hopwise.dev/hopwise/pkg/cli"
	"hopwise.dev/hopwise/test/programs"
	"hopwise.dev/hopwise/test/sandbox"
)

// stateVariable gives the commands of one test a state namespace of their own.
const stateVariable = "HOPWISE_TEST_STATE"

const settleVariable = "HOPWISE_SETTLE"

var reachCluster = []string{"plan", "diff", "apply", "agent", "status", "health", "history", "approve", "pause", "resume", "retry", "rehearse", "import"}

// Main is a package's TestMain. It puts the test's own binary on PATH as hopwise.
// No operator runs in most tests, so silence counts at once where a test sets no settle.
func Main(m *testing.M) {
	if _, set := os.LookupEnv(settleVariable); !set {
		os.Setenv(settleVariable, "0s")
	}
	testscript.Main(stopping{m}, map[string]func(){"hopwise": func() {
		args := os.Args[1:]
		if namespace := os.Getenv(stateVariable); namespace != "" && len(args) > 0 && slices.Contains(reachCluster, args[0]) {
			args = slices.Insert(args, 1, "--state-namespace="+namespace)
		}
		os.Exit(cli.Main(args))
	}})
}

var (
	running *sandbox.Sandbox
	shared  = sync.OnceValues(func() (_ *sandbox.Sandbox, err error) {
		running, err = sandbox.Start(context.Background())
		return running, err
	})
)

type stopping struct{ *testing.M }

func (m stopping) Run() int {
	if err := programs.AddToPath(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() {
		if running != nil {
			running.Stop()
		}
	}()
	return m.M.Run()
}
