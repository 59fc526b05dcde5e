package render

import (
	"testing"

	"hopwise.dev/hopwise/pkg/internal/model/version"
)

const job = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-}\nspec: {template: {spec: {containers: [{name: m, image: nginx}]}}}\n"

func withActions(actions string) files {
	return files{"a.yaml": configMap("a", ""), "release.yaml": "values: {count: 1000000, soak: 5m, bad: soon, none: ''}\nactions:\n" + actions}
}

func TestFill(t *testing.T) {
	r := stored(t, withActions(`
- name: move
  timeout: "{{ .Values.soak }}"
  patch:
    select: {kind: Deployment, name: "web-{{ .From }}"}
    merge: {"at-{{ .Version }}": "{{ .Object.metadata.name }} {{ .Values.count }}", replicas: "{{ .Values.count }}", exact: 9007199254740993}
  rollout:
    afterEach: [{name: check, approval: "Check {{ .Unit.metadata.name }}."}]
- {name: bad, wait: {duration: "{{ .Values.bad }}"}}
- {name: all, delete: {select: {kind: Pod, name: "{{ .Values.none }}"}}}
`).render(t))
	written := jsonOf(r.Actions)
	fill := func(m Moment) string {
		a, err := r.Fill(t.Context(), r.Actions[0], m)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, a.Rollout, r.Actions[0].Rollout)
		equal(t, string(a.Timeout)+" "+a.Patch.Select.Name, "5m web-0.9.0")
		return jsonOf(a.Patch.Merge)
	}
	from := version.MustParse("v0.9.0")
	web := map[string]any{"metadata": map[string]any{"name": "web"}}
	equal(t, fill(Moment{From: from}), jsonOf(r.Actions[0].Patch.Merge))
	equal(t, fill(Moment{From: from, Object: web}), `{"at-1.0.0":"web 1000000","exact":9007199254740993,"replicas":1000000}`)
	check, err := r.Fill(t.Context(), r.Actions[0].Rollout.AfterEach[0], Moment{Unit: web})
	equal(t, []any{check.Approval, err}, []any{"Check web.", nil})
	equal(t, jsonOf(r.Actions), written)

	_, err = r.Fill(t.Context(), r.Actions[1], Moment{})
	wantError(t, err, "action bad")
	_, err = r.Fill(t.Context(), r.Actions[2], Moment{})
	wantError(t, err, "would match every object")
}

func TestActionFaultsShowEarly(t *testing.T) {
	withActions(`- {name: a, approval: "{{ .Unit.kind }}"}
- {name: b, delete: {select: {kind: Pod, name: "{{ .Object.kind }}"}}}
- {name: c, approval: "{{ now }}"}
- {name: d, job: two.yaml}
- {name: e, job: e.tmpl}
`).with(files{"two.yaml": job + "---\n" + job, "e.tmpl": "{{ .Values.nope }}"}).refused(t,
		"release.yaml:3: action a: .Unit exists only", "action b: .Object exists only", "action c: now is not allowed",
		"two.yaml: an action's file must have exactly one", "e.tmpl:1: .Values.nope has no value")
}

func TestJob(t *testing.T) {
	r := stored(t, withActions("- {name: a, job: a.tmpl}\n- {name: b, job: b.yaml}").with(files{
		"a.tmpl": job + "---\n" + configMap("script", `k: "{{ .From }} {{ .Values.count }}"`),
		"b.yaml": job + "---\n" + configMap("script", `k: "{{ .From }}"`),
	}).with(entry(`images: [{name: nginx, newName: mirror/nginx}], patches: [{target: {kind: Job}, patch: '[{op: add, path: /spec/backoffLimit, value: 0}]'}]`)).render(t))
	for i, want := range []string{"0.9.0 1000000", "{{ .From }}"} {
		objects, err := r.File(t.Context(), r.Actions[i], Moment{From: version.MustParse("0.9.0")})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, ids(objects), "ConfigMap shop/script, Job shop/")
		equal(t, field(t, objects, "script", "data.k"), want)
		equal(t, jsonOf(field(t, objects, "", "metadata")), `{"generateName":"migrate-","namespace":"shop"}`)
		equal(t, jsonOf(field(t, objects, "", "spec")), `{"backoffLimit":0,"template":{"spec":{"containers":[{"image":"mirror/nginx","name":"m"}]}}}`)
	}
}
