package review_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestANewKubernetesIsNeverSilentlySupported(t *testing.T) {
	for supports, want := range map[string]string{
		"1.31 - 1.34": "1.0.0 supports Kubernetes 1.31 - 1.34, and the cluster has 1.35.2",
		"":            "It is not known to work on Kubernetes 1.35.2",
		"1.31 - 1.35": "",
	} {
		base := files{
			"releases/shop/1.0.0/a.yaml": configMap("a", "a"), "clusters/prod.yaml": shop("version: 1.0.0"),
			"releases/shop/1.0.0/release.yaml": fmt.Sprintf("supports: {kubernetes: %q}", supports),
		}
		head := base.with(files{"clusters/prod.yaml": strings.Replace(shop("version: 1.0.0"), "1.34.3", "1.35.2", 1)})
		got := ""
		for _, group := range compare(t, base, head).Groups {
			got += fmt.Sprint(group.Hazards, group.Remarks)
		}
		if !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("%q: got %s", supports, got)
		}
	}
}
