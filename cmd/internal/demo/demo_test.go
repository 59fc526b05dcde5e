package main

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"hopwise.dev/hopwise/pkg/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hopwise": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func TestDemo(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &shell{out: &out}, "../../.."); err != nil {
		t.Fatal(err, out.String())
	}
	rest := out.String()
	for _, want := range []string{
		"1.0.0 to 3.0.0 in 2 hops", "$ hopwise render --base HEAD", "nginx:1.28", "Starting a Kubernetes control plane", "shop is Ready at 1.0.0",
		"finished the upgrade from 1.0.0 to 2.0.0", "finished the upgrade from 2.0.0 to 3.0.0", "shop is Ready at 3.0.0", "no container really ran",
		"hopwise status --serve",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, want)
		if !found {
			t.Fatalf("no %q in its place:\n%s", want, out.String())
		}
	}
}
