package agent

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/test/programs"
)

const alerts = "../../manifests/monitoring/alerts.yaml"

func TestAlertRules(t *testing.T) {
	programs.Need(t, "promtool")
	for _, args := range [][]string{{"check", "rules", alerts}, {"test", "rules", "testdata/alerts.yaml"}} {
		if out, err := exec.Command("promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, out)
		}
	}
}

func TestAlertsUseOnlyMetricsThatAreServed(t *testing.T) {
	r := shop(t)
	r.Push()
	agent := r.Launch()
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	rules, err := os.ReadFile(alerts)
	r.Must(err)
	_, served := agent.Call("GET", "/metrics")
	for _, name := range regexp.MustCompile(`hopwise_\w+`).FindAllString(string(rules), -1) {
		if !strings.Contains(served, "# TYPE "+name+" ") {
			t.Errorf("%s is not served", name)
		}
	}
}
