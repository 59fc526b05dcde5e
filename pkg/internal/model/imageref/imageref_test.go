package imageref

import (
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

var mirrors = Mirrors{"quay.io": "m.test/quay", "quay.io/team": "m.test/team", "docker.io": "m.test:5000/hub", "ghcr.io": "ghcr.io/ours"}

func TestWhereAnImageIsMirrored(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for image, want := range map[string]string{
		"quay.io/a/b:1":           "m.test/quay/a/b:1",
		"quay.io/a/b:1" + digest:  "m.test/quay/a/b:1" + digest,
		"quay.io/a" + digest:      "m.test/quay/a" + digest,
		"quay.io/team/b:1":        "m.test/team/b:1",
		"quay.io/teams/b:1":       "m.test/quay/teams/b:1",
		"nginx":                   "m.test:5000/hub/library/nginx",
		"redis:7":                 "m.test:5000/hub/library/redis:7",
		"grafana/grafana:11":      "m.test:5000/hub/grafana/grafana:11",
		"index.docker.io/nginx:1": "m.test:5000/hub/library/nginx:1",
		"ghcr.io/a/b:1":           "ghcr.io/ours/a/b:1",
		"ghcr.io/ours/a/b:1":      "",
		"quay.io.example.com/a:1": "",
		"quay.io:8443/a:1":        "",
		"localhost/a:1":           "",
		"registry:5000/a:1":       "",
		"https://quay.io/a/b:1":   "",
	} {
		if want == "" {
			want = image
		}
		if got := mirrors.Of(image); got != want || mirrors.Of(got) != got {
			t.Errorf("%s goes to %s, and then to %s", image, got, mirrors.Of(got))
		}
	}
}

func TestWhatCountsAsAnImage(t *testing.T) {
	for content, want := range map[string]string{
		"{containers: [{image: nginx}, {image: 'quay.io/a'}, {image: auto}]}":                 "nginx quay.io/a",
		"{spec: {imageName: 'quay.io/pg:16', sidecar: 'quay.io/a:v1'}}":                       "quay.io/a:v1 quay.io/pg:16",
		"{args: ['--solver=quay.io/a:v1', --engine-image, 'team/engine:v1']}":                 "quay.io/a:v1 team/engine:v1",
		"{args: ['--helper-image=busybox:1', --server, 'redis:6379']}":                        "busybox:1",
		"{env: [{name: CSI_IMAGE, value: 'team/csi:v1'}]}":                                    "team/csi:v1",
		"{env: [{name: RELATED_IMAGE_X, value: 'quay.io/x'}]}":                                "quay.io/x",
		`{data: {all: "1.0=quay.io/k:1\n2.0=quay.io/k:2\n"}}`:                                 "quay.io/k:1 quay.io/k:2",
		"{op: replace, path: /spec/image, value: 'web:2'}":                                    "web:2",
		"{env: [{name: DB, value: 'postgres:5432'}, {name: A, value: 'a/b:1'}]}":              "",
		"{imagePullPolicy: Always, apiVersion: quay.io/v1, key: 'quay.io/role:web'}":          "",
		"{note: 'see quay.io/a:1 for more', url: 'https://quay.io/a:1'}":                      "",
		"{url: 'x?a=quay.io/a:1', listen: '0.0.0.0:80', image: ''}":                           "",
		"{labels: {image: nginx}, data: {image: 'company logo.png'}, selector: {image: web}}": "",
		"{repository: nvcr.io/nvidia, image: 'driver:1', version: '1'}":                       "",
		"{kind: Secret, stringData: {image: 'quay.io/a:1'}}":                                  "",
	} {
		var fields, untouched map[string]any
		if yaml.Unmarshal([]byte(content), &fields) != nil || yaml.Unmarshal([]byte(content), &untouched) != nil {
			t.Fatal(content)
		}
		if got := strings.Join(Find(fields), " "); got != want || !reflect.DeepEqual(fields, untouched) {
			t.Errorf("%s has %q", content, got)
		}
		mirrors.Rewrite(fields)
		after := Find(fields)
		for _, image := range after {
			if !strings.HasPrefix(image, "m.test") {
				t.Errorf("%s still has %s", content, image)
			}
		}
		if len(after) != len(strings.Fields(want)) || (want == "") != reflect.DeepEqual(fields, untouched) {
			t.Errorf("%s became %v", content, fields)
		}
	}
}
