// Command sandbox keeps a local control plane up until it is interrupted.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"hopwise.dev/hopwise/test/sandbox"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Fprintln(os.Stderr, "Starting a control plane on 127.0.0.1. Its nodes are simulated: no container runs.")
	s, err := sandbox.Start(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer s.Stop()
	kubeconfig, err := s.Kubeconfig("developer")
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Ready. Ctrl-C stops it and deletes its data. In another terminal:")
	fmt.Printf("export KUBECONFIG=%q\nexport PATH=%q:\"$PATH\" # for kubectl\n", kubeconfig, s.Bin(""))
	fmt.Println("export HOPWISE_SETTLE=0s # no operator runs here")
	<-ctx.Done()
	return nil
}
