package metrics

import (
	"regexp"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"hopwise.dev/hopwise/test/frozen"
)

// A Desc shows its name and labels only as text.
var description = regexp.MustCompile(`fqName: "(hopwise_\w+)".*constLabels: \{(\w*).*variableLabels: \{(.*)\}\}`)

func TestPromisedMetrics(t *testing.T) {
	descriptions := make(chan *prometheus.Desc)
	go func() {
		New("1.0.0", time.Now, func() Git { return Git{} }).registry.Describe(descriptions)
		close(descriptions)
	}()
	var names []string
	for desc := range descriptions {
		if m := description.FindStringSubmatch(desc.String()); m != nil {
			names = append(names, m[1]+"{"+m[2]+m[3]+"}")
		}
	}
	frozen.Hold(t, "metrics.txt", names)
}
