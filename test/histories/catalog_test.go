package histories

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// version is MAJOR.0.PATCH. The zero value is no version.
type version struct{ major, patch int }

func (v version) String() string { return fmt.Sprintf("%d.0.%d", v.major, v.patch) }

func (v version) below(other version) bool {
	return cmp.Or(v.major-other.major, v.patch-other.patch) < 0
}

// versionIn reads text that starts with a version, or an image's name with that tag.
func versionIn(text string) (v version) {
	_, _ = fmt.Sscanf(text[strings.LastIndex(text, ":")+1:], "%d.0.%d", &v.major, &v.patch) // Else it is zero.
	return v
}

// The ways in which a release is broken, until a commit fixes it.
const (
	neverHealthy   = "web never gets healthy"
	crashes        = "crashes"
	migrationFails = "its migrations fail"
)

// migrationLabel has the action's name, on its Job.
const migrationLabel = "example.com/migration"

// migration is a Job action. With a major version in once, it has `from`, and takes data from below that version.
// Without, it has no `from`, and each release's is a migration of its own.
type migration struct {
	name string
	once int
}

// crdStages are the versions that the CRD lists as the product ages. The first of each is the stored one.
var crdStages = [][]string{{"v1alpha1"}, {"v1alpha1", "v1"}, {"v1", "v1alpha1"}, {"v1"}}

// release has two components. The first, base, has the CRD, the claim, settings, keys and the extras.
// The second, app, has web and a ConfigMap that no other release has.
type release struct {
	version
	extras     []string
	crdStage   int
	migrations []migration
	// migrateAt and approveAt are places such as "before: app". With no approveAt, there is no approval.
	migrateAt, approveAt string
	slowMigrations       bool
	// downgradeTo is the lowest major version that it may go back to, or 0.
	downgradeTo int
	broken      string
	withdrawn   bool
}

type catalog struct {
	// releases are in order.
	releases []*release
	// stops are major versions.
	stops            []int
	confirmUninstall bool
	// rollback is the entry's onFailure.
	rollback bool
}

func (c *catalog) release(v version) *release {
	if at := slices.IndexFunc(c.releases, func(r *release) bool { return r.version == v }); at >= 0 {
		return c.releases[at]
	}
	return nil
}

func ownConfigMap(v version) string { return "only-" + v.String() }

// has reports whether the release has an object of this name, among the kinds that may be pruned.
func (r *release) has(name string) bool {
	return slices.Contains(append([]string{"web", "settings", "keys", ownConfigMap(r.version)}, r.extras...), name)
}

func (c *catalog) write(w *h.World) {
	var stops []string
	for _, major := range c.stops {
		stops = append(stops, fmt.Sprint(major, ".x"))
	}
	w.Write("releases/shop/product.yaml", "namespace: $NS\nstops: ["+strings.Join(stops, ", ")+"]\n")
	for _, r := range c.releases {
		dir := "releases/shop/" + r.String() + "/"
		w.Write(dir+"release.yaml", c.rules(r))
		w.Write(dir+"base.yaml.tmpl", strings.Join(r.base(), "\n---\n"))
		w.Write(dir+"app.yaml.tmpl", strings.Join(r.app(), "\n---\n"))
		for _, m := range r.migrations {
			w.Write(dir+m.name+".yaml", r.job(m))
		}
	}
}

func (c *catalog) rules(r *release) string {
	timeout := "5m"
	if r.broken == neverHealthy || r.broken == crashes {
		timeout = "2s"
	}
	text := "components: [{name: base, path: base.yaml.tmpl}, {name: app, path: app.yaml.tmpl, timeout: " + timeout + "}]\n"
	if r.downgradeTo > 0 {
		text += fmt.Sprintf("downgradeTo: '>=%d.0.0 <%s'\n", r.downgradeTo, r.version)
	}
	if r.withdrawn {
		text += "withdrawn: It has a fault.\n"
	}
	var actions []string
	for _, m := range r.migrations {
		from := ""
		if m.once > 0 {
			from = fmt.Sprintf(", from: '<%d.0.0'", m.once)
		}
		actions = append(actions, fmt.Sprintf("{name: %s, %s, job: %[1]s.yaml%[3]s}", m.name, r.migrateAt, from))
	}
	if r.approveAt != "" {
		actions = append(actions, "{name: confirm, "+r.approveAt+", approval: Go on.}")
	}
	if c.confirmUninstall {
		actions = append(actions, "{name: sure, when: [uninstall], approval: Remove it.}")
	}
	return text + "actions: [" + strings.Join(actions, ", ") + "]\n"
}

// base and app give each object a field that the next major version drops.
func (r *release) base() []string {
	objects := []string{
		h.CRD("", slices.Clone(crdStages[r.crdStage])...),
		`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {storageClassName: $NS, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`,
		fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings},
  data: {release: %q, size: "{{ .Values.size }}", key-%d: x}}`, r.version, r.major),
		fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {token: x, key-%d: x}}", r.major),
	}
	for _, name := range r.extras {
		objects = append(objects, h.ConfigMap(name, "x"))
	}
	return objects
}

func (r *release) app() []string {
	image := "web:"
	switch r.broken {
	case neverHealthy:
		image = "never-starts:"
	case crashes:
		image = "fails:"
	}
	env := fmt.Sprintf(`name: main, env: [{name: SIZE, value: "{{ .Values.size }}"}, {name: KEY_%d, value: x}]`, r.major)
	web := strings.Replace(h.Deployment("web", image+r.String()), "name: main", env, 1)
	return []string{web, h.ConfigMap(ownConfigMap(r.version), "x")}
}

func (r *release) job(m migration) string {
	image := "migrate:"
	if r.broken == migrationFails {
		image = "fails:"
	} else if r.slowMigrations {
		image = "runs-5s:"
	}
	return h.With(h.Job(m.name, image+r.String()), "labels: {"+migrationLabel+": "+m.name+"}")
}

func (c *catalog) String() string {
	text := fmt.Sprintf("  stops %v, approval of an uninstall %t, rollback on failure %t\n",
		c.stops, c.confirmUninstall, c.rollback)
	for _, r := range c.releases {
		facts := []string{fmt.Sprint("CRD ", crdStages[r.crdStage]), fmt.Sprint("extras ", r.extras)}
		for _, m := range r.migrations {
			facts = append(facts, m.name+" "+r.migrateAt)
		}
		if r.slowMigrations {
			facts = append(facts, "slow migrations")
		}
		if r.approveAt != "" {
			facts = append(facts, "approval "+r.approveAt)
		}
		if r.downgradeTo > 0 {
			facts = append(facts, fmt.Sprint("downgradeTo >=", r.downgradeTo))
		}
		if r.broken != "" {
			facts = append(facts, r.broken)
		}
		text += fmt.Sprintf("  %s: %s\n", r.version, strings.Join(facts, ", "))
	}
	return text
}
