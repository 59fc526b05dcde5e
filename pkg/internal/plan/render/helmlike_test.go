package render

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
)

func TestLargeNumbersPassForFloats(t *testing.T) {
	for text, want := range map[string]string{
		`{{ .Values.n }} {{ toYaml .Values.n }} {{ int .Values.n }}`:               "1000680000 1000680000 1000680000",
		`{{ eq .Values.n 0.0 }} {{ gt .Values.n 1.5 }} {{ ne .Values.n 1.0 }}`:     "false true true",
		`{{ eq .Values.n 1 1000680000 }} {{ eq "a" "b" }} {{ eq .Values.no nil }}`: "true false true",
		`{{ printf "%.0f %d %v" .Values.n .Values.n .Values.n }}`:                  "1000680000 1000680000 1000680000",
		`{{ kindIs "float64" .Values.n }} {{ kindOf .Values.n }}`:                  "true float64",
	} {
		equal(t, field(t, printing(text).with(entry("values: {'n': 1000680000}")).render(t).Objects(), "a", "data.k"), want)
	}
}

func TestTheFirstOfTwoCRDsIsTaken(t *testing.T) {
	r := printing("").with(files{
		"crds/a.yaml": crd("Own", "Namespaced"), "charts/sub/Chart.yaml": chartFile("sub"), "charts/sub/crds/a.yaml": crd("Own", "Cluster"),
	}).render(t)
	equal(t, field(t, r.Objects(), "owns.example.com", "spec.scope"), "Namespaced")
	wantError(t, errors.New(strings.Join(r.Warnings(), "")), "charts/sub/crds/a.yaml", "is left out")
}

func TestHooksInPlainManifests(t *testing.T) {
	annotated := func(name, annotations string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", annotations: {" + annotations + "}}}\n"
	}
	const argo, wave = "argocd.argoproj.io/hook: ", "argocd.argoproj.io/sync-wave: "
	ordinary := annotated("early", wave+"'1'") + annotated("late", wave+"'3'")
	r := files{"a.yaml": ordinary + annotated("a", "helm.sh/hook: pre-delete") + annotated("b", argo+"PreSync, "+wave+"'-1'") +
		annotated("c", argo+"Sync, "+wave+"'3'") + annotated("d", argo+"Skip") + annotated("e", argo+"Sync")}.render(t)
	var got []string
	for _, h := range r.Components[0].Hooks {
		got = append(got, fmt.Sprint(h.Object.ID.Name, h.Events))
	}
	equal(t, got, []string{"b[pre-install pre-upgrade]", "a[pre-delete]", "e[pre-install pre-upgrade]", "c[post-install post-upgrade]"})
	equal(t, ids(r.Objects()), "ConfigMap shop/early, ConfigMap shop/late")
	files{"a.yaml": ordinary + annotated("a", argo+"SyncFail")}.refused(t, `cannot run a hook at "SyncFail"`)
	between := files{"a.yaml": ordinary + annotated("a", argo+"Sync, "+wave+"'2'")}.render(t).Components[0].Hooks[0]
	equal(t, fmt.Sprint(between.Events, *between.AfterWave), "[post-install post-upgrade] 2")
}

func TestWhatIsMadeFromASecretIsTraced(t *testing.T) {
	in := printing(`{{ .Values.password | urlquery | b32enc }}`).input(t)
	in.ValuesFrom = []Layer{{Secret: true, Values: api.Values{"password": "hunter2&"}}}
	r := mustRender(t, in)
	equal(t, r.Components[0].Memo.Derived, []string{field(t, r.Objects(), "a", "data.k").(string)})

	in = printing(`{{ fail (print "bad password " (.Values.password | b32enc)) }}`).input(t)
	in.ValuesFrom = []Layer{{Secret: true, Values: api.Values{"password": "hunter2"}}}
	_, err := Render(t.Context(), in)
	wantError(t, err, "bad password [redacted]")
}

func TestANoBreakSpaceIsNamed(t *testing.T) {
	for _, text := range []string{
		"apiVersion: v1\nkind: ConfigMap\nmetadata:\n\u00a0\u00a0name: a\n", "apiVersion: v1\nkind:\u00a0ConfigMap\nmetadata:\n  name: a\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name:\u00a0a\n", configMap("a", "k:\n  -\u00a0a"),
	} {
		files{"a.yaml": text}.refused(t, "no-break space")
	}
	equal(t, field(t, files{"a.yaml": configMap("a", "k: a:\u00a0b")}.render(t).Objects(), "a", "data.k"), "a:\u00a0b")
}
