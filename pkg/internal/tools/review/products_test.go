package review_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

// bumped has three clusters that run products by their recipes. Each bump reads "PRODUCT FROM TO".
func bumped(t *testing.T, bumps ...string) (base, head files) {
	base = files{}
	streams := [2]string{"products:\n", "products:\n"}
	for _, bump := range bumps {
		words := strings.Fields(bump)
		recipe, err := os.ReadFile("../../../../releases/" + words[0] + "/product.yaml")
		if err != nil {
			t.Fatal(err)
		}
		releases, _ := fleet(t, words[0], words[1], words[2], 0)
		base = base.with(releases).with(files{"releases/" + words[0] + "/product.yaml": string(recipe)})
		for side := range streams {
			streams[side] += fmt.Sprintf("  %s: {version: %s}\n", words[0], words[1+side])
		}
	}
	for i := range 3 {
		base[fmt.Sprintf("clusters/%d.yaml", i)] = fmt.Sprintf("{extends: ../stable.yaml, products: {istio: {values: {global: {multiCluster: {clusterName: edge-%d}}}}}}", i)
	}
	return base.with(files{"stable.yaml": streams[0]}), base.with(files{"stable.yaml": streams[1]})
}

func TestIstioFitsOnAScreen(t *testing.T) {
	base, head := bumped(t, "istio 1.27.9 1.28.10")
	r := compare(t, base, head)
	comment := output.Markdown(r)
	screen := strings.Join(strings.SplitN(comment, "\n", 41)[:40], "\n")
	want := []string{"istio 1.27.9 → 1.28.10", output.Prose("docker.io/istio/pilot:1.27.9 → docker.io/istio/pilot:1.28.10")}
	for _, h := range r.Groups[0].Hazards {
		want = append(want, output.Prose(h.Message))
	}
	for _, text := range want {
		if len(r.Groups) != 1 || !strings.Contains(screen, text) {
			t.Fatalf("want one group, and %q in:\n%s", text, screen)
		}
	}
	for _, o := range r.Groups[0].Hops[0].Changed {
		if o.Kind == "Deployment" && !strings.Contains(comment, o.Diff) {
			t.Errorf("the diff of %s is cut", o.ID)
		}
	}
}

func TestThreeProductsHaveFewHazardsAndLoseNone(t *testing.T) {
	base, head := bumped(t, "istio 1.27.9 1.28.10", "rook 1.18.11 1.20.6", "strimzi 0.48.0 1.0.1")
	r := compare(t, base, head)
	count := 0
	comment := output.Markdown(r)
	hazards, _, _ := strings.Cut(comment, "```mermaid")
	want := []string{"it runs store-v1", "kafkatopics.kafka.strimzi.io (v1beta2, v1beta1, v1alpha1)", "drivers.csi.ceph.io tightens", "kafkas.kafka.strimzi.io drops fields"}
	for _, g := range r.Groups {
		count += len(g.Hazards)
		for _, hop := range g.Hops {
			for _, o := range hop.Removed {
				want = append(want, o.Name)
			}
		}
	}
	for _, text := range want {
		if count >= 30 || !strings.Contains(hazards, text) {
			t.Fatalf("want under 30 hazards, and %q in:\n%s", text, hazards)
		}
	}
}
