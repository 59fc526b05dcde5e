package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const (
	podOf     = "template: {metadata: {labels: {a: x, b: x}}, spec: {containers: [{name: c, image: c}]}}"
	selecting = "selector: {matchLabels: {a: x}}, " + podOf
	jobOf     = "suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: c, image: c}]}}"
	claimOf   = "accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}"
	volumeOf  = "accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}"
)

// edits are objects in which <BEFORE|AFTER> marks one change. The server allows some of them.
var edits = []struct{ kind, fields string }{
	{"apps/v1 Deployment", "spec: {replicas: 0, selector: {matchLabels: {<a|b>: x}}, " + podOf + "}"},
	{"apps/v1 Deployment", "spec: {replicas: 0, minReadySeconds: <1|2>, " + selecting + "}"},
	{"apps/v1 ReplicaSet", "spec: {replicas: 0, selector: {matchLabels: {<a|b>: x}}, " + podOf + "}"},
	{"apps/v1 DaemonSet", "spec: {selector: {matchLabels: {<a|b>: x}}, " + podOf + "}"},
	{"apps/v1 StatefulSet", "spec: {replicas: 0, serviceName: <a|b>, " + selecting + "}"},
	{"apps/v1 StatefulSet", "spec: {replicas: 0, <|podManagementPolicy: Parallel, >" + selecting + "}"},
	{"apps/v1 StatefulSet", "spec: {replicas: 0, <|podManagementPolicy: OrderedReady, >" + selecting + "}"},
	{"apps/v1 StatefulSet", "spec: {replicas: 0, volumeClaimTemplates: [{metadata: {name: <a|b>}, spec: {" + claimOf + "}}], " + selecting + "}"},
	{"batch/v1 Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: <a|b>}]}}}"},
	{"batch/v1 Job", "spec: {completions: <1|2>, " + jobOf + "}"},
	{"batch/v1 Job", "spec: {completionMode: Indexed, <completions: 1, parallelism: 1|completions: 2, parallelism: 2>, " + jobOf + "}"},
	{"batch/v1 Job", "spec: {completions: 1, <|completionMode: Indexed, >" + jobOf + "}"},
	{"batch/v1 Job", "spec: {completionMode: Indexed, completions: 2, backoffLimitPerIndex: <1|2>, " + jobOf + "}"},
	{"batch/v1 Job", "spec: {completionMode: Indexed, completions: 2, successPolicy: {rules: [{succeededCount: <1|2>}]}, " + jobOf + "}"},
	{"batch/v1 Job", "spec: {managedBy: example.com/<a|b>, " + jobOf + "}"},
	{"batch/v1 Job", "spec: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [<1|2>]}}]}, " + jobOf + "}"},
	{"v1 Service", "spec: {<|clusterIP: None, >ports: [{port: 80}]}"},
	{"v1 Service", "spec: {type: LoadBalancer, loadBalancerClass: example.com/<a|b>, ports: [{port: 80}]}"},
	{"v1 Secret", "type: example.com/<a|b>"},
	{"v1 Secret", "<|type: Opaque>"},
	{"v1 Secret", "immutable: true, stringData: {k: <a|b>}"},
	{"v1 ConfigMap", "immutable: <true|false>"},
	{"v1 ConfigMap", "<data: {k: a}|data: {k: b}, immutable: true>"},
	{"v1 ResourceQuota", "spec: {scopes: [<Terminating|NotTerminating>], hard: {pods: 99}}"},
	{"v1 ResourceQuota", "spec: {scopes: [<Terminating, BestEffort|BestEffort, Terminating>], hard: {pods: 99}}"},
	{"v1 PersistentVolumeClaim", "spec: {storageClassName: <a|b>, " + claimOf + "}"},
	{"v1 PersistentVolumeClaim", "spec: {storageClassName: a, <|volumeMode: Block, >" + claimOf + "}"},
	{"v1 PersistentVolumeClaim", "spec: {storageClassName: a, dataSource: {kind: PersistentVolumeClaim, name: <a|b>}, " + claimOf + "}"},
	{"v1 PersistentVolume", "spec: {storageClassName: $NS, csi: {driver: a.example, volumeHandle: <a|b>}, " + volumeOf + "}"},
	{"v1 PersistentVolume", "spec: {storageClassName: $NS, nfs: {server: localhost, path: /<a|b>}, " + volumeOf + "}"},
	{"v1 PersistentVolume", "spec: {storageClassName: $NS, hostPath: {path: /<a|b>}, " + volumeOf + "}"},
	{"rbac.authorization.k8s.io/v1 RoleBinding", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: <a|b>}"},
	{"storage.k8s.io/v1 StorageClass", "provisioner: <a|b>"},
	{"storage.k8s.io/v1 StorageClass", "provisioner: a, parameters: {k: <a|b>}"},
	{"storage.k8s.io/v1 StorageClass", "provisioner: a<|, reclaimPolicy: Retain>"},
	{"storage.k8s.io/v1 StorageClass", "provisioner: a<|, volumeBindingMode: Immediate>"},
	{"storage.k8s.io/v1 CSIDriver", "spec: {<|attachRequired: false>}"},
	{"storage.k8s.io/v1 CSIDriver", "spec: {<|volumeLifecycleModes: [Ephemeral]>}"},
	{"storage.k8s.io/v1 CSIDriver", "spec: {podInfoOnMount: <false|true>}"},
	{"scheduling.k8s.io/v1 PriorityClass", "value: <1|2>"},
	{"scheduling.k8s.io/v1 PriorityClass", "value: 1<|, preemptionPolicy: Never>"},
	{"networking.k8s.io/v1 IngressClass", "spec: {controller: example.com/<a|b>}"},
	{"node.k8s.io/v1 RuntimeClass", "handler: <a|b>"},
	{"discovery.k8s.io/v1 EndpointSlice", "addressType: <IPv4|IPv6>, endpoints: []"},
}

func TestReviewAndServerAgreeOnWhatIsImmutable(t *testing.T) {
	w := world(t)
	choice := regexp.MustCompile(`<([^|]*)\|([^>]*)>`)
	name := func(i int) string { return fmt.Sprintf("%s-%02d", w.NS, i) }
	for version, side := range map[string]string{"1.0.0": "$1", "2.0.0": "$2"} {
		var objects []string
		for i, e := range edits {
			apiVersion, kind, _ := strings.Cut(e.kind, " ")
			objects = append(objects, fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}", apiVersion, kind, name(i), choice.ReplaceAllString(e.fields, side)))
		}
		w.Release("shop/"+version, "", strings.Join(objects, "\n"))
	}
	w.Kubectl("create", "namespace", "$NS")
	w.Kubectl("apply", "--server-side", "-f", "releases/shop/1.0.0/objects.yaml")
	refusals := w.Exec(w.Sandbox.Bin("kubectl"), "apply", "-n", "$NS", "--cache-dir", t.TempDir(), "--server-side", "--dry-run=server", "-f", "releases/shop/2.0.0/objects.yaml").Want(1).Err

	w.Want("shop: {version: 1.0.0}")
	w.Commit()
	w.Want("shop: {version: 2.0.0}")
	var review struct {
		Groups []struct {
			Hazards []struct{ Kind, Message string }
		}
	}
	w.Must(json.Unmarshal([]byte(w.Run("render", "--base", "HEAD", "-o", "json").Want(1).Out), &review))
	var flags string
	for _, hazard := range review.Groups[0].Hazards {
		if hazard.Kind == "immutable" {
			flags += hazard.Message + "\n"
		}
	}
	for i, e := range edits {
		refused := strings.Contains(refusals, name(i)+`" is invalid`)
		flagged := strings.Contains(flags, name(i))
		if refused != flagged {
			t.Errorf("%s with %s: the server refuses it: %t; the review flags it: %t", e.kind, e.fields, refused, flagged)
		}
	}
}
