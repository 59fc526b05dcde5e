package e2e

import (
	"fmt"
	"strings"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

func TestWhatDoesNotFitIntoMemoryIsRefused(t *testing.T) {
	t.Parallel()
	w := h.New(t)
	write := func(product string, mebibytes int) {
		w.Release(product+"/1.0.0", "")
		for i := range 2 * mebibytes {
			w.Write(fmt.Sprintf("releases/%s/1.0.0/c%d.yaml", product, i), h.ConfigMap(fmt.Sprint(product, i), strings.Repeat("x", 1<<19)))
		}
	}
	apply := func(limit string) h.Result { return w.Exec("env", "GOMEMLIMIT="+limit, "hopwise", "apply") }
	w.Release("small/1.0.0", "", h.ConfigMap("small", "1"))
	write("first", 10)
	w.Want("small: {version: 1.0.0}", "first: {version: 1.0.0}")
	apply("72MiB").Want(1, "first: Blocked", "needs about 60 MiB", "raise the agent's memory limit, or GOMEMLIMIT, to 90 MiB", "small: Ready")
	w.Gone(h.ConfigMaps, "first0")
	apply("90MiB").Want(0, "first: Ready")

	write("second", 10)
	w.Want("small: {version: 1.0.0}", "first: {version: 1.0.0}", "second: {version: 1.0.0}")
	apply("116MiB").Want(1, "second: Blocked", "the other products now take 30", "first: Ready")

	write("second", 70)
	apply("116MiB").Want(1, "second: Blocked", "rendering does not fit into Hopwise's 116 MiB of memory", "first: Ready")
}
