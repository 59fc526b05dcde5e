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
	return []table{all.times(), all.costs(), all.scale(), all.growth(), all.others()}
}

// targets are how many times faster than the fastest peer Hopwise means to be.
var targets = map[[2]string]string{
	{bench.Install, bench.Loopback}: "1.7", {bench.Install, bench.Distant}: "4",
	{bench.Change, bench.Loopback}: "5", {bench.Change, bench.Distant}: "5",
	{bench.NoChange, bench.Loopback}: "15", {bench.NoChange, bench.Distant}: "15",
	{bench.Prometheus, bench.Loopback}: "1.2", {bench.Prometheus, bench.Distant}: "2",
	{bench.Rook, bench.Loopback}: "1.2", {bench.Rook, bench.Distant}: "2",
}

func (all samples) times() table {
	t := table{"times", [][]string{slices.Concat([]string{"Job", "Link"}, tools, []string{"Times faster", "Target"})}}
	for _, link := range links {
		for _, job := range jobs {
			row := []string{job, link}
			for _, tool := range tools {
				row = append(row, seconds(all.median(job, link, tool).Seconds))
			}
			faster := ratio(all.fastestPeer(job, link), all.median(job, link, bench.Hopwise).Seconds)
			t.rows = append(t.rows, append(row, faster, targets[[2]string{job, link}]))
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
			memory("", "peak memory", small, large, largest),
			[]string{"", "requests (writes)", requests(small), requests(large), ratio(large.Requests, small.Requests), requests(largest)},
		)
	}
	for _, job := range []string{bench.Rest, bench.Crowded} {
		small, large, largest := sizes(job)
		t.rows = append(t.rows, memory(job, "memory", small, large, largest))
	}
	return t
}

// growth takes each job's two sizes from its samples.
func (all samples) growth() table {
	t := table{"growth", [][]string{{"Job", "Size", "Time", "Peak memory", "Ten times the size takes", "and needs"}}}
	for _, job := range []string{
		bench.LintClusters, bench.LintReleases, bench.LintProducts, bench.LintSecrets,
		bench.ReviewClusters, bench.ReviewReleases, bench.ReviewProducts, bench.ReviewSecrets,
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
			ratio(large.Seconds, small.Seconds), ratio(large.Bytes, small.Bytes),
		})
	}
	return t
}

func (all samples) others() table {
	took := func(job string) float64 { return all.median(job, "", bench.Hopwise).Seconds }
	kustomize := all.median(bench.Render, "", bench.Kustomize).Seconds
	return table{"others", [][]string{
		{"Job", "Time", "Target"},
		{bench.Bump, seconds(took(bench.Bump)), "1 s"},
		{bench.Plan, seconds(took(bench.Plan)), "1 s"},
		{bench.Render, seconds(took(bench.Render)), "half of the next"},
		{"`kustomize build` of the same files", seconds(kustomize), ""},
		{bench.ReviewIstio, seconds(took(bench.ReviewIstio)), "30 s"},
		{bench.KubernetesPlan, seconds(took(bench.KubernetesPlan)), "2 s"},
		{bench.Update, seconds(took(bench.Update)), "20 s"},
		{bench.Version, seconds(took(bench.Version)), "0.1 s"},
	}}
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
