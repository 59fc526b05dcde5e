package bench

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

// resting is how long an agent is left alone before it counts as at rest.
const resting = 5 * time.Second

func BenchmarkScale(b *testing.B) {
	each(b, func(b *testing.B) {
		b.Run(Small, func(b *testing.B) { scale(b, Small, 1000) })
		b.Run(Large, func(b *testing.B) { scale(b, Large, 10000) })
	})
}

// BenchmarkLargest is apart from BenchmarkScale, as it takes much longer. It has the agent's default limit of memory.
func BenchmarkLargest(b *testing.B) {
	b.Setenv("GOMEMLIMIT", "1GiB")
	each(b, func(b *testing.B) { scale(b, Largest, 50000) })
}

func scale(b *testing.B, size string, objects int) {
	r := rig.New(h.Alone(b))
	a := &arena{World: r.World, tool: tools[0], product: apps(objects, 4), kubeconfig: r.Kubeconfig}
	a.product.write(r.World)
	keep := func(job string, s Sample) {
		s.Job = job
		s.Setting = size
		s.Tool = Hopwise
		record(b, s)
	}
	a.lifecycle(keep)
	rest, peak := agentMemory(r, appsVersion(2))
	keep(Rest, rest)
	keep(Peak, peak)
	if size == Small {
		crowd(r.World, 20000)
		rest, _ = agentMemory(r, appsVersion(3))
		keep(Crowded, rest)
	}
}

// agentMemory starts an agent, and lets it take a hop. It returns what the agent holds afterwards, and the most that it held.
func agentMemory(r *rig.Rig, version string) (rest, peak Sample) {
	r.Want("apps: {version: " + version + "}")
	r.Push()
	agent := r.Launch("--interval=15s")
	r.AwaitStatus("apps", api.PhaseReady, version)
	time.Sleep(resting)
	defer agent.Signal(syscall.SIGTERM)
	return Sample{Bytes: agent.Metric("process_resident_memory_bytes")}, Sample{Bytes: agent.PeakMemory()}
}

// crowd creates objects that are not Hopwise's, of a kind that it watches, in the product's own namespace.
func crowd(w *h.World, count int) {
	var group errgroup.Group
	group.SetLimit(16)
	for i := range count {
		group.Go(func() error {
			u := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"key": "value"}}}
			u.SetName(fmt.Sprint("other-", i))
			_, err := w.Resource(h.ConfigMaps, "default").Create(w.T.Context(), u, metav1.CreateOptions{})
			return err
		})
	}
	w.Must(group.Wait())
}
