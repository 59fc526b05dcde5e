package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/test/products"
)

// disagreements has the objects on which Hopwise differs from the Argo CD project, each with the reason.
var disagreements = map[string]string{
	"cluster.x-k8s.io/MachinePool/scaling_provisioned.yaml": "two of its three machines are ready, so a hop has not finished",
	"kafka.strimzi.io/KafkaBridge/healthy.yaml":             "it is being deleted, and its status is of generation 14 of 25",
	"kafka.strimzi.io/KafkaConnect/healthy.yaml":            "it is being deleted",
	"kafka.strimzi.io/KafkaConnector/healthy.yaml":          "it is being deleted, and its status is of generation 1 of 25",
	"rabbitmq.com/Exchange/healthy.yaml":                    "its status is of generation 1 of 3",
}

// sample is a real custom resource, with the Argo CD project's verdict.
type sample struct {
	file    string
	object  *unstructured.Unstructured
	healthy bool
}

func samples(t *testing.T) []sample {
	dir := products.Health(t)
	table, err := os.ReadFile(filepath.Join(dir, "verdicts.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		file, verdict, _ := strings.Cut(row, "\t")
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, sample{file, decode(t, string(text)), verdict == "healthy"})
	}
	return all
}

func decode(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
		t.Fatal(err)
	}
	return u
}

func TestRealResourcesGetTheirVerdicts(t *testing.T) {
	for _, s := range samples(t) {
		result, err := Policy{}.Health(t.Context(), s.object, time.Time{}, expr.Vars{})
		if err != nil {
			t.Fatalf("%s: %v", s.file, err)
		}
		agrees := (result.State == health.Healthy) == s.healthy
		if _, listed := disagreements[s.file]; agrees == listed {
			t.Errorf("%s: got %+v; Argo CD calls it healthy: %t; listed as a disagreement: %t", s.file, result, s.healthy, listed)
		}
	}
}

// The conventions are for kinds that have no rule, so here the built-in rules are off.
func TestConventionsAloneGetMostVerdicts(t *testing.T) {
	agreed := map[bool]float64{}
	total := map[bool]float64{}
	for _, s := range samples(t) {
		if disagreements[s.file] != "" {
			continue
		}
		total[s.healthy]++
		if result := health.Of(s.object, time.Time{}); (result.State == health.Healthy) == s.healthy {
			agreed[s.healthy]++
		} else {
			t.Logf("%s: %+v", s.file, result)
		}
	}
	t.Logf("agreed on %.0f of %.0f unhealthy, and %.0f of %.0f healthy", agreed[false], total[false], agreed[true], total[true])
	if agreed[false] < 0.75*total[false] || agreed[true] < 0.95*total[true] {
		t.Error("want at least 75% of the unhealthy, and 95% of the healthy")
	}
}
