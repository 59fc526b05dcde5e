package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
	toolcache "hopwise.dev/hopwise/test/programs"
)

var (
	runs     = flag.Int("runs", 3, "how often to take each measurement")
	programs = flag.String("programs", "", "the folder with hopwise, measure and the peers, which also gets samples.jsonl")
)

// use puts the built programs on PATH.
func use(b *testing.B) {
	if *programs == "" {
		b.Fatal("no -programs: run make bench")
	}
	b.Setenv("PATH", *programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	b.Setenv("KUBECACHEDIR", b.TempDir()) // The peers' caches of discovery, which go by the server's address.
	b.Setenv("HOPWISE_SETTLE", "0s")      // The peers have nothing like it.
	toolcache.Need(b, "helm", "kustomize")
}

// each runs a measurement -runs times, each time with resources of its own.
func each(b *testing.B, measure func(b *testing.B)) {
	use(b)
	for run := range *runs {
		b.Run(fmt.Sprint("run", run+1), measure)
	}
}

// record adds a sample to the file at once, so that a run that is cut short keeps what it has.
func record(b testing.TB, s Sample) {
	b.Helper()
	file, err := os.OpenFile(filepath.Join(*programs, "samples.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	if err := json.NewEncoder(file).Encode(s); err != nil {
		b.Fatal(err)
	}
	b.Logf("%s, %s: %.2f s, %.0f MB, %.0f requests", s.Tool, s.Job, s.Seconds, s.Bytes/1e6, s.Requests)
}

// timed runs commands one after the other, in a folder, and adds up their times.
func timed(b testing.TB, dir string, env []string, commands ...[]string) (total Sample) {
	b.Helper()
	for _, args := range commands {
		command := exec.CommandContext(b.Context(), "measure", args...)
		command.Dir = dir
		command.Env = append(os.Environ(), env...)
		output, err := command.CombinedOutput()
		var seconds, processor, bytes float64
		if err == nil {
			_, err = fmt.Sscan(string(output), &seconds, &processor, &bytes)
		}
		if err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		total.Seconds += seconds
		total.Processor += processor
		total.Bytes = max(total.Bytes, bytes)
	}
	return total
}

// counted adds the requests since the world's mark to a sample.
func counted(w *h.World, s Sample) Sample {
	for _, r := range w.Requests() {
		s.Requests++
		if r.IsWrite() && r.Resource != "leases" {
			s.Writes++
		}
	}
	return s
}
