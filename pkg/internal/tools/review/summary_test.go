package review_test

import (
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

// says checks that the text has each of the words, and none of those that start with !.
func says(t *testing.T, r *review.Review, words ...string) {
	t.Helper()
	text := output.Text(r)
	for _, word := range words {
		if unwanted, not := strings.CutPrefix(word, "!"); strings.Contains(text, unwanted) == not {
			t.Errorf("want %q of:\n%s", word, text)
		}
	}
}

func chart(version string, templates ...string) files {
	f := files{version + "/Chart.yaml": "{apiVersion: v2, name: shop, version: " + version + "}"}
	for i, text := range templates {
		f[fmt.Sprintf("%s/templates/%d.yaml", version, i)] = text
	}
	return f
}

func rbac(kind, name, rest string) string {
	return manifest("rbac.authorization.k8s.io/v1", kind, name, rest)
}

func rule(resource, verb string) string {
	return fmt.Sprintf("rules: [{apiGroups: [''], resources: ['%s'], verbs: [%s]}]", resource, verb)
}

func binding(name, role string) string {
	return rbac("ClusterRoleBinding", name, "roleRef: {kind: ClusterRole, name: "+role+"}, subjects: [{kind: ServiceAccount, name: s, namespace: shop}]")
}

func TestWhatAHopSays(t *testing.T) {
	same := configMap("same", "x")
	start := files{"1.0.0/a.yaml": same, "2.0.0/a.yaml": same, cluster: shop("version: 1.0.0")}
	both := func(before, after string) files { return files{"1.0.0/b.yaml": before, "2.0.0/b.yaml": after} }
	marked := func(kind, name, marks string) string { return manifest("v1", kind, name+", "+marks, "") }
	hook := func(name, event, image string) string {
		return manifest("batch/v1", "Job", name+", annotations: {helm.sh/hook: "+event+"}", "spec: {template: {spec: {containers: [{name: j, image: '"+image+"'}]}}}")
	}
	secret := func(version, text string) files {
		return chart(version, text+manifest("v1", "Secret", "s", "stringData: {p: {{ randAlpha 9 }}, crt: {{ (genCA \"ca\" 9).Cert | quote }}, v: "+version+"}"))
	}
	const looks = `{{ $_ := lookup "v1" "Secret" "shop" "s" }}` + "\n"
	const calendar = "\nwindows: [{schedule: 0 2 * * SAT, duration: 4h}]\nfreezes: [{from: 2001-01-01, until: 2001-01-02}, {from: 2999-01-01, until: 2999-01-02, reason: sale}]"
	for name, c := range map[string]struct {
		base  files
		more  string
		words []string
	}{
		"images": {both(deployment("a", "web:1"), deployment("a", "web:2")+manifest("example.com/v1", "Cart", "c", "spec: {image: 'cart:1'}")), "",
			[]string{"2.0.0\n    Image: web:1 → web:2\n    Image: cart:1 is new\n"}},
		"labels": {both(marked("ConfigMap", "b", "labels: {v: a}")+marked("Service", "c", "labels: {v: a}"), marked("ConfigMap", "b", "labels: {v: b}")+marked("Service", "c", "labels: {v: b}")), "",
			[]string{"2 objects changed only in label v (a → b): ConfigMap shop/b, Service shop/c\n", "!@@"}},
		"a Secret's annotation": {both(marked("Secret", "b", "annotations: {k: hunter}"), marked("Secret", "b", "annotations: {k: hunter2}")), "", []string{"only in annotation k:", "!hunter"}},
		"skipped notes":         {files{"1.5.0/a.yaml": same, "1.5.0/release.yaml": "notes: Mind the gap."}, "", []string{"1.5.0, which is skipped:\n      Mind the gap."}},
		"hooks": {both(hook("old", "pre-upgrade", "a")+hook("bye", "pre-delete", "j:1"), hook("new", "post-upgrade", "b")+hook("bye", "pre-delete", "j:2")), "",
			[]string{"shop/old (no longer a hook", "shop/new (new: post-upgrade)", "shop/bye (changed: pre-delete; it does not run in this hop)", "image: j:2"}},
		"random":          {secret("1.0.0", "").with(secret("2.0.0", "")), "", []string{"random: Secret shop/s gets new random values for crt\n"}},
		"random, kept":    {secret("1.0.0", looks).with(secret("2.0.0", looks)), "", []string{"!random"}},
		"calendar":        {files{cluster: shop("version: 1.0.0") + calendar}, calendar, []string{"0 2 * * SAT for 4h (UTC)", "2999-01-01 to 2999-01-02 (frozen: sale)", "2.0.0/outside-window", "!2001"}},
		"no revert":       {files{"2.0.0/release.yaml": "downgradeTo: none"}, "", []string{"Once finished, it cannot be reverted", "!window"}},
		"approved revert": {nil, "", []string{"it can be reverted with the approval 1.0.0/downgrade"}},
		"revert":          {files{"2.0.0/release.yaml": "downgradeTo: 1.x"}, "", []string{"it can still be reverted"}},
		"many deletions": {both(configMap("b", "x")+configMap("c", "x")+manifest("v1", "Service", "d", ""), ""), "",
			[]string{"1 hazard.", "3 objects are deleted: ConfigMap shop/b, shop/c; Service shop/d"}},
		"new roles": {both("", rbac("ClusterRole", "all", rule("*", "get"))+rbac("ClusterRole", "keys", rule("secrets", "get"))+rbac("ClusterRole", "up", rule("users", "impersonate"))+binding("b", "keys")+binding("root", "cluster-admin")), "",
			[]string{"2 hazards.", "3 roles are new, with 1 binding. With wildcards: all. With access to Secrets: all, keys. With ways to escalate: up", "rbac: ClusterRoleBinding root gives ClusterRole cluster-admin"}},
		"each hop restarts": {both(deployment("a", "web:1"), deployment("a", "web:3")).with(files{product: "stops: [1.5.x]", "1.5.0/a.yaml": same + deployment("a", "web:2")}), "",
			[]string{"1 hazard.", "by way of 1.5.0", "restart, in 1.5.0 and 2.0.0: Deployment shop/web restarts its pods, with web:2, then web:3"}},
	} {
		t.Run(name, func(t *testing.T) {
			base := start.with(c.base)
			says(t, compare(t, base, base.with(files{cluster: shop("version: 2.0.0") + c.more})), c.words...)
		})
	}
}

func TestClustersThatDifferAreOneSection(t *testing.T) {
	base := files{
		"1.0.0/a.yaml.tmpl": deployment("a", "web:1") + configMap("site", "old {{ .Cluster.Name }}") + "{{ if .Values.cache }}\n" + configMap("cache", "x") + "{{ end }}",
		"2.0.0/a.yaml.tmpl": deployment("a", "web:2") + configMap("site", "new {{ .Cluster.Name }}") + "{{ if .Values.cache }}{{ end }}",
		"s.yaml":            shop("version: 1.0.0, values: {cache: false}"),
	}
	for i := range 28 {
		base[fmt.Sprintf("clusters/c%02d.yaml", i)] = fmt.Sprintf("{extends: ../s.yaml, products: {shop: {paused: %t, values: {cache: %t}}}}", i == 3, i == 5)
	}
	r := compare(t, base, base.with(files{"s.yaml": shop("version: 2.0.0")}))
	if len(r.Groups) != 1 || len(r.Groups[0].Hazards) != 2 || strings.Count(output.Text(r), "image: web:2") != 1 {
		t.Fatal(output.Text(r))
	}
	says(t, r, "shop/cache is deleted (only on c05)", "On c03: It is paused", `On c05: The hop to 2.0.0 also has "prune: 1 object"`, "@@ on c27 @@\n      -  k: old c27\n      +  k: new c27")
	if comment := output.Markdown(r); !strings.Contains(comment, "@@ and 24 more variants @@") {
		t.Error(comment)
	}
}

func TestPathsThatEndAlikeShareTheirHazards(t *testing.T) {
	base := files{
		"1.0.0/a.yaml": configMap("a", "x"), "1.5.0/a.yaml": configMap("a", "x"), "2.0.0/a.yaml": configMap("b", "x"),
		cluster: shop("version: 1.0.0"), "clusters/b.yaml": shop("version: 1.5.0"),
	}
	r := compare(t, base, base.with(files{cluster: shop("version: 2.0.0"), "clusters/b.yaml": shop("version: 2.0.0")}))
	says(t, r, "with 1 hazard.", "on b\n    as for shop above: 1 deletion")
}
