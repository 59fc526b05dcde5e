package health

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const (
	controlPlaneDone = `{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, metadata: {generation: 2}, spec: {replicas: 3, version: v1.31.0},
  status: {observedGeneration: 2, version: v1.31.0, replicas: 3, readyReplicas: 3, upToDateReplicas: 3, conditions: [{type: Available, status: "True"}, {type: RollingOut, status: "False"}]}}`
	deadlineMissed = `{apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 1, progressDeadlineSeconds: 60},
  status: {observedGeneration: 2, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded, lastUpdateTime: "2027-01-02T00:00:00Z"}]}}`
	onDeleteReady = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {generation: 1}, spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {observedGeneration: 1, readyReplicas: 2}}`
)

func TestOf(t *testing.T) {
	applied := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		manifest, old, changed string
		want                   State
	}{
		{controlPlaneDone, "", "", Healthy},
		{controlPlaneDone, "observedGeneration: 2", "observedGeneration: 1", Progressing},
		{controlPlaneDone, "upToDateReplicas: 3", "upToDateReplicas: 2", Progressing},
		{controlPlaneDone, "version: v1.31.0, replicas: 3", "version: v1.31.0, replicas: 4", Progressing},
		{controlPlaneDone, "2, version: v1.31.0", "2, version: v1.30.0", Progressing},
		{controlPlaneDone, `RollingOut, status: "False"`, `RollingOut, status: "True"`, Progressing},
		{controlPlaneDone, `Available, status: "True"`, `Available, status: "False"`, Progressing},
		{deadlineMissed, "", "", Failed},
		{deadlineMissed, "2027-01-02", "2026-12-31", Progressing},
		{onDeleteReady, "", "", Healthy},
		{onDeleteReady, "readyReplicas: 2", "readyReplicas: 1", Progressing},
		{"{apiVersion: v1, kind: Pod, status: {phase: Failed}}", "", "", Failed},
		{`{apiVersion: v1, kind: Pod, status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}`, "", "", Progressing},
		{"{apiVersion: a.example/v1, kind: Thing}", "", "", Unknown},
	} {
		u := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(strings.Replace(c.manifest, c.old, c.changed, 1)), u); err != nil {
			t.Fatal(err)
		}
		if got := Of(u, applied); got.State != c.want {
			t.Errorf("%s with %q: got %+v, want %v", u.GetKind(), c.changed, got, c.want)
		}
	}
}
