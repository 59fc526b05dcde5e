package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"hopwise.dev/hopwise/test/bench"
)

var (
	peers = []string{bench.Flux, bench.Kubectl, bench.CLIUtils, bench.Helm}
	tools = slices.Concat([]string{bench.Hopwise}, peers, []string{bench.Floor})
	jobs  = []string{bench.Install, bench.Change, bench.NoChange, bench.Prometheus, bench.Rook}
	links = []string{bench.Loopback, bench.Distant}
)

type samples []bench.Sample

func read(name string) (all samples, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for decoder := json.NewDecoder(file); decoder.More(); {
		var s bench.Sample
		if err := decoder.Decode(&s); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, s)
	}
	return all, nil
}

// median takes each measure by itself. It is zero where there is no sample.
func (all samples) median(job, setting, tool string) bench.Sample {
	of := func(measure func(bench.Sample) float64) float64 {
		var values []float64
		for _, s := range all {
			if s.Job == job && s.Setting == setting && s.Tool == tool {
				values = append(values, measure(s))
			}
		}
		slices.Sort(values)
		if len(values) == 0 {
			return 0
		}
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return bench.Sample{
		Seconds: of(func(s bench.Sample) float64 { return s.Seconds }), Bytes: of(func(s bench.Sample) float64 { return s.Bytes }),
		Requests: of(func(s bench.Sample) float64 { return s.Requests }), Writes: of(func(s bench.Sample) float64 { return s.Writes }),
		Processor: of(func(s bench.Sample) float64 { return s.Processor }),
	}
}

// fastestPeer returns the least time among those that were measured, or 0.
func (all samples) fastestPeer(job, link string) (least float64) {
	for _, peer := range peers {
		if took := all.median(job, link, peer).Seconds; took > 0 && (least == 0 || took < least) {
			least = took
		}
	}
	return least
}
