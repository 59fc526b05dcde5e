package changeset

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

func parse(t *testing.T, manifests ...string) (all []*object.Object) {
	for _, manifest := range manifests {
		u := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
			t.Fatal(err)
		}
		o, err := object.New(u, "")
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, o)
	}
	return all
}

func TestLosses(t *testing.T) {
	set := func(name, template, policy string) string {
		return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s}, spec: {
			persistentVolumeClaimRetentionPolicy: {whenDeleted: %s}, volumeClaimTemplates: [{metadata: {name: %s}}]}}`, name, policy, template)
	}
	claim := func(name, spec string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {%s}}", name, spec)
	}
	web := func(volume string) string {
		return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {volumes: [{" + volume + "}]}}}}"
	}
	custom := func(apiVersion, kind, name string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}}", apiVersion, kind, name)
	}
	id := func(name string) object.ID { return object.ID{Kind: object.Claim.Kind, Name: name} }
	db := set("db", "data", "Retain")
	with := func(fields string) string { return strings.Replace(db, "spec: {", "spec: {"+fields+",", 1) }
	scaled := func(replicas string) string {
		return strings.Replace(with("replicas: "+replicas), "whenDeleted: Retain", "whenScaled: Delete", 1)
	}
	named := func(name, workload string) string { return strings.Replace(workload, "name: web", "name: "+name, 1) }
	mountsOf := func(claim string) string { return web("name: data, persistentVolumeClaim: {claimName: " + claim + "}") }
	scratch := web("name: data, emptyDir: {}")
	mounts := mountsOf("a")
	ownsClaim := rules.Leaving{Holdings: rules.Holdings{Takes: []object.ID{id("a")}}}
	const leaves = "it would start on empty volumes, and leave behind the data of "
	const deletes = "it would delete the data of "
	type list = []string
	for name, c := range map[string]struct {
		from, to list
		kind     plan.Kind
		known    before
		want     string
	}{
		"a renamed StatefulSet":      {from: list{db}, to: list{set("pg", "data", "Retain")}, want: leaves + "PersistentVolumeClaim data-db-0"},
		"a renamed template":         {from: list{db}, to: list{set("db", "disk", "Retain")}, want: leaves + "PersistentVolumeClaim data-db-0"},
		"a rename that is reverted":  {from: list{db}, to: list{set("old", "data", "Retain")}},
		"a StatefulSet with no data": {from: list{set("idle", "data", "Retain")}, to: list{set("pg", "data", "Retain")}},
		"a part that is dropped":     {from: list{db, claim("a", "")}, to: list{web("")}},
		"a part that is added":       {from: list{db}, to: list{db, claim("b", "")}},
		"a renamed claim":            {from: list{claim("a", "")}, to: list{claim("b", "")}, want: leaves + "PersistentVolumeClaim a"},
		"a copy of a claim":          {from: list{claim("a", "")}, to: list{claim("b", "dataSource: {name: a}")}},
		"persistence is turned off":  {from: list{claim("a", ""), mounts}, to: list{web("emptyDir: {}")}, want: leaves + "PersistentVolumeClaim a"},
		"a claim is left to someone": {from: list{claim("a", ""), mounts}, to: list{mounts}},
		"a claim that is handed over": {
			from: list{claim("a", "")}, to: list{claim("b", "")}, known: before{leaving: rules.Leaving{NewOwner: "db"}},
		},
		"a renamed database": {
			from: list{custom("postgresql.cnpg.io/v1", "Cluster", "a")}, to: list{custom("postgresql.cnpg.io/v1", "Cluster", "b")},
			want: leaves + "Cluster a",
		},
		"a renamed owner of a claim": {
			from: list{custom("x.test/v1", "Store", "a")}, to: list{custom("x.test/v1", "Store", "b")}, known: before{leaving: ownsClaim},
			want: leaves + "PersistentVolumeClaim a",
		},
		"a renamed resource with no data": {from: list{custom("x.test/v1", "Store", "a")}, to: list{custom("x.test/v1", "Store", "b")}},
		"a rename that a rule deletes": {
			from: list{claim("a", "")}, to: list{claim("b", "")}, known: before{leaving: rules.Leaving{Rule: rules.PruneAlways}},
			want: deletes + "PersistentVolumeClaim a",
		},
		"an existing claim is forgotten": {
			from: list{mountsOf("data-old-0")}, to: list{claim("b", ""), mountsOf("b")}, want: leaves + "PersistentVolumeClaim data-old-0",
		},
		"an existing claim is unmounted": {from: list{mountsOf("data-old-0")}, to: list{web("")}},
		"a mount moves to a new claim": {
			from: list{claim("a", ""), mounts}, to: list{claim("a", ""), claim("b", ""), mountsOf("b")}, want: leaves + "PersistentVolumeClaim a",
		},
		"a mount returns to an old claim":  {from: list{claim("a", ""), mounts}, to: list{claim("data-old-0", ""), mountsOf("data-old-0")}},
		"a template is named back":         {from: list{set("old", "disk", "Retain")}, to: list{set("old", "data", "Retain")}},
		"a claim stays mounted":            {from: list{claim("a", ""), mounts}, to: list{mounts, claim("b", "")}},
		"a StatefulSet's claim is mounted": {from: list{db}, to: list{mountsOf("data-db-0"), claim("b", "")}},
		"a StatefulSet becomes scratch":    {from: list{db}, to: list{scratch}, want: leaves + "PersistentVolumeClaim data-db-0"},
		"a workload is renamed to scratch": {from: list{claim("a", ""), mounts}, to: list{named("app", scratch)}, want: leaves + "PersistentVolumeClaim a"},
		"other ordinals":                   {from: list{db}, to: list{with("ordinals: {start: 5}")}, want: leaves + "PersistentVolumeClaim data-db-0"},
		"scaled down, and retained":        {from: list{db}, to: list{with("replicas: 0")}},
		"scaled down, and deleted":         {from: list{scaled("1")}, to: list{scaled("0")}, want: deletes + "PersistentVolumeClaim data-db-0"},
		"scaled down to its last claim":    {from: list{scaled("3")}, to: list{scaled("1")}},
		"a rollback":                       {from: list{claim("a", "")}, to: list{claim("b", "")}, kind: plan.Rollback},
		"an uninstall that keeps data":     {from: list{set("db", "data", "Delete"), claim("a", "")}, kind: plan.Uninstall},
		"an uninstall of an owner": {
			from: list{custom("x.test/v1", "Store", "a")}, kind: plan.Uninstall, known: before{leaving: ownsClaim},
			want: deletes + "PersistentVolumeClaim a",
		},
		"an uninstall that cannot look": {
			from: list{custom("x.test/v1", "Store", "a")}, kind: plan.Uninstall, want: deletes + "Store a",
			known: before{leaving: rules.Leaving{Holdings: rules.Holdings{Unknown: "no rights"}}},
		},
		"an uninstall under prune: always": {
			from: list{set("db", "data", "Delete")}, kind: plan.Uninstall, known: before{leaving: rules.Leaving{Rule: rules.PruneAlways}},
			want: deletes + "PersistentVolumeClaim data-db-0",
		},
	} {
		c.known.objects = parse(t, c.from...)
		c.known.stored = []object.ID{id("data-db-0"), id("data-old-0")}
		release := &render.Release{Components: []render.Component{{Objects: parse(t, c.to...)}}}
		changes, err := Of(plan.Hop{Kind: cmp.Or(c.kind, plan.Upgrade), Release: release}, nil, c.known)
		if got := Describe(changes.Losses); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}
