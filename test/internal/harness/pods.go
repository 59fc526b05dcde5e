package harness

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// RunningPod waits for a pod with some labels to run, and returns its name.
func (w *World) RunningPod(labels string) string {
	w.T.Helper()
	var name string
	w.Eventually(func() error {
		options := metav1.ListOptions{LabelSelector: labels, FieldSelector: "status.phase=Running"}
		pods, err := w.Resource(Pods, w.NS).List(context.Background(), options)
		w.Must(err)
		for _, pod := range pods.Items {
			if pod.GetDeletionTimestamp() == nil {
				name = pod.GetName()
				return nil
			}
		}
		return fmt.Errorf("no pod with %s runs", labels)
	})
	return name
}

// SlowToStop makes a pod go on running after its deletion, until the returned function is called.
func (w *World) SlowToStop(pod string) (stop func()) {
	w.T.Helper()
	w.Kubectl("patch", "pod", pod, "-p", `{"metadata": {"finalizers": ["example.com/slow"]}}`)
	return func() {
		w.T.Helper()
		w.Kubectl("patch", "pod", pod, "-p", `{"metadata": {"$deleteFromPrimitiveList/finalizers": ["example.com/slow"]}}`)
	}
}

// Crash gives a pod the status that the kubelet would after its nth crash: running again, or still down.
func (w *World) Crash(pod string, n int, up bool) {
	w.T.Helper()
	now := time.Now().UTC().Format(time.RFC3339)
	state := "{running: {startedAt: '" + now + "'}}"
	ready := "True"
	if !up {
		state = "{waiting: {reason: CrashLoopBackOff}}"
		ready = "False"
	}
	w.Patch(Pods, pod, fmt.Sprintf(`status:
  conditions: [{type: Ready, status: '%s', lastTransitionTime: '%s'}]
  containerStatuses:
    - {name: main, image: another-tag, imageID: x, ready: %t, restartCount: %d, state: %s,
       lastState: {terminated: {exitCode: 7, reason: Error, startedAt: '%[2]s', finishedAt: '%[2]s'}}}`, ready, now, up, n, state), "status")
}
