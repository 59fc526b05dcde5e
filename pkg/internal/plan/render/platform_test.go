package render

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

func onPlatform(t *testing.T, f files, installed *Release, version string, groups ...string) Input {
	in := f.input(t)
	in.Installed = installed
	in.Earlier = []*Release{installed}
	in.Live = &Live{Version: version, Kinds: map[schema.GroupVersionKind]bool{}}
	for _, group := range groups {
		in.Live.Kinds[schema.GroupVersionKind{Group: group, Version: "v1", Kind: "A"}] = true
	}
	return in
}

func ifServed(text string) string {
	return `{{ if .Capabilities.APIVersions.Has "new.io/v1" }}` + "\n" + text + "\n{{ end }}"
}

func TestRefreshOnlyAdds(t *testing.T) {
	const password = "password: '{{ randAlphaNum 16 }}'"
	for name, c := range map[string]struct{ template, objects, added, waits string }{
		"nothing":         {template: configMap("a", password)},
		"an object":       {template: configMap("a", password) + "---\n" + ifServed(configMap("b", "k: v")), objects: ", ConfigMap shop/b"},
		"a field":         {template: configMap("a", password) + ifServed("  more: x"), added: "x"},
		"a random field":  {template: configMap("a", password) + ifServed("  more: '{{ uuidv4 }}'"), waits: "change ConfigMap shop/a"},
		"a random object": {template: configMap("a", password) + "---\n" + ifServed(configMap("b", password)), waits: "add ConfigMap shop/b"},
		"a Job":           {template: configMap("a", password) + "---\n" + ifServed(strings.Replace(job, "generateName: migrate-", "name: j", 1)), waits: "add Job shop/j"},
		"a value":         {template: configMap("a", password+"\n  v: '{{ .Capabilities.KubeVersion }}'"), waits: "change ConfigMap shop/a"},
		"a removal": {
			template: configMap("a", password) + "---\n" + `{{ if semverCompare "<1.34.4" .Capabilities.KubeVersion.Version }}` + "\n" + configMap("b", "") + "{{ end }}",
			waits:    "delete ConfigMap shop/b",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := files{"Chart.yaml": chartFile("app"), "templates/a.yaml": c.template}
			installed := stored(t, mustRender(t, onPlatform(t, f, nil, "v1.34.3")))
			in := onPlatform(t, f, installed, "v1.34.4", "new.io")
			same := mustRender(t, in)
			equal(t, same.Inputs, installed.Inputs)
			r := Refresh(t.Context(), in, same)
			equal(t, len(r.Warnings) > 0, c.waits != "")
			equal(t, strings.Contains(strings.Join(r.Warnings, ""), c.waits), true)
			equal(t, r.Release != nil, c.objects+c.added != "")
			if r.Release == nil {
				return
			}
			equal(t, ids(r.Release.Objects()), "ConfigMap shop/a"+c.objects)
			equal(t, field(t, r.Release.Objects(), "a", "data.password"), field(t, installed.Objects(), "a", "data.password"))
			equal(t, object.Text(r.Release.Objects()[0].Content().Object, "data", "more"), c.added)
			in = onPlatform(t, f, stored(t, r.Release), "v1.34.4", "new.io")
			equal(t, Refresh(t.Context(), in, mustRender(t, in)), Refreshed{})
		})
	}
}

func TestARecordWithNoPlatformIsRecognised(t *testing.T) {
	f := files{"Chart.yaml": chartFile("app"), "templates/a.yaml": configMap("a", "k: '{{ uuidv4 }}'") + ifServed("  more: x")}
	for _, before := range [][]string{nil, {"new.io"}} {
		installed := stored(t, mustRender(t, onPlatform(t, f, nil, "v1.33.7", before...)))
		installed.Components[0].Memo.Platform = Platform{}
		password := field(t, installed.Objects(), "a", "data.k")
		for _, version := range []string{"v1.33.7", "v1.34.1+eks"} {
			converted := stored(t, mustRender(t, onPlatform(t, f, installed, version, before...)))
			equal(t, converted.Inputs, installed.Inputs)
			equal(t, converted.LacksPlatform(), false)
			equal(t, mustRender(t, onPlatform(t, f, converted, "v1.35.0", "other.io")).Inputs, installed.Inputs)
		}
		// Whatever has changed the rendering, its random values stay.
		edited := f.with(files{"templates/a.yaml": configMap("a", "k: '{{ uuidv4 }}'") + "\n  more: other"})
		changed := mustRender(t, onPlatform(t, edited, installed, "v1.34.1", before...))
		equal(t, changed.Inputs == installed.Inputs, false)
		equal(t, field(t, changed.Objects(), "a", "data.more"), "other")
		equal(t, field(t, changed.Objects(), "a", "data.k"), password)
	}
}

func TestAGroupThatIsDownKeepsItsAnswerThroughACommit(t *testing.T) {
	f := files{"Chart.yaml": chartFile("app"), "templates/a.yaml": configMap("a", "") + "---\n" + ifServed(configMap("b", ""))}
	in := onPlatform(t, f.with(entry("values: {a: b}")), mustRender(t, onPlatform(t, f, nil, "v1.34.3", "new.io")), "v1.34.3")
	in.Live.Down = []schema.GroupVersion{{Group: "new.io", Version: "v1"}}
	equal(t, ids(mustRender(t, in).Objects()), "ConfigMap shop/a, ConfigMap shop/b")
}

func TestARefreshAddsNothingWhereVariablesAreSubstituted(t *testing.T) {
	f := files{"Chart.yaml": chartFile("app"), "templates/a.yaml": configMap("a", "") + "---\n" + ifServed(configMap("b", "k: '${zone}'"))}.
		with(entry("substitute: true, vars: {zone: eu}"))
	installed := stored(t, mustRender(t, onPlatform(t, f, nil, "v1.34.3")))
	in := onPlatform(t, f, installed, "v1.34.3", "new.io")
	refreshed := Refresh(t.Context(), in, mustRender(t, in))
	equal(t, refreshed.Release == nil, true)
	equal(t, strings.Contains(strings.Join(refreshed.Warnings, ""), "may have variables"), true)
}
