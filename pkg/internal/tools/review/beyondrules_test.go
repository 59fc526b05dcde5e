package review_test

import (
	"slices"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func TestAMinorVersionBeyondTheRulesIsAHazard(t *testing.T) {
	releases := files{"releases/shop/product.yaml": "upstream: {knownUpTo: '1.1', sources: [{url: ../shop.git}]}"}
	for _, v := range []string{"1.0.0", "1.1.9", "1.2.0", "1.2.1"} {
		releases["releases/shop/"+v+"/a.yaml"] = configMap("a", v)
	}
	at := func(v string) files { return releases.with(files{"clusters/prod.yaml": shop("version: " + v)}) }
	for hop, want := range map[[2]string]bool{{"1.0.0", "1.1.9"}: false, {"1.1.9", "1.2.0"}: true, {"1.2.0", "1.2.1"}: false} {
		hazards := compare(t, at(hop[0]), at(hop[1])).Groups[0].Hazards
		if slices.ContainsFunc(hazards, func(h hazard.Hazard) bool { return h.Kind == hazard.BeyondRules }) != want {
			t.Errorf("%s: got %v", hop, hazards)
		}
	}
}
