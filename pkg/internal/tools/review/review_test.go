package review_test

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

func TestOutcomes(t *testing.T) {
	start := files{"1.0.0/a.yaml": configMap("same", "x"), "2.0.0/a.yaml": configMap("same", "x"), cluster: shop("version: 1.0.0")}
	bump := files{cluster: shop("version: 2.0.0")}
	const bumped = "a: shop 1.0.0>2.0.0, upgrade 2.0.0"
	both := func(before, after string) files { return files{"1.0.0/b.yaml": before, "2.0.0/b.yaml": after} }
	rule := func(f files, text string) files { return f.with(files{"2.0.0/release.yaml": text}) }
	many := ""
	manyGone := ""
	for i := range 11 {
		many = many + configMap(fmt.Sprint("c", i), "x")
		manyGone = manyGone + fmt.Sprint(", -c", i)
	}
	const v1, v2 = "{name: v1, served: true, storage: true}", "{name: v2, served: true, storage: true}"
	schema := func(properties string) string {
		return definition("Cluster", "{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: "+properties+"}}}")
	}
	role := func(verbs string) string {
		return manifest("rbac.authorization.k8s.io/v1", "Role", "r", "rules: [{apiGroups: [''], resources: [pods], verbs: "+verbs+"}]")
	}
	job := func(image string) string {
		return manifest("batch/v1", "Job", "j", "spec: {template: {spec: {containers: [{name: j, image: "+image+"}]}}}")
	}
	templated := files{"1.0.0/b.yaml.tmpl": configMap("b", "{{ .Values.k }}"), "2.0.0/b.yaml.tmpl": configMap("b", "{{ .Values.k }}")}
	for name, c := range map[string]struct {
		base, head files
		want, says string
	}{
		"nothing":              {nil, files{"1.0.0/a.yaml": "# Why.\n" + configMap("same", "x")}, "", "changes nothing"},
		"objects":              {both(configMap("old", "x")+configMap("b", "1"), configMap("new", "x")+configMap("b", "2")), bump, bumped + ", +new, ~b, -old, ?deletion", "+  k: \"2\""},
		"stop":                 {files{product: "stops: [1.5.x]", "1.5.0/a.yaml": configMap("same", "y")}, bump, "a: shop 1.0.0>2.0.0, upgrade 1.5.0, ~same, upgrade 2.0.0, ~same", "1.5.x"},
		"channel":              {files{product: "channels: {s: 1.0.0}", cluster: shop("version: s")}, files{product: "channels: {s: 2.0.0}"}, bumped, ""},
		"channel down":         {files{product: "channels: {s: 2.0.0}", cluster: shop("version: s")}, files{product: "channels: {s: 1.0.0}"}, "a: shop 2.0.0>2.0.0, ?downgrade", "stays at 2.0.0"},
		"no path":              {rule(files{}, "upgradeFrom: '>=1.5'"), bump, "a: shop 1.0.0>2.0.0, !no-path", "release.yaml:1"},
		"way down by approval": {bump, files{cluster: shop("version: 1.0.0")}, "a: shop 2.0.0>1.0.0, downgrade 1.0.0, ?downgrade", "(1.0.0/downgrade)"},
		"a second time": {
			bump.with(files{cluster: shop("version: 2.0.0, approved: [1.0.0/downgrade]")}), files{cluster: shop("version: 1.0.0, approved: [1.0.0/downgrade]")},
			"a: shop 2.0.0>1.0.0, downgrade 1.0.0, ?downgrade", "(1.0.0/downgrade@2)",
		},
		"no way down":  {rule(bump, "downgradeTo: none"), files{cluster: shop("version: 1.0.0")}, "a: shop 2.0.0>1.0.0, !downgrade", ""},
		"way down":     {rule(bump, "downgradeTo: 1.x"), files{cluster: shop("version: 1.0.0")}, "a: shop 2.0.0>1.0.0, downgrade 1.0.0, ?downgrade", ""},
		"withdrawn":    {nil, rule(bump, "withdrawn: bad"), "a: shop 1.0.0>2.0.0, !withdrawn", "bad"},
		"on withdrawn": {nil, files{"1.0.0/release.yaml": "withdrawn: bad"}, "a: shop 1.0.0>1.0.0, ?withdrawn", "bad"},
		"values":       {templated.with(files{cluster: shop("version: 1.0.0, values: {k: p}")}), files{cluster: shop("version: 1.0.0, values: {k: q}")}, "a: shop 1.0.0>1.0.0, change 1.0.0, ~b", ""},
		"edit":         {nil, files{"1.0.0/a.yaml": configMap("same", "y")}, "a: shop 1.0.0>1.0.0, change 1.0.0, ~same, ?edited-release", ""},
		"shared edit": {files{product: "defaults: {components: [{name: c, path: ../common}]}", "releases/shop/common/a.yaml": configMap("c", "x")},
			files{"releases/shop/common/a.yaml": configMap("c", "y")}, "a: shop 1.0.0>1.0.0, change 1.0.0, ~c, ?edited-release", ""},
		"release gone": {nil, files{"1.0.0/a.yaml": ""}, "a: shop 1.0.0>1.0.0, ?edited-release", "as recorded"},
		"paused":       {nil, files{cluster: shop("version: 1.0.0, paused: true")}, "a: shop 1.0.0>1.0.0", "settings change: paused."},
		"same windows": {files{cluster: shop("version: 1.0.0") + "\nwindows: [{schedule: 0 2 * * SAT, duration: 1h, timeZone: Europe/Rome}]"}, nil, "", ""},
		"new cluster":  {nil, files{"clusters/b.yaml": shop("version: 2.0.0")}, "b: shop >2.0.0, install 2.0.0, +same", ""},
		"cluster gone": {nil, files{cluster: ""}, "a: shop 1.0.0>1.0.0, ?dropped", "file is removed"},
		"dropped":      {nil, files{cluster: "products: {}"}, "a: shop 1.0.0>1.0.0, ?dropped", "left running"},
		"renamed":      {nil, files{cluster: "products: {b: {product: shop, version: 1.0.0}}"}, "a: b >1.0.0, install 1.0.0, +same, !conflict, a: shop 1.0.0>1.0.0, ?dropped", ""},
		"absent":       {both(definition("Cluster", v1), ""), files{cluster: shop("absent: true")}, "a: shop 1.0.0>, uninstall 1.0.0, -same, =carts.example.com, ?uninstall, ?deletion", ""},
		"adopt":        {files{cluster: ""}, files{cluster: shop("version: 2.0.0, adopt: 1.0.0")}, bumped, "adopted at 1.0.0"},
		"adopt what":   {files{cluster: ""}, files{cluster: shop("version: 2.0.0, adopt: 0.9.0")}, "a: shop 0.9.0>2.0.0, !broken", "lacks 0.9.0"},
		"base file":    {files{cluster: "products: ["}, bump, "a: shop >2.0.0, ?unknown", "base is broken"},
		"base release": {both("kind: [", ""), bump.with(files{"1.0.0/b.yaml": configMap("b", "x")}), bumped + ", -b, ?deletion, ?unknown", ""},
		"head file":    {nil, files{cluster: "prodcts: {}"}, "a:  >, !broken", "clusters/a.yaml:1"},
		"head release": {nil, bump.with(both("", "kind: [")), bumped + ", !broken", "b.yaml"},
		"head edit":    {nil, both("kind: [", ""), "a: shop 1.0.0>1.0.0, !broken", "b.yaml"},
		"valuesFrom":   {templated.with(files{cluster: shop("version: 1.0.0, valuesFrom: [{secret: s}]")}), nil, "", ""},
		"its bump":     {templated.with(files{cluster: shop("version: 1.0.0, valuesFrom: [{secret: s}]")}), files{cluster: shop("version: 2.0.0, valuesFrom: [{secret: s}]")}, bumped + ", ?unknown, ?unknown", "valuesFrom"},
		"kubernetes":   {nil, rule(bump, "requires: {kubernetes: '>=1.35'}"), bumped + ", !requires", "1.34.3"},
		"hopwise":      {nil, rule(bump, "requires: {hopwise: '>=9'}"), bumped + ", !requires", ""},
		"products":     {nil, rule(bump, "requires: {products: {db: '>=1'}}"), bumped + ", !requires", "not installed"},
		"old API":      {both("", manifest("policy/v1beta1", "PodDisruptionBudget", "p", "")), bump, bumped + ", +p, !missing-api", "removed in Kubernetes 1.25"},
		"foreign API":  {both("", manifest("example.com/v1", "Cart", "c", "")), bump, bumped + ", +c, ?missing-api", ""},
		"unserved API": {both("", definition("Cluster", v1)+manifest("example.com/v2", "Cart", "c", "")), bump, bumped + ", +carts.example.com, +c, !missing-api", ""},
		"restart":      {both(deployment("a", "web:1"), deployment("a", "web:2")), bump, bumped + ", ~web, ?restart", "with web:2"},
		"immutable":    {both(deployment("a", "web"), deployment("b", "web")), bump, bumped + ", ~web, !immutable", "recreate: true"},
		"recreate":     {both(deployment("a", "web"), deployment("b", "web")), rule(bump, "rules: [{select: {name: web}, recreate: true}]"), bumped + ", ~web, ?immutable", ""},
		"ignored":      {both(deployment("a", "web"), deployment("b", "web")), rule(bump, "rules: [{select: {name: web}, ignore: [/spec/selector]}]"), bumped + ", ~web", ""},
		"job":          {both(job("a"), job("b")), bump, bumped + ", ~j, ?immutable", "created again"},
		"delete first": {both(deployment("a", "web"), deployment("b", "web")), rule(bump, "actions: [{name: d, delete: {select: {kind: Deployment}}}]"), bumped + ", ~web, ?deletion, ?irreversible", ""},
		"scope":        {both(definition("Cluster", v1), definition("Namespaced", v1)), bump, bumped + ", ~carts.example.com, !immutable", "spec.scope"},
		"storage":      {both(definition("Cluster", v1), definition("Cluster", "{name: v1}", v2)), bump, bumped + ", ~carts.example.com, ?irreversible, ?crd", "stops serving v1"},
		"schema":       {both(schema("{a: {}, b: {maximum: 5}}"), schema("{b: {maximum: 4}}")), bump, bumped + ", ~carts.example.com, ?crd, ?crd", "b (maximum)"},
		"wider schema": {both(schema("{b: {enum: [p], maximum: 5}}"), schema("{a: {}, b: {enum: [p, q], maximum: 6}}")), bump, bumped + ", ~carts.example.com", ""},
		"wider role":   {both(role("[get]"), role("[get, delete]")), bump, bumped + ", ~r, ?rbac", "newly allows delete on pods"},
		"lesser role":  {both(role("['*']"), role("[get]")), bump, bumped + ", ~r", ""},
		"prune rules": {both(definition("Cluster", v1)+configMap("b", "x"), ""), rule(bump, "rules: [{select: {name: b}, prune: never}, {select: {name: 'carts*'}, prune: always}]"),
			bumped + ", -carts.example.com, =b, ?deletion", "all the data"},
		"large prune": {both(many, ""), bump, bumped + manyGone + ", ?large-prune, ?deletion", "2.0.0/prune"},
		"handover": {both(configMap("b", "x"), ""), files{"releases/db/1.0.0/a.yaml": configMap("b", "x"), cluster: "products: {shop: {version: 2.0.0}, db: {version: 1.0.0, namespace: shop}}"},
			"a: db >1.0.0, install 1.0.0, +b, " + bumped + ", =b", "handed over to db"},
		"approval": {nil, rule(bump, "actions: [{name: ok, approval: 'From {{ .From }}?'}]"), bumped, "From 1.0.0? (2.0.0/ok)"},
		"approved": {nil, rule(files{cluster: shop("version: 2.0.0, approved: [v2.0.0/ok]")}, "actions: [{name: ok, approval: Go on.}]"), bumped, "which the cluster file approves"},
		"groups": {templated.with(files{"clusters/b.yaml": shop("version: 1.0.0, values: {k: q}"), cluster: shop("version: 1.0.0, values: {k: p}"), "clusters/c.yaml": shop("version: 1.0.0, values: {k: p}")}),
			files{"clusters/b.yaml": shop("version: 2.0.0, values: {k: q}"), cluster: shop("version: 2.0.0, values: {k: p}"), "clusters/c.yaml": shop("version: 2.0.0, values: {k: r}")},
			"a b c: shop 1.0.0>2.0.0, upgrade 2.0.0, ~b", "shop/b (only on c)"},
	} {
		t.Run(name, func(t *testing.T) {
			base := start.with(c.base)
			r := compare(t, base, base.with(c.head))
			got := outline(r)
			text := output.Text(r)
			if got != c.want || !strings.Contains(text, c.says) || r.Refused != strings.Contains(c.want, "!") {
				t.Errorf("got  %s\nwant %s\nand %q in:\n%s", got, c.want, c.says, text)
			}
		})
	}
}

func TestClustersWithOtherCRDsTakeOtherPaths(t *testing.T) {
	const old, both = "{name: v1, served: true, storage: true}", "{name: v1}, {name: v2, served: true, storage: true}"
	base := files{
		"1.0.0/a.yaml": definition("Cluster", old), "2.0.0/a.yaml": definition("Cluster", both),
		"3.0.0/a.yaml.tmpl": definition("Cluster", `{{ if eq .Cluster.Name "a" }}{name: v1},{{ end }} {name: v2, served: true, storage: true}`),
		"s.yaml":            shop("version: 1.0.0"), cluster: "extends: ../s.yaml", "clusters/b.yaml": "extends: ../s.yaml",
	}
	for _, g := range compare(t, base, base.with(files{"s.yaml": shop("version: 3.0.0")})).Groups {
		if want := map[string]int{"a": 1, "b": 2}[strings.Join(g.Clusters, "")]; len(g.Hops) != want {
			t.Errorf("%v takes %d hops, want %d", g.Clusters, len(g.Hops), want)
		}
	}
}

func TestNarrowing(t *testing.T) {
	head := files{"1.0.0/a.yaml": configMap("a", "x"), cluster: shop("version: 1.0.0"), "clusters/eu/b.yaml": shop("version: 1.0.0")}
	request := review.Request{Base: files{}.fs(), Head: head.fs(), Cluster: "b", Products: []string{"shop"}}
	if r, err := review.Compare(t.Context(), request); err != nil || outline(r) != "eu/b: shop >1.0.0, install 1.0.0, +a" {
		t.Errorf("got %v, %v", r, err)
	}
	request.Products = []string{"shpo"}
	if _, err := review.Compare(t.Context(), request); err == nil {
		t.Error("an unknown product gives a review")
	}
}
