package catalog

import (
	"errors"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

const everyField = `apiVersion: hopwise.dev/v1
kind: Release
upgradeFrom: ">=0.4, !=0.5.2"
requires: {kubernetes: ">=1.30", hopwise: ">=0.1", products: {gateway-api: ">=1.1 <2"}}
checks: [{name: idle, expect: "list('batch/v1', 'Job', 'shop').size() == 0", message: Wait.}]
components:
  - {name: cache, path: cache.tgz, releaseName: cache, inherit: false, values: {size: "{{ .Values.size }}"}}
  - name: pools
    timeout: 10m
    rollout:
      select: {kind: MachineDeployment}
      order: label:example.com/rank
      maxLag: 0
      afterEach: [{name: soak, wait: {duration: "{{ .Values.soak }}"}}, {name: up, wait: {until: unit.status.ready}}]
actions:
  - name: image
    after: cache
    when: [install, upgrade]
    patch:
      select: {kind: Node, name: "{{ .Name }}-[", namespace: "*"}
      json: [{op: replace, path: /spec/image, value: 1}]
      optional: true
      rollout: {concurrency: 2, done: "unit.spec.image == '{{ .Version }}'"}
rules: [{select: {kind: Deployment}, ignore: [/metadata/annotations/a~1b], prune: never}]
`

func TestEveryFieldIsAccepted(t *testing.T) {
	a := shop(t, releaseFile, everyField).Releases[0].Spec.Actions[0]
	equal(t, a.Optional, true)
	equal(t, a.Rollout.Concurrency, 2)
	equal(t, a.Patch.JSON, []map[string]any{{"op": "replace", "path": "/spec/image", "value": int64(1)}})
}

var releaseFaults = map[string]string{
	"notes: a\nnotes: b":                            ":2: duplicate key",
	"values:\n\ta: 1":                               ":2: ",
	"notes: a\n---\nnotes: b":                       ":3: a second YAML document",
	"apiVersion: v1\nkind: Namespace\nmetadata: {}": "another name",
	"- a":                                                    "not a map",
	"upgradeFrom: !=1.5.2":                                   "put it in quotes",
	"upgradeFrom: '1.x, 2.x'":                                "no version can be in",
	"downgradeTo: older":                                     "not a version range",
	"requires: {products: {db: }}":                           "not a version range",
	"values: [a]":                                            "values must be a map",
	"values: {a: .inf}":                                      "quote",
	"checks: [{name: a}]":                                    "expect is missing",
	"checks: [{name: a, expect: object.ready}]":              "reads object",
	"checks: [{name: a, expect: '1 +'}]":                     "bad CEL",
	"components: [a]":                                        "must be a map",
	"components: [{name: A}]":                                "not valid in Kubernetes",
	"components: [{name: a}, {name: a}]":                     "used twice",
	"components: [{name: a, path: ../../../..}]":             "outside the repository",
	"components: [{name: a, path: 'https://example.com/a'}]": "outside the repository",
	"components: [{name: a, path: '..\\common'}]":            "backslash",
	"components: [{name: a, timeout: 300}]":                  "not a length of time",
	"components: [{name: a, inherit: 'no'}]":                 "true or false",
	"components: [{name: a, releaseName: A}]":                "not valid in Helm",
	"rules: [{select: {kind: Job}}]":                         "does nothing",
	"rules: [{ignore: [spec.replicas]}]":                     "not a JSON pointer",
	"rules: [{prune: Never}]":                                "never, always",
	"rules: [{select: {kind: Namespace}, recreate: true}]":   "never recreated",
	"rules:\n- prune: never\n  select:\n    labels: a in":    ":4: select: labels",
}

var actionFaults = map[string]string{
	"wait: {for: 10m}":                                   "write duration",
	"verify: {expect: 'true'}, for: 10m":                 "indent it under verify",
	"":                                                   "exactly one",
	"job: j, approval: go":                               "exactly one",
	"job: /etc/job.yaml":                                 "outside the repository",
	"job: '{{ .Name }}'":                                 "may not be a template",
	"job: j, from: '{{ .From }}'":                        "may not be a template",
	"job: j, before: shpo":                               "did you mean shop?",
	"job: j, before: shop, after: shop":                  "both before and after",
	"job: j, when: [upgrades]":                           "did you mean upgrade?",
	"job: j, when: upgrade":                              "must be a list",
	"job: j, when: []":                                   "when is empty",
	"job: j, when: [install], from: 1.x":                 "from does nothing",
	"job: j, optional: true":                             "optional does nothing",
	"job: j, rollout: {}":                                "rollout does nothing",
	"approval: '{{ .Name'":                               "unclosed action",
	"wait: {until: 'true', duration: 1s}":                "exactly one",
	"wait: {until: unit.ready}":                          "reads unit",
	"delete: {select: {name: a}}":                        "needs a kind",
	"patch: {select: {kind: Pod}}":                       "exactly one",
	"patch: {select: {kind: Pod}, json: [{op: remove}]}": "path is missing",
	"patch: {select: {kind: Pod}, json: [{op: add, path: /a}]}": "no value",
}

var rolloutFaults = map[string]string{
	"maxLag: 1":           "maxLag does nothing",
	"select: {kind: Pod}": "select does nothing",
	"concurrency: 0":      "1 or more",
	"concurrency: two":    "whole number",
	"order: random":       "choose from listed",
	"order: 'label:'":     "not a label's key",
	"done: unit.":         "bad CEL",
	"beforeEach: [{name: a, before: shop, job: j}]":                   "before does nothing in beforeEach",
	"afterEach: [{name: prune, job: j}]":                              "kept for the approval",
	"beforeEach: [{name: a, job: j}], afterEach: [{name: a, job: j}]": "used twice",
}

func TestReleaseFaults(t *testing.T) {
	for wrap, faults := range map[[2]string]map[string]string{
		{"", ""}:                       releaseFaults,
		{"actions: [{name: a, ", "}]"}: actionFaults,
		{"actions: [{name: a, delete: {select: {kind: Pod}}, rollout: {", "}}]"}: rolloutFaults,
	} {
		for text, want := range faults {
			_, err := repository(releaseFile, wrap[0]+text+wrap[1]).Product("shop")
			oneFault(t, text, err, want)
		}
	}
}

func TestProductFaults(t *testing.T) {
	for text, want := range map[string]string{
		"stops: ['1.x || 3.x']": "more than one interval", "stops:\n-\n": "empty item", "namespace: a.b": "not valid",
		"channels: {a: b}": "not a version range", "channels: {1.0.0: 1.x}": "named like a release", "defaults: []": "must be a map",
		"upstream: {sources: [{url: a.git, ref: main}]}": "every version the same files", "upstream: {sources: [a.git]}": "as in {url: ...}",
		"upstream: {sources: [{url: a.git, chart: a}]}": "under paths", "upstream: {sources: [{url: a.git}], minimumAge: 3d}": "write 72h",
	} {
		_, err := repository(productFile, text, releaseFile, "").Product("shop")
		oneFault(t, text, err, want)
	}
	_, err := repository(productFile, "defaults: {components: [{name: app}]", releaseFile, "actions: [{name: a, before: app, job: j}]").Product("shop")
	oneFault(t, "defaults that cannot be read", err, productFile)
}

func TestCheckAction(t *testing.T) {
	for _, duration := range []api.Duration{"soon", "{{ a value }}"} {
		oneFault(t, string(duration), CheckAction(api.Action{Name: "soak", Wait: &api.Wait{Duration: duration}}), "action soak: duration")
	}
	equal(t, CheckAction(api.Action{
		Name:    "image",
		Patch:   &api.Patch{Select: api.Selector{Kind: "Pod"}, JSON: []map[string]any{{"op": "remove", "path": "{{ .Object.kind }}"}}},
		Rollout: &api.Rollout{AfterEach: []api.Action{{Name: "up", Wait: &api.Wait{Until: "{{ .Unit.kind }}"}}}},
	}), nil)
}

func TestRunsOn(t *testing.T) {
	none := version.Version{}
	old := version.MustParse("1.0.0")
	recent := version.MustParse("2.0.0")
	plain := api.Action{}
	early := api.Action{When: []string{Install, Upgrade}, From: "<2"}
	equal(t, []bool{RunsOn(plain, Upgrade, old), RunsOn(early, Install, none), RunsOn(early, Upgrade, old)}, []bool{true, true, true})
	equal(t, []bool{RunsOn(plain, Install, none), RunsOn(early, Change, old), RunsOn(early, Upgrade, recent)}, []bool{false, false, false})
}

func FuzzProduct(f *testing.F) {
	f.Add("stops: [1.x]\nchannels: {a: latest}\ndefaults: {values: &v {a: 1}, actions: [{name: image, job: j}]}", everyField)
	for text := range releaseFaults {
		f.Add("defaults: {<<: [{rules: [{name: a}]}]}", text)
	}
	f.Fuzz(func(t *testing.T, product, release string) {
		p, err := repository(productFile, product, releaseFile, release).Product("shop")
		if err != nil {
			var faults Errors
			if !errors.As(err, &faults) {
				t.Fatalf("not a list of faults: %v", err)
			}
			for _, e := range faults {
				if e.Place.File != productFile && e.Place.File != releaseFile && e.Place.File != "releases/shop/1.0.0" {
					t.Errorf("a fault has no place: %v", e)
				}
			}
		} else if len(p.Releases[0].Spec.Components) == 0 {
			t.Error("a release has no component")
		}
	})
}
