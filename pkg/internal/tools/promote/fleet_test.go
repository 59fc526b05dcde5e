package promote

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

var now = time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC)

// fleet has the releases 1.0.0 to 6.0.0, the early clusters a and b, and the later cluster prod. The soak is 48 hours.
type fleet struct {
	early, stable, maxSilent int
	// reports has, by cluster, "AGE PHASE VERSION TARGET" and then spans as "VERSION:SINCE" or "VERSION:SINCE-UNTIL". Times
	// are hours before now. After a span, ! means broken and * other files. A hop that was taken is "FROM>TO".
	reports map[string]string
	files   map[string]string
}

type failer interface{ Fatal(...any) }

func (f fleet) decide(t failer) (Decision, string) {
	files := fstest.MapFS{}
	put := func(name, format string, args ...any) {
		files[name] = &fstest.MapFile{Data: fmt.Appendf(nil, format, args...)}
	}
	for v := 1; v <= 6; v++ {
		put(fmt.Sprintf("releases/shop/%d.0.0/a.yaml", v), "{apiVersion: v1, kind: ConfigMap, metadata: {name: a%d}}", v)
	}
	put("streams/early.yaml", "products: {shop: {version: %d.0.0}}", f.early)
	put("streams/stable.yaml", "promotion: {from: early.yaml, soak: 48h, maxSilent: %d}\nproducts:\n  shop: {version: %d.0.0} # kept\n", f.maxSilent, f.stable)
	for cluster, stream := range map[string]string{"a": "early", "b": "early", "prod": "stable"} {
		put("clusters/"+cluster+".yaml", "extends: [../streams/%s.yaml]", stream)
	}
	for name, text := range f.files {
		put(name, "%s", text)
	}
	r := Request{Repository: catalog.Open(files), Readings: map[string]report.Reading{}, Now: now}
	r.Promotions = r.Repository.Promotions()
	for _, name := range []string{"a", "b", "prod"} {
		cluster, err := r.Repository.Cluster(name)
		if err != nil {
			t.Fatal(err)
		}
		read := reading(t, r.Repository, cluster, f.reports[name])
		read.Report = Trimmer(r.Repository, r.Promotions)(cluster, read.Report)
		r.Readings[name] = read
	}
	decisions, edits, err := Decide(context.Background(), r)
	if err != nil || len(decisions) != 1 {
		t.Fatal(decisions, err)
	}
	return decisions[0], string(edits["streams/stable.yaml"])
}

func reading(t failer, repository *catalog.Repository, cluster *catalog.Cluster, text string) report.Reading {
	if text == "" {
		return report.Reading{State: report.Missing, Fault: "it has not reported"}
	}
	ago := func(hours string) time.Time {
		d, _ := time.ParseDuration(hours + "h")
		return now.Add(-d)
	}
	product, _ := repository.Product("shop")
	words := strings.Fields(text)
	var in report.Installation
	in.Name = "shop"
	in.Product = "shop"
	in.Phase = api.Phase(words[1])
	in.Version = words[2] + ".0.0"
	in.Target = words[3] + ".0.0"
	for _, word := range words[4:] {
		if from, to, isHop := strings.Cut(word, ">"); isHop {
			in.Hops = append(in.Hops, report.HopOutcome{From: from + ".0.0", To: to + ".0.0", Result: "Done"})
			continue
		} else if word == "unchecked" || word == "untrusted" {
			in.Unchecked = word == "unchecked"
			continue
		}
		v, times, _ := strings.Cut(strings.TrimRight(word, "!*"), ":")
		since, until, ended := strings.Cut(times, "-")
		span := api.Soak{Version: v + ".0.0", Since: metav1.NewTime(ago(since)), Broken: strings.Contains(word, "!")}
		if ended {
			span.Until = new(metav1.NewTime(ago(until)))
		}
		ran := content.NewIndex(repository).Of(cluster, cluster.Entries[0], product.Release(version.MustParse(span.Version)))
		span.Files = ran.Files
		span.Entries = ran.Entries
		if strings.Contains(word, "*") {
			span.Files = "other"
		}
		in.Soaks = append(in.Soaks, span)
	}
	data, err := report.Report{Cluster: cluster.Name, ReportedAt: ago(words[0]), Products: []report.Installation{in}}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	read := report.Read(data, cluster.Name, time.Hour, now)
	read.Trusted = !slices.Contains(words, "untrusted")
	return read
}
