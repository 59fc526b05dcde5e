package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// BenchmarkImport imports 100 Helm releases of 20 charts. It reports the CPU time of hopwise, with the children that it has waited for.
func BenchmarkImport(b *testing.B) {
	use(b)
	w := h.Alone(b)
	charts := &h.World{T: b, Dir: b.TempDir()}
	for i := range 100 {
		chart := filepath.Join(charts.Dir, fmt.Sprint("chart-", i%20))
		if i < 20 {
			w.Exec("helm", "create", chart).Want(0)
		}
		w.Exec("helm", "install", fmt.Sprint("app-", i), chart, "-n", fmt.Sprint("team-", i%10), "--create-namespace",
			"--set", fmt.Sprintf("replicaCount=0,image.tag=1.%d.0,podAnnotations.token=token-of-%[1]d,resources.limits.memory=1Gi", i)).Want(0)
	}
	_, recipient := w.AgeKey()
	for b.Loop() {
		command := exec.CommandContext(b.Context(), "hopwise", "import", "--all", "--repo=.", "--cluster=prod", "--age", recipient)
		command.Dir = b.TempDir()
		command.Env = append(os.Environ(), w.Env()...)
		output, err := command.CombinedOutput()
		if err != nil || bytes.Count(output, []byte("no differences")) != 100 {
			b.Fatalf("%v\n%s", err, output)
		}
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s")
	}
}
