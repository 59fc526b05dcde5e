package review_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnImageFromTheClustersVariablesIsNotMadeUp(t *testing.T) {
	const entry = "substitute: true, varsFrom: [{configMap: site}], version: "
	base := files{
		"1.0.0/a.yaml": deployment("web", "${registry}/web:${tag}"),
		"2.0.0/a.yaml": deployment("web", "${registry}/web:2"),
		cluster:        shop(entry + "1.0.0"),
	}
	for _, registry := range []string{"quay.io", "docker.io"} {
		r := compare(t, base, base.with(files{cluster: base[cluster] + "\nmirrors: {" + registry + ": m.example.test/q}"}))
		if outline(r) != "a: shop 1.0.0>1.0.0, ?unknown" || !strings.Contains(fmt.Sprint(r.Groups[0].Hazards), "${registry}/web:${tag}") {
			t.Errorf("%s: got %+v", registry, outline(r))
		}
	}
	upgrade := compare(t, base, base.with(files{cluster: shop(entry + "2.0.0")})).Groups[0]
	said := fmt.Sprint(upgrade.Hops[0].Images, upgrade.Hazards)
	if strings.Contains(said, "var-") || !strings.Contains(said, "${registry}/web:2") {
		t.Errorf("got %s", said)
	}
}
