package render

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

const mixedRelease = `components:
- {name: plain, path: plain}
- {name: kustomized, path: kustomized}
- {name: chart, path: chart, inherit: false, values: {size: "{{ .Values.size | default 1 }}"}}
`

var mixed = files{
	"release.yaml": mixedRelease,
	"plain/a.yaml": configMap("plain", ""), "plain/thing.yaml": "{apiVersion: example.com/v1, kind: Thing, metadata: {name: thing}}",
	"kustomized/kustomization.yaml": "resources: [../../common/a.yaml]", "../common/a.yaml": configMap("common", ""),
	"chart/Chart.yaml":       chartFile("app"),
	"chart/templates/a.yaml": configMap("random", `k: '{{ uuidv4 }} {{ .Capabilities.APIVersions.Has "asked.io/v1" }}' # other.io/v1`),
}

// made names the components of r that were not taken from earlier.
func made(r, earlier *Release) (names []string) {
	for i, c := range r.Components {
		if c.Objects[0] != earlier.Components[i].Objects[0] {
			names = append(names, c.Name)
		}
	}
	return names
}

func TestReuse(t *testing.T) {
	earlier := stored(t, mixed.render(t))
	for name, c := range map[string]struct {
		change  files
		matters bool
		made    []string
	}{
		"nothing":          {},
		"notes":            {change: files{"release.yaml": mixedRelease + "notes: hi\nupgradeFrom: '>=0.5'\nwithdrawn: bad"}},
		"other files":      {change: files{"plain/README.md": "hi", "../common/b.yaml": "", "/releases/other/1.0.0/a.yaml": ""}},
		"cluster's labels": {change: files{clusterFile: "labels: {a: b}\nproducts: {shop: {version: 1.0.0}}"}},
		"a rule":           {entry("rules: [{select: {kind: Job}, dryRun: false}]"), true, nil},
		"an unread value":  {entry("values: {other: 1}"), true, nil},
		"a chart's value":  {entry("values: {size: 2}"), true, []string{"chart"}},
		"a new file":       {files{"plain/b.yaml": configMap("b", "")}, true, []string{"plain"}},
		"a shared file":    {files{"../common/a.yaml": configMap("common", "k: v")}, true, []string{"kustomized"}},
		"Kubernetes":       {files{clusterFile: "kubernetesVersion: 1.31.0\nproducts: {shop: {version: 1.0.0}}"}, true, []string{"chart"}},
		"images":           {entry("images: [{name: a, newTag: b}]"), true, []string{"plain", "kustomized", "chart"}},
		"a kind's scope":   {files{"../common/a.yaml": crd("Thing", "Cluster")}, true, []string{"plain", "kustomized"}},
	} {
		t.Run(name, func(t *testing.T) {
			in := mixed.with(c.change).input(t)
			fresh := mustRender(t, in)
			in.Earlier = []*Release{nil, earlier}
			r := mustRender(t, in)
			equal(t, made(r, earlier), c.made)
			equal(t, r.Inputs != earlier.Inputs, c.matters)
			equal(t, r.Inputs, fresh.Inputs)
		})
	}
}

func TestNoAPIMakesAChartRenderAgain(t *testing.T) {
	on := func(group string, earlier *Release) Input {
		in := mixed.input(t)
		in.Live = &Live{Kinds: map[schema.GroupVersionKind]bool{{Group: group, Version: "v1", Kind: "A"}: true}}
		in.Earlier = []*Release{earlier}
		return in
	}
	earlier := mustRender(t, on("apps", nil))
	for _, group := range []string{"other.io", "asked.io"} {
		equal(t, made(mustRender(t, on(group, earlier)), earlier), []string(nil))
	}
}

func TestClusterCountsWhereItIsSeen(t *testing.T) {
	labelled := files{clusterFile: "labels: {a: b}\nproducts: {shop: {version: 1.0.0}}"}
	for _, f := range []files{
		{"a.tmpl": configMap("a", "k: {{ .Cluster.Labels.a | default `none` }}")},
		{"a.tmpl": configMap("a", "k: {{ with .Name }}{{ toJson $ | quote }}{{ end }}")},
		withActions(`- {name: a, approval: "{{ .Cluster.Name }}"}`),
	} {
		equal(t, f.render(t).Inputs == f.with(labelled).render(t).Inputs, false)
	}
}

func TestARepeatReturnsWhenItsFirstCopyLeaves(t *testing.T) {
	f := files{"release.yaml": "components: [{name: a, path: a.yaml}, {name: b, path: b.yaml}]", "a.yaml": configMap("same", ""), "b.yaml": configMap("same", "")}
	in := f.with(files{"a.yaml": ""}).input(t)
	in.Earlier = []*Release{stored(t, f.render(t))}
	equal(t, ids(mustRender(t, in).Components[1].Objects), "ConfigMap shop/same")
}

type blob string

func (b blob) ContentID() string { return string(b) }

// unopened is a commit whose files cannot be opened.
type unopened struct{ fstest.MapFS }

func (unopened) Open(string) (fs.File, error) { return nil, fs.ErrPermission }

func TestACommitIsReusedWithoutReading(t *testing.T) {
	onDisk := mixed.render(t)
	commit := mixed.fs()
	for _, file := range commit {
		file.Sys = blob(fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(file.Data), file.Data))))
	}
	in := inputFrom(t, commit)
	in.Files = unopened{commit}
	in.Earlier = []*Release{onDisk}
	equal(t, jsonOf(mustRender(t, in)), jsonOf(onDisk))
}
