// Hopwise upgrades software on Kubernetes by one commit.
package main

import (
	"os"

	"hopwise.dev/hopwise/pkg/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
