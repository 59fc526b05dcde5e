package promote

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/lint"
)

type files map[string]string

func (f files) fs() fstest.MapFS {
	all := fstest.MapFS{}
	for name, text := range f {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return all
}

// world is a repository with its history, and clusters whose statuses the engine's own code keeps. No object is applied.
type world struct {
	t       failer
	files   files
	commits []fs.FS
	now     time.Time
	// stored has each cluster's Installations, and reports what it last pushed.
	stored  map[string]map[string]*api.Installation
	reports map[string][]byte
	again   bool
}

const (
	early  = "streams/early.yaml"
	stable = "streams/stable.yaml"
	// settings is a release's one object.
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {v: '{{ .Values | toJson | b64enc }}'}}\n"
)

// newWorld has the early clusters a and b, the later cluster prod, and the releases 1.0.0 to 3.0.0 of shop and db.
func newWorld(t failer, given files) *world {
	w := &world{t: t, files: files{}, now: now, stored: map[string]map[string]*api.Installation{}, reports: map[string][]byte{}}
	for v := 1; v <= 3; v++ {
		w.files[fmt.Sprintf("releases/shop/%d.0.0/a.yaml.tmpl", v)] = settings
		w.files[fmt.Sprintf("releases/db/%d.0.0/a.yaml.tmpl", v)] = settings
	}
	for cluster, stream := range map[string]string{"a": early, "b": early, "prod": stable} {
		w.files["clusters/"+cluster+".yaml"] = "{extends: ../" + stream + ", reports: {repo: 'https://example.invalid/s.git'}}"
	}
	w.commit(given)
	return w
}

func (w *world) must(err error) {
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) commit(edits files) {
	maps.Copy(w.files, edits)
	w.commits = slices.Insert(w.commits, 0, fs.FS(w.files.fs()))
}

func (w *world) edit(file, old, text string) {
	if !strings.Contains(w.files[file], old) {
		w.t.Fatal(file, " lacks ", old, ":\n", w.files[file])
	}
	w.commit(files{file: strings.Replace(w.files[file], old, text, 1)})
}

// sync takes each installation of a cluster along its path, or lets its first hop fail. The cluster then reports.
func (w *world) sync(name string, fails bool) {
	index := content.NewIndex(catalog.Open(w.files.fs()))
	cluster, err := index.Cluster(name)
	w.must(err)
	if w.stored[name] == nil {
		w.stored[name] = map[string]*api.Installation{}
	}
	for _, entry := range cluster.Entries {
		w.must(entry.Err)
		if w.stored[name][entry.Name] == nil {
			stored := &api.Installation{Spec: api.InstallationSpec{Product: entry.Spec.Product}}
			stored.Name = entry.Name
			w.stored[name][entry.Name] = stored
		}
		w.upgrade(index, cluster, entry, fails)
	}
	w.report(name)
}

func (w *world) upgrade(index *content.Index, cluster *catalog.Cluster, entry *catalog.Entry, fails bool) {
	stored := w.stored[cluster.Name][entry.Name]
	product, err := index.Product(entry.Spec.Product)
	w.must(err)
	target, _, err := product.Resolve(entry.Spec.Version)
	w.must(err)
	at, _ := version.Parse(stored.Status.Version)
	observe := func(phase api.Phase, release *catalog.Release, hop *record.HopProgress) {
		running := index.Of(cluster, entry, release)
		o := record.Observation{Stored: stored, Record: record.New(), HasCommit: true, Cluster: cluster, Entry: &entry.Spec, Now: w.now}
		o.Contents = record.Contents{Wanted: new(index.Of(cluster, entry, target)), Running: &running, Release: index.Release(release).With(index.Entry(entry))}
		o.Record.Installed = &render.Release{Scope: render.Scope{Version: at}}
		o.Record.Journal.Hop = hop
		next := api.InstallationStatus{Phase: phase, Version: at.String(), Target: target.Version.String()}
		o.Continue(&next)
		stored.Status = next
	}

	hops := []route.Move{{From: at, Release: target}}
	kind := map[int]plan.Kind{-1: plan.Downgrade, 0: plan.Change, 1: plan.Upgrade}[target.Version.Compare(at)]
	switch {
	case at.IsZero():
		kind = plan.Install
	case kind == plan.Upgrade:
		hops, err = route.Find(route.Request{Product: product, From: at, To: target})
		w.must(err)
	case stored.Status.Digest == object.DigestOf(index.Of(cluster, entry, target)):
		hops = nil
	}
	for _, hop := range hops {
		progress := &record.HopProgress{Kind: kind, From: at, To: hop.Release.Version}
		observe(api.PhaseUpgrading, hop.Release, progress)
		if fails {
			observe(api.PhaseFailed, hop.Release, progress)
			return
		}
		at = hop.Release.Version
		observe(api.PhaseUpgrading, hop.Release, nil)
	}
	observe(api.PhaseReady, target, nil)
}

func (w *world) report(name string) {
	r := report.Report{Cluster: name, ReportedAt: w.now}
	for _, installation := range slices.Sorted(maps.Keys(w.stored[name])) {
		r.Products = append(r.Products, report.Of(w.stored[name][installation]))
	}
	var err error
	w.reports[name], err = r.Encode()
	w.must(err)
}

// pass lets time go by, after which the clusters report, though they have taken no commit.
func (w *world) pass(d time.Duration, clusters ...string) {
	w.now = w.now.Add(d)
	for _, name := range clusters {
		w.report(name)
	}
}

// soak has the early clusters take the last commit, and run it for two hours.
func (w *world) soak() {
	w.sync("a", false)
	w.sync("b", false)
	w.pass(2*time.Hour, "a", "b")
}

func (w *world) decide() ([]Decision, map[string][]byte) {
	r := Request{
		Repository: catalog.Open(w.files.fs()), Readings: map[string]report.Reading{}, Now: w.now,
		Past: func() (Past, error) { return Past{Commits: w.commits}, nil }, Again: func(string) bool { return w.again },
	}
	files, err := r.Repository.FilesWithPromotion()
	w.must(err)
	for _, file := range files {
		p, err := r.Repository.PromotionOf(file)
		w.must(err)
		r.Promotions = append(r.Promotions, p)
	}
	for name, data := range w.reports {
		cluster, err := r.Repository.Cluster(name)
		w.must(err)
		reading := report.Read(data, name, time.Hour, w.now)
		reading.Trusted = true
		reading.Report = Trimmer(r.Repository, r.Promotions)(cluster, reading.Report)
		r.Readings[name] = reading
	}
	decisions, edits, err := Decide(context.Background(), r)
	w.must(err)
	return decisions, edits
}

// promote commits what a run edits, and returns what it says. It checks that lint passes, and that a second run edits nothing.
func (w *world) promote() string {
	decisions, edits := w.decide()
	var said []string
	for _, d := range decisions {
		said = append(said, fmt.Sprintf("%s %s: %s %v", d.Name, d.State, d.Message, d.Clusters))
	}
	if len(edits) == 0 {
		return strings.Join(said, "\n")
	}
	for name, text := range edits {
		if w.files[name] = string(text); text == nil {
			delete(w.files, name)
		}
	}
	w.commit(nil)
	linted, err := lint.Run(context.Background(), lint.Request{Files: w.files.fs()})
	w.must(err)
	if linted.Errors > 0 {
		w.t.Fatal("after ", said, ", lint finds ", linted.Findings)
	}
	if decisions, edits := w.decide(); len(edits) > 0 {
		w.t.Fatal("after ", said, ", a second run decides ", decisions)
	}
	return strings.Join(said, "\n")
}

// says runs promote, and wants some texts in what it says.
func (w *world) says(texts ...string) {
	said := w.promote()
	for _, text := range texts {
		if !strings.Contains(said, text) {
			w.t.Fatal("want ", text, " in: ", said)
		}
	}
}
