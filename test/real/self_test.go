//go:build real

package real

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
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
	c.wantAgent(w, c.version)
	w.AwaitStatus("hopwise", api.PhaseReady, c.version)
	before := agentPods(w)

	c.wantAgent(w, "98.0.0")
	w.AwaitStatus("hopwise", api.PhaseUpgrading, c.version, "crashed as the leader")
	if now := agentPods(w); !slices.Contains(before, leader(w)) || !slices.Contains(now, before[0]) || !slices.Contains(now, before[1]) {
		t.Fatalf("the pods were %q, and are %q, of which %s leads", before, now, leader(w))
	}

	c.wantAgent(w, "99.0.0")
	w.AwaitStatus("hopwise", api.PhaseReady, "99.0.0")
	w.Took("hopwise", "adopt "+c.version, "upgrade 99.0.0")
	w.Must(checkAgentPods(w, "99.0.0"))
}

var released = flag.String("released", "", "the program of the last release")

func TestTheLastReleaseUpgradesItself(t *testing.T) {
	c := newCluster(t)
	w := c.world(t, "hopwise-system")
	last := versionOf(w, *released)
	program := files{}
	program.copy(w, *released, "usr/bin/hopwise")
	push(w, agentImage(w), func(*v1.Config) {}, []files{program}, "hopwise:"+last)
	c.bootstrap(t, *released)

	shop := c.world(t, "shop")
	shop.Copy("testdata/shop", ".")
	addVolume(shop, "shop-1")
	addVolume(shop, "shop-2")
	c.want(shop, "shop", "{version: 1.0.0}")
	w.Copy(top+"/releases/hopwise", "releases/hopwise")
	c.wantAgent(w, last)
	w.AwaitStatus("hopwise", api.PhaseReady, last)
	shop.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	before := writesTo(shop)

	c.wantAgent(w, c.version)
	w.AwaitStatus("hopwise", api.PhaseReady, c.version)
	w.Took("hopwise", "adopt "+last, "upgrade "+c.version)
	w.Must(checkAgentPods(w, c.version))
	shop.AwaitField(h.Installations, w.State+"/shop", "status.commit", shop.Commit())
	shop.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	shop.Took("shop", "install 1.0.0")
	if after := writesTo(shop); after != before || !strings.Contains(before, "StatefulSet/db") {
		t.Errorf("the shop's objects were\n%s\nand are\n%s", before, after)
	}
}

// writesTo has a line for each of a product's objects and pods, which changes when Hopwise changes or replaces that object.
func writesTo(w *h.World) string {
	const line = `{.kind}/{.metadata.name} {.metadata.uid} {.metadata.generation} {.metadata.managedFields[?(@.manager=="hopwise")]}`
	return w.Kubectl("get", "all,configmaps,secrets,persistentvolumeclaims", "--show-managed-fields",
		"-o", `jsonpath={range .items[*]}`+line+`{"\n"}{end}`)
}

// wantAgent commits the entry that bootstrap has printed, with a version.
func (c *cluster) wantAgent(w *h.World, version string) {
	var printed struct{ Products map[string]map[string]any }
	w.Must(yaml.Unmarshal([]byte(c.ownEntry), &printed))
	printed.Products["hopwise"]["version"] = version
	entry, err := json.Marshal(printed.Products["hopwise"])
	w.Must(err)
	c.commit(w, "hopwise", string(entry))
}

// checkAgentPods wants two pods to run, both of a version.
func checkAgentPods(w *h.World, version string) error {
	images := w.Kubectl("get", "pods", "--field-selector=status.phase=Running", "-o", "jsonpath={.items[*].spec.containers[0].image}")
	if image := registryHost + "/hopwise:" + version; images != image+" "+image {
		return fmt.Errorf("the agent's pods have %s", images)
	}
	return nil
}
