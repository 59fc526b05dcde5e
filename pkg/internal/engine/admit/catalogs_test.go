package admit

import (
	"context"
	"fmt"
	"strings"
	"testing/fstest"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// testCatalog is a small catalog of the product shop.
type testCatalog struct {
	name     string
	releases []testRelease
	// stop is a major version that no path may skip, or 0.
	stop uint64
	// rollback is the entry's onFailure.
	rollback bool
	// guarded gives the entry a backup and a verify.
	guarded bool
	// gates has those that can close. All others stay open.
	gates closable

	planners  map[commit]plan.Planner
	situation map[question]situation
}

// closable says which gates a catalog's events can close.
type closable struct {
	// freeze lets a commit begin and end a freeze, and a person approve a hotfix.
	freeze bool
	// bus is a second product, of which shop needs 2.0.0 from its own 2.1.0 on.
	bus bool
	// policy lets the cluster begin and end to refuse every preflight, and a migration's Job keep running.
	policy bool
	// lag makes app a rollout, whose unit can be deferred.
	lag bool
	// adopt has the entry adopt 1.0.0.
	adopt bool
}

// testRelease is a release. It has the components db and app, and each has a fix: the next patch version, with the same rules.
type testRelease struct {
	version string
	// migrate has the fields of its migration, beside name and job. It has none if that is "".
	migrate     string
	downgradeTo string
}

func testCatalogs() []*testCatalog {
	const always, once, late = "before: db", "before: db, from: '<2.0.0'", "after: db"
	migrating := []testRelease{{"1.0.0", "", ""}, {"2.0.0", always, ""}, {"2.1.0", always, ""}}
	minors := []testRelease{{"1.0.0", "", ""}, {"1.1.0", "", ""}, {"1.2.0", "", ""}}
	return []*testCatalog{
		{name: "each release migrates", releases: migrating},
		{name: "one migration in two releases", releases: []testRelease{{"1.0.0", "", ""}, {"2.0.0", once, ""}, {"2.1.0", once, ""}}},
		{name: "a stop", stop: 2, releases: []testRelease{{"1.0.0", "", ""}, {"2.0.0", "", ""}, {"3.0.0", late, ""}}},
		{name: "a migration that is a stop", rollback: true, releases: []testRelease{{"1.0.0", "", ""}, {"2.0.0", late, ""}, {"3.0.0", "", ""}}},
		{name: "ways back", rollback: true, releases: []testRelease{{"1.0.0", "", ""}, {"2.0.0", always, "1.x"}, {"3.0.0", "", "2.x"}}},
		{name: "guards", guarded: true, releases: []testRelease{{"1.0.0", "", ""}, {"2.0.0", "", ""}, {"2.1.0", always, ""}}},
		{name: "a freeze", gates: closable{freeze: true}, releases: migrating},
		{name: "a second product", gates: closable{bus: true}, releases: migrating},
		{name: "a policy and slow Jobs", gates: closable{policy: true}, releases: migrating},
		{name: "a unit that lags", gates: closable{lag: true}, releases: minors},
		{name: "adoption", gates: closable{adopt: true}, releases: migrating},
	}
}

// commit is all that git says.
type commit struct {
	Version string
	// Withdrawn and Fixes have versions, each with a space after it. Those in Fixes have their fix in the catalog.
	Withdrawn, Fixes string
	Size             int
	Absent           bool
	Frozen           bool
	// Deferred defers the unit of app.
	Deferred bool
	// Copied is set if the third release has got the migration of the second.
	Copied bool
}

func fixOf(v string) string { return strings.TrimRight(v, "0123456789") + "1" }

// at returns the commit's releases, in order.
func (s *testCatalog) at(c commit) []testRelease {
	var releases []testRelease
	for i, r := range s.releases {
		if i == 2 && c.Copied {
			r.migrate = s.releases[1].migrate
		}
		releases = append(releases, r)
		if strings.Contains(c.Fixes, r.version) {
			releases = append(releases, testRelease{fixOf(r.version), r.migrate, r.downgradeTo})
		}
	}
	return releases
}

func (s *testCatalog) files(c commit) fstest.MapFS {
	files := fstest.MapFS{}
	write := func(name, format string, args ...any) {
		files[name] = &fstest.MapFile{Data: fmt.Appendf(nil, format, args...)}
	}
	more := map[bool]string{true: ", onFailure: rollback"}[s.rollback]
	if s.guarded {
		more += `, actions: [{name: backup, when: [irreversible], create: {file: ../backup.yaml}}, {name: check, verify: {expect: "true", for: 1m}}]`
		write("backup.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: backup}}")
	}
	if s.gates.adopt {
		more += ", adopt: 1.0.0"
	}
	var bus, freezes string
	if s.gates.bus {
		bus = ", bus: {version: 2.0.0}"
		write("releases/bus/product.yaml", "defaults: {rules: [{dryRun: false}]}")
		for _, v := range []string{"1.0.0", "2.0.0"} {
			write("releases/bus/"+v+"/bus.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: bus}}")
		}
	}
	if c.Frozen {
		freezes = "freezes: [{from: 2029-12-01, until: 2030-02-01}]"
	}
	write("clusters/prod.yaml", "products: {shop: {version: %s, absent: %t, values: {size: %d}%s}%s}\n%s",
		c.Version, c.Absent, c.Size, more, bus, freezes)
	product := "defaults: {rules: [{dryRun: false}]}\n" // The model of the cluster serves no kinds.
	if s.stop > 0 {
		product += fmt.Sprintf("stops: [%d.x]", s.stop)
	}
	write("releases/shop/product.yaml", "%s", product)
	app := "{name: app, path: app.yaml}"
	if s.gates.lag {
		app = "{name: app, path: unit.yaml, rollout: {maxLag: 1}}"
	}
	for _, r := range s.at(c) {
		dir := "releases/shop/" + r.version + "/"
		rules := "components: [{name: db, path: db.yaml.tmpl}, " + app + "]\n"
		if s.gates.bus && r.version >= "2.1.0" {
			rules += "requires: {products: {bus: '>=2.0.0'}}\n"
		}
		if s.gates.lag {
			write(dir+"unit.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: unit}, data: {v: v%s}}", r.version)
		}
		if r.migrate != "" {
			rules += "actions: [{name: migrate, job: job.yaml, " + r.migrate + "}]\n"
			write(dir+"job.yaml", "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {}}")
		}
		if r.downgradeTo != "" {
			rules += "downgradeTo: " + r.downgradeTo + "\n"
		}
		if strings.Contains(c.Withdrawn, r.version) {
			rules += "withdrawn: It has a fault.\n"
		}
		write(dir+"release.yaml", "%s", rules)
		write(dir+"db.yaml.tmpl", "{apiVersion: v1, kind: Pod, metadata: {name: db, labels: {v: v%s, size: 's{{ .Values.size }}'}}}", r.version)
		write(dir+"app.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: only-%s}}", r.version)
	}
	return files
}

// question is all that a plan depends on.
type question struct {
	commit
	kind              plan.Kind
	installed, target string
	busMoved          bool
}

// situation is a cluster's installations under one commit, with their plans.
type situation struct {
	registry *peers.Registry
	wanted   *decide.Wanted
	position record.Position
	planned  *peers.PlanResult
}

// plan plans once for each commit and position.
func (s *testCatalog) plan(c commit, position record.Position, busMoved bool) situation {
	q := question{c, position.Kind, inputs(position.Installed), inputs(position.Target), busMoved}
	if s.situation == nil {
		s.planners = map[commit]plan.Planner{}
		s.situation = map[question]situation{}
	}
	if known, found := s.situation[q]; found {
		known.registry.Publish("shop", known.position) // A claim has moved it.
		return known
	}
	planner := s.planner(c)
	plannerOf := func(_ context.Context, _ *decide.Wanted, entry *catalog.Entry) (plan.Planner, error) {
		if entry.Name == "shop" {
			return planner, nil
		}
		return plan.Planner{Context: planner.Context, Repository: planner.Repository, Cluster: planner.Cluster, Entry: entry}, nil
	}
	made := situation{
		registry: peers.NewRegistry(planner.Context, "state", func() time.Time { return noon }, plannerOf),
		wanted:   &decide.Wanted{Repository: planner.Repository, Cluster: planner.Cluster},
		position: position,
	}
	made.registry.Join("shop", position)
	if s.gates.bus {
		bus := must(plannerOf(planner.Context, made.wanted, made.wanted.Entry("bus")))
		release := must(bus.Product()).Releases[0]
		if busMoved {
			release = must(bus.Product()).Releases[1]
		}
		made.registry.Join("bus", record.Position{Installed: must(bus.Render(release))})
	}
	made.planned = must(made.registry.Own(planner.Context, "shop", made.wanted))
	s.situation[q] = made
	return made
}

// planner has rendered every release, and its copies share those.
func (s *testCatalog) planner(c commit) plan.Planner {
	if planner, known := s.planners[c]; known {
		return planner
	}
	repository := catalog.Open(s.files(c))
	cluster := must(repository.Cluster("prod"))
	planner := plan.Planner{Context: context.Background(), Repository: repository, Cluster: cluster, Entry: cluster.Entries[len(cluster.Entries)-1]}
	for _, release := range must(planner.Product()).Releases {
		must(planner.Render(release))
	}
	s.planners[c] = planner
	return planner
}

func inputs(release *render.Release) string {
	if release == nil {
		return "none"
	}
	return release.Inputs
}
