//go:build real

package real

import (
	"encoding/json"
	"slices"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
)

// crashAsLeader runs the agent, and kills it as soon as it leads.
const crashAsLeader = `"$0" "$@" >/tmp/log 2>&1 &
until grep -q 'holding the lease' /tmp/log; do sleep 0.1; done
kill -9 $!; rm /tmp/log; echo 'crashed as the leader'; exit 2`

func (c *cluster) testSelf(t *testing.T) {
	w := c.world(t, "hopwise-system")
	push(w, agentImage(w), func(config *v1.Config) {
		config.Env = append(config.Env, "PATH=/bin")
		config.Entrypoint = append([]string{"/bin/sh", "-c", crashAsLeader}, config.Entrypoint...)
	}, []files{busybox(w)}, "hopwise:98.0.0")
	pushAs(w, agentImage(w), "hopwise:99.0.0")
	w.Copy(top+"/releases/hopwise", "releases/hopwise")
	w.Copy(top+"/releases/hopwise/"+c.version, "releases/hopwise/98.0.0")
	w.Copy(top+"/releases/hopwise/"+c.version, "releases/hopwise/99.0.0")
	var printed struct{ Products map[string]map[string]any }
	w.Must(yaml.Unmarshal([]byte(c.ownEntry), &printed))
	want := func(version string) {
		printed.Products["hopwise"]["version"] = version
		entry, err := json.Marshal(printed.Products["hopwise"])
		w.Must(err)
		c.commit(w, "hopwise", string(entry))
	}
	want(c.version)
	w.AwaitStatus("hopwise", api.PhaseReady, c.version)
	before := agentPods(w)

	want("98.0.0")
	w.AwaitStatus("hopwise", api.PhaseUpgrading, c.version, "crashed as the leader")
	if now := agentPods(w); !slices.Contains(before, leader(w)) || !slices.Contains(now, before[0]) || !slices.Contains(now, before[1]) {
		t.Fatalf("the pods were %q, and are %q, of which %s leads", before, now, leader(w))
	}

	want("99.0.0")
	w.AwaitStatus("hopwise", api.PhaseReady, "99.0.0")
	w.Took("hopwise", "adopt "+c.version, "upgrade 99.0.0")
	images := w.Kubectl("get", "pods", "--field-selector=status.phase=Running", "-o", "jsonpath={.items[*].spec.containers[0].image}")
	if image := registryHost + "/hopwise:99.0.0"; images != image+" "+image {
		t.Errorf("the agent's pods have %s", images)
	}
}
