package soak

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// usage is what the agent holds at one moment, by measure.
type usage map[string]float64

// growth is how much a measure may rise, as a share, and still count as flat.
const growth = 0.2

var pid = regexp.MustCompile(`"identity":"agent@[^/]*/(\d+)/`)

func (s *soak) usage() usage {
	secrets, err := s.Resource(h.Secrets, s.State).List(s.T.Context(), metav1.ListOptions{})
	s.Must(err)
	return usage{
		"resident MiB": s.agent.Metric("process_resident_memory_bytes") / (1 << 20),
		// The collector's goal is twice the heap that was live, and has none of the garbage since.
		"live heap MiB":  s.agent.Metric("go_memstats_next_gc_bytes") / 2 / (1 << 20),
		"goroutines":     s.agent.Metric("go_goroutines"),
		"open files":     s.agent.Metric("process_open_fds"),
		"disk KiB":       s.disk() / (1 << 10),
		"record Secrets": float64(len(secrets.Items)),
	}
}

// disk adds up the agent's temporary files, which have no names and so are found through Linux's /proc.
func (s *soak) disk() (size float64) {
	open, err := filepath.Glob("/proc/" + pid.FindStringSubmatch(s.agent.Output())[1] + "/fd/*")
	s.Must(err)
	for _, file := range open {
		target, _ := os.Readlink(file) // It may have been closed.
		if info, err := os.Stat(file); err == nil && strings.Contains(target, "hopwise-") {
			size += float64(info.Size())
		}
	}
	return size
}

// wantFlat compares the second fifth of the run, when all is warm, with the last.
func wantFlat(b *testing.B, samples []usage) {
	fifth := len(samples) / 5
	for _, measure := range slices.Sorted(maps.Keys(samples[0])) {
		early := median(samples[fifth:2*fifth], measure)
		late := median(samples[len(samples)-fifth:], measure)
		b.Logf("%-15s %7.1f early, %7.1f late", measure, early, late)
		if early <= 0 {
			b.Errorf("%s could not be measured", measure)
		} else if late > early*(1+growth) {
			b.Errorf("%s is not flat", measure)
		}
	}
}

func median(samples []usage, measure string) float64 {
	var values []float64
	for _, sample := range samples {
		values = append(values, sample[measure])
	}
	slices.Sort(values)
	return values[len(values)/2]
}
