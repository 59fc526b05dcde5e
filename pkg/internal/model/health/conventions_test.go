package health

import (
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func TestConventions(t *testing.T) {
	for want, statuses := range map[State][]string{
		Healthy: {
			`{observedGeneration: 2}`,
			`{observedGeneration: "2", phase: Running}`,
			`{state: ACTIVE}`,
			`{phase: Cluster in healthy state}`,
			`{health: {status: Healthy}, sync: {status: Synced}}`,
			`{phase: Ready, lastBackupStatus: Failed}`,
			`{phase: Ready, errors: []}`,
			`{replicas: 3, readyReplicas: 3, updatedReplicas: 3}`,
			`{ready: 3/3}`,
			`{phase: Ready, version: v1.2.7}`,
			`{conditions: [{type: Ready, status: true}]}`,
			`{conditions: [{type: Degraded, status: "False"}]}`,
			`{conditions: [{type: Ready, status: "True", reason: NoErrors}, {type: TLS, status: "False"}, {type: Paused, status: "False"}]}`,
			`{conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}`,
			`{conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False"}, {type: UpgradeAvailable, status: "True"}]}`,
			`{conditions: [{type: Created, status: "True"}, {type: Running, status: "False"}, {type: Succeeded, status: "True"}]}`,
			`{conditions: [{type: ready, status: "True"}, {type: error, status: "True"}, {type: ready, status: "True"}]}`,
			`{conditions: [{type: Ready, status: "True", observedGeneration: 2}, {type: Released, status: "True", observedGeneration: 1}]}`,
			`{conditions: [{type: NoErrors, status: "True"}, {type: MonitoringReady, status: "True"}]}`,
		},
		Progressing: {
			`{observedGeneration: "1", phase: Running}`,
			`{observedGeneration: -1}`,
			`{observedGeneration: 0}`,
			`{phase: Rebalancing}`,
			`{phase: InProgress}`,
			`{phase: Setting up primary}`,
			`{state: NOT_READY}`,
			`{clusterStatus: CreateFailed}`,
			`{applicationState: {state: SUBMISSION_FAILED}}`,
			`{phase: Ready, health: yellow}`,
			`{ready: false}`,
			`{phase: Running, failureMessage: no quota}`,
			`{replicas: 3, readyReplicas: 2}`,
			`{replicas: 4, readyReplicas: 4, updatedReplicas: 3}`,
			`{ready: 2/3}`,
			`{phase: Ready, version: 1.1.20}`,
			`{conditions: [{type: Available, status: "False"}]}`,
			`{conditions: [{type: Ready, status: "Unknown"}]}`,
			`{conditions: [{type: NotReady, status: "True"}]}`,
			`{conditions: [{type: Deployed, status: "False"}]}`,
			`{conditions: [{type: Ready, status: "True"}, {type: Degraded, status: "True"}]}`,
			`{conditions: [{type: Ready, status: "True"}, {type: Synced, status: "False"}]}`,
			`{conditions: [{type: Ready, status: "True"}, {type: UpgradeInProgress, status: "True"}]}`,
			`{conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewVersion}]}`,
			`{conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`,
			`{conditions: [{type: Deployed, status: "True", observedGeneration: "1"}]}`,
			`{conditions: [{type: ready, status: "True"}, {type: initializing, status: "True"}, {type: initializing, status: "True"}]}`,
			`{parents: [{conditions: [{type: Accepted, status: "False"}]}]}`,
			`{parents: [{conditions: [{type: Accepted, status: "True", observedGeneration: 1}]}]}`,
		},
		Failed:  {`{conditions: [{type: Stalled, status: "True"}]}`},
		Unknown: {`null`, `{}`, `{revision: 0}`, `{phase: Purple}`, `{conditions: []}`, `{conditions: 7}`},
	} {
		for _, status := range statuses {
			manifest := "{apiVersion: a.example/v1, kind: Thing, metadata: {generation: 2}, spec: {replicas: 3, version: '1.2'}, status: " + status + "}"
			u := &unstructured.Unstructured{}
			if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
				t.Fatal(err)
			}
			if got := Of(u, time.Time{}); got.State != want {
				t.Errorf("%s: got %+v, want %s", status, got, want)
			}
		}
	}
}
