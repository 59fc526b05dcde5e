package main

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"hopwise.dev/hopwise/test/bench"
)

// table has its heading as the first row.
type table struct {
	name string
	rows [][]string
}

func (t table) markdown() string {
	var text strings.Builder
	for _, row := range slices.Insert(slices.Clone(t.rows), 1, slices.Repeat([]string{"---"}, len(t.rows[0]))) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
	}
	return text.String()
}

func (all samples) tables() []table {
	return []table{all.times(), all.costs(), all.scale(), all.growth(), all.commands(), all.others()}
}

func (all samples) times() table {
	t := table{"times", [][]string{slices.Concat([]string{"Job", "Link"}, tools, []string{"Times faster"})}}
	for _, link := range links {
		for _, job := range jobs {
			row := []string{job, link}
			for _, tool := range tools {
				row = append(row, seconds(all.median(job, link, tool).Seconds))
			}
			faster := ratio(all.fastestPeer(job, link), all.median(job, link, bench.Hopwise).Seconds)
			t.rows = append(t.rows, append(row, faster))
		}
	}
	return t
}

func (all samples) costs() table {
	t := table{"costs", [][]string{append([]string{"Job", "Measure"}, tools...)}}
	for _, job := range jobs {
		requests := []string{job, "requests"}
		memory := []string{"", "peak memory"}
		for _, tool := range tools {
			s := all.median(job, bench.Loopback, tool)
			requests = append(requests, format("%.0f", s.Requests))
			memory = append(memory, megabytes(s.Bytes))
		}
		t.rows = append(t.rows, requests, memory)
	}
	return t
}

func (all samples) scale() table {
	t := table{"scale", [][]string{{"Job", "Measure", bench.Small, bench.Large, "Growth", bench.Largest}}}
	sizes := func(job string) (small, large, largest bench.Sample) {
		at := func(size string) bench.Sample { return all.median(job, size, bench.Hopwise) }
		return at(bench.Small), at(bench.Large), at(bench.Largest)
	}
	memory := func(job, measure string, small, large, largest bench.Sample) []string {
		return []string{
			job, measure,
			megabytes(small.Bytes), megabytes(large.Bytes), ratio(large.Bytes, small.Bytes), megabytes(largest.Bytes),
		}
	}
	for _, job := range []string{bench.Install, bench.Change, bench.NoChange} {
		small, large, largest := sizes(job)
		t.rows = append(t.rows,
			[]string{
				job, "time",
				seconds(small.Seconds), seconds(large.Seconds), ratio(large.Seconds, small.Seconds), seconds(largest.Seconds),
			},
			[]string{
				"", "processor time",
				seconds(small.Processor), seconds(large.Processor), ratio(large.Processor, small.Processor), seconds(largest.Processor),
			},
			memory("", "peak memory", small, large, largest),
			[]string{"", "requests (writes)", requests(small), requests(large), ratio(large.Requests, small.Requests), requests(largest)},
		)
	}
	for _, job := range []string{bench.Peak, bench.Rest, bench.Crowded} {
		small, large, largest := sizes(job)
		t.rows = append(t.rows, memory(job, "memory", small, large, largest))
	}
	return t
}

// growth takes each job's two sizes from its samples.
func (all samples) growth() table {
	t := table{"growth", [][]string{{"Job", "Size", "Time", "Peak memory", "Ten times the size: time", "processor time", "memory"}}}
	for _, job := range []string{
		bench.LintClusters, bench.LintReleases, bench.LintProducts, bench.LintSecrets,
		bench.ReviewClusters, bench.ReviewReleases, bench.ReviewProducts, bench.ReviewSecrets, bench.LongPath,
	} {
		at := slices.IndexFunc(all, func(s bench.Sample) bool { return s.Job == job })
		if at < 0 {
			continue
		}
		size := all[at].Setting
		small := all.median(job, size, bench.Hopwise)
		large := all.median(job, size+"0", bench.Hopwise)
		t.rows = append(t.rows, []string{
			job, size, seconds(small.Seconds), megabytes(small.Bytes),
			ratio(large.Seconds, small.Seconds), ratio(large.Processor, small.Processor), ratio(large.Bytes, small.Bytes),
		})
	}
	return t
}

// commands has a row for each job that was measured on the small fleet, in the order of the run.
func (all samples) commands() table {
	t := table{"commands", [][]string{{"Command", bench.SmallFleet, bench.LargeFleet}}}
	seen := map[string]bool{}
	for _, s := range all {
		if s.Setting != bench.SmallFleet || seen[s.Job] {
			continue
		}
		seen[s.Job] = true
		row := []string{s.Job}
		for _, size := range []string{bench.SmallFleet, bench.LargeFleet} {
			median := all.median(s.Job, size, bench.Hopwise)
			row = append(row, strings.Trim(seconds(median.Seconds)+", "+megabytes(median.Bytes), ", "))
		}
		t.rows = append(t.rows, row)
	}
	return t
}

func (all samples) others() table {
	t := table{"others", [][]string{{"Job", "Time"}}}
	for _, job := range []string{bench.Bump, bench.Plan, bench.ReviewIstio, bench.KubernetesPlan, bench.Update, bench.Version, bench.Render} {
		t.rows = append(t.rows, []string{job, seconds(all.median(job, "", bench.Hopwise).Seconds)})
	}
	kustomize := all.median(bench.Render, "", bench.Kustomize).Seconds
	t.rows = append(t.rows, []string{"`kustomize build` of the same files", seconds(kustomize)})
	return t
}

// format leaves out what was not measured.
func format(layout string, value float64) string {
	if value == 0 {
		return ""
	}
	return message.NewPrinter(language.English).Sprintf(layout, value)
}

func seconds(s float64) string {
	if s < 1 {
		return format("%.2f s", s)
	}
	return format("%.1f s", s)
}

func megabytes(bytes float64) string { return format("%.0f MB", bytes/1e6) }

func requests(s bench.Sample) string {
	if s.Requests == 0 {
		return ""
	}
	return message.NewPrinter(language.English).Sprintf("%.0f (%.0f)", s.Requests, s.Writes)
}

func ratio(a, b float64) string {
	if b == 0 {
		return ""
	}
	return format("%.1f", a/b)
}
