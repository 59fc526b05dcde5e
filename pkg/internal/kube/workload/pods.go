// Package workload looks at what the watch cache lacks: pods, their Events and logs, and the workloads that custom
// resources control. It lists them when asked, and watches and keeps nothing.
package workload

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
)

// manyNamespaces is the number of namespaces above which one list of the whole cluster is cheaper than a list of each
// namespace.
const manyNamespaces = 16

// Everywhere is the scope of the whole cluster.
var Everywhere = []string{""}

// Scope returns the namespaces to list in order to find the pods of some objects.
func Scope(ids []object.ID) []string {
	var namespaces []string
	for _, id := range ids {
		if slices.Contains(namespaces, id.Namespace) {
			continue
		}
		if id.Namespace == "" || len(namespaces) == manyNamespaces {
			return Everywhere
		}
		namespaces = append(namespaces, id.Namespace)
	}
	slices.Sort(namespaces)
	return namespaces
}

// Pods has the pods that have not ended, by the workload that each belongs to.
type Pods map[object.ID][]podstate.Summary

// ListPods lists the pods of a scope.
func ListPods(ctx context.Context, client *cluster.Client, scope []string, now time.Time) (Pods, error) {
	pods := Pods{}
	err := eachRunningPod(ctx, client, scope, func(pod *corev1.Pod) { pods.add(pod, now) })
	return pods, err
}

func (p Pods) add(pod *corev1.Pod, now time.Time) {
	id := podstate.Workload(pod)
	p[id] = append(p[id], podstate.Summarize(pod, now))
}

// eachRunningPod calls visit for one pod at a time.
func eachRunningPod(ctx context.Context, client *cluster.Client, scope []string, visit func(*corev1.Pod)) error {
	var mu sync.Mutex
	return parallel.Each(ctx, client.Concurrency, scope, func(ctx context.Context, namespace string) error {
		return client.EachPod(ctx, namespace, "", func(pod *corev1.Pod) {
			mu.Lock()
			defer mu.Unlock()
			if !podstate.Ended(pod) {
				visit(pod)
			}
		})
	})
}

// Stopping returns the name of a workload's pod that is still stopping, or "". If changed is not zero, it skips the
// pods that were created after that time: an autoscaler may never stop adding and removing pods.
func (p Pods) Stopping(id object.ID, changed time.Time) string {
	for _, pod := range p[id] {
		if pod.Stopping && (changed.IsZero() || !pod.Created.After(changed)) {
			return pod.Name
		}
	}
	return ""
}
