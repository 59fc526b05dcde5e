package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hopwise.dev/hopwise/test/bench"
)

func TestRatioIsOfMediansAndAgainstTheFastestPeer(t *testing.T) {
	var all samples
	for tool, times := range map[string][]float64{bench.Hopwise: {9, 2, 1}, bench.Helm: {20, 20, 1}, bench.Kubectl: {5, 7, 6}, bench.Floor: {1, 1, 1}} {
		for _, took := range times {
			all = append(all, bench.Sample{Job: bench.Install, Setting: bench.Loopback, Tool: tool, Seconds: took})
		}
	}
	docs := t.TempDir()
	page := ""
	for _, table := range all.tables() {
		page += "<!-- figures: " + table.name + " -->\n| stale |\n\nProse.\n"
	}
	file := filepath.Join(docs, "performance.md")
	if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := publish(all, docs); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(file)
	const want = "| install | loopback | 2.0 s |  | 6.0 s |  | 20.0 s | 1.0 s | 3.0 |\n"
	if got := string(data); !strings.Contains(got, want) || strings.Contains(got, "stale") || strings.Count(got, "Prose.") != len(all.tables()) {
		t.Errorf("want %s, no stale row and all the prose, in:\n%s", want, got)
	}
}
