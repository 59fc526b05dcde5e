package bootstrap

import (
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

func example(t *testing.T, image string) Agent {
	product, err := catalog.Open(files).Product(ownProduct)
	must(t, err)
	a := Agent{Version: product.Releases[0].Version.String(), Namespace: "ops", Cluster: "prod", Source: source.Options{Repo: "git@example.com:fleet"}}
	a.Image, err = ParseImage(strings.ReplaceAll(image, "VERSION", a.Version))
	must(t, err)
	return a
}

func podSpec(t *testing.T, a Agent) map[string]any {
	objects, err := a.Objects(t.Context())
	must(t, err)
	for _, o := range objects {
		if o.ID == a.deployment() {
			return o.Content().Object["spec"].(map[string]any)["template"].(map[string]any)["spec"].(map[string]any)
		}
	}
	t.Fatal("there is no Deployment")
	return nil
}

func TestImageFollowsTheVersionUnlessPinned(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0", 64)
	for _, c := range []struct {
		given, runs string
		pinned      bool
	}{
		{"localhost:5000/a/hopwise", "localhost:5000/a/hopwise:VERSION", false},
		{"[::1]:5000/hopwise:VERSION", "[::1]:5000/hopwise:VERSION", false},
		{"hopwise:1.10", "hopwise:1.10", true},
		{"example.com/hopwise" + digest, "example.com/hopwise:VERSION" + digest, true},
	} {
		a := example(t, c.given)
		if got := object.Maps(podSpec(t, a), "containers")[0]["image"]; got != strings.ReplaceAll(c.runs, "VERSION", a.Version) {
			t.Errorf("%s runs %s", c.given, got)
		}
		if pins := a.entry().ValuesFor; (len(pins) > 0) != c.pinned {
			t.Errorf("%s has the pins %v", c.given, pins)
		}
	}
	for _, text := range []string{"", "example.com/Hopwise", "hopwise:", "hopwise@sha256:0", "a b"} {
		if _, err := ParseImage(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}

func TestSettingsStayText(t *testing.T) {
	a := example(t, "hopwise")
	a.Source.Ref = "1.10"
	a.Source.Path = `a: "b", {{ c }} $(REPO) é&`
	a.ImagePullSecret = "true"
	spec := podSpec(t, a)
	got := map[any]any{}
	for _, variable := range object.Maps(object.Maps(spec, "containers")[0], "env") {
		got[variable["name"]] = variable["value"]
	}
	if got["REF"] != "1.10" || got["REPO_PATH"] != `a: "b", {{ c }} $$(REPO) é&` || object.Maps(spec, "imagePullSecrets")[0]["name"] != "true" {
		t.Errorf("the pod is %v", spec)
	}
}
