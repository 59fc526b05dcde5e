// Demo takes the product in releases/shop through two hops by one commit, in
// the sandbox. It runs from the top of the repository, with hopwise on PATH.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"hopwise.dev/hopwise/test/sandbox"
)

const ending = `
That was a real API server, with simulated nodes: no container really ran.
To do the same on your own cluster, in kubectl's current context:

  make build && export PATH="$PWD/bin:$PATH"
  hopwise init ~/fleet && cd ~/fleet
  hopwise apply      # installs 1.0.0
  # set the version in clusters/dev.yaml to 2.0.0
  hopwise apply      # goes through 1.1.0

docs/install.md puts an agent in the cluster, so that a commit is enough.
To see it as a page in your browser: hopwise status --serve 127.0.0.1:8080
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, &shell{out: os.Stdout}, ".")
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

// run is given the top of the repository.
func run(ctx context.Context, sh *shell, top string) (err error) {
	if sh.dir, err = os.MkdirTemp("", "hopwise-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(sh.dir)) }()
	if err := os.CopyFS(filepath.Join(sh.dir, "releases", "shop"), os.DirFS(filepath.Join(top, "releases", "shop"))); err != nil {
		return err
	}
	withoutCluster(ctx, sh)
	if sh.err != nil {
		return sh.err
	}
	sh.say("Starting a Kubernetes control plane on 127.0.0.1.")
	if err := installTools(ctx, top, os.Stderr); err != nil {
		return err
	}
	s, err := sandbox.Start(ctx)
	if err != nil {
		return err
	}
	defer s.Stop()
	if sh.kubeconfig, err = s.Kubeconfig("demo"); err != nil {
		return err
	}
	return story(ctx, sh)
}

// withoutCluster comes first, as the control plane may take minutes to build.
func withoutCluster(ctx context.Context, sh *shell) {
	sh.want("1.0.0")
	sh.quietly(ctx, "git", "init", "-q")
	sh.quietly(ctx, "git", "add", ".")
	sh.quietly(ctx, "git", "commit", "-qm", "Install shop")

	sh.say("A cluster's file asks for shop 1.0.0, and someone changes one line.")
	sh.want("3.0.0")
	sh.show(ctx, "git", "--no-pager", "diff", "--unified=1", "--no-prefix")

	sh.say("2.0.0 has a migration, so it cannot be skipped. 1.5.0 can.")
	sh.show(ctx, "hopwise", "plan", "--from", "1.0.0")

	sh.say("A reviewer of the pull request sees this, with no cluster.")
	sh.show(ctx, "hopwise", "render", "--base", "HEAD")
}

func story(ctx context.Context, sh *shell) error {
	sh.say("An agent follows the repository, in which that change is not committed yet.")
	agent := sh.startAgent(ctx)
	defer agent.stop()
	agent.printUntilReady(ctx, "1.0.0")

	sh.say("The commit is all that the agent needs.")
	sh.show(ctx, "git", "commit", "-qam", "Upgrade shop to 3.0.0")
	agent.printUntilReady(ctx, "3.0.0")
	sh.say("The cluster remembers.")
	sh.show(ctx, "hopwise", "status")
	sh.show(ctx, "hopwise", "history")
	if sh.err == nil {
		fmt.Fprint(sh.out, ending)
	}
	return sh.err
}
