package standin

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

var (
	controlPlane = kind{"controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane"}
	pool         = kind{"cluster.x-k8s.io/v1beta2", "MachineDeployment"}
	machineSet   = kind{"cluster.x-k8s.io/v1beta2", "MachineSet"}
)

// ClusterAPI defines the kinds of Cluster API that the cluster lacks, and rolls out control planes and
// MachineDeployments. Each of the latter has a MachineSet, and an old one is deleted after the rollout.
// It keeps no state, so several may run at once.
func ClusterAPI(t testing.TB, config *rest.Config) {
	c := connect(config)
	c.define(t, controlPlane, pool, machineSet,
		kind{"cluster.x-k8s.io/v1beta2", "Cluster"},
		kind{"bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfigTemplate"},
		kind{"infrastructure.cluster.x-k8s.io/v1beta2", "DockerCluster"},
		kind{"infrastructure.cluster.x-k8s.io/v1beta2", "DockerMachineTemplate"},
		kind{"infrastructure.cluster.x-k8s.io/v1beta1", "Metal3MachineTemplate"})
	run(t, func(ctx context.Context) error {
		planes, err := c.list(ctx, controlPlane)
		for _, u := range planes {
			err = errors.Join(err, c.roll(ctx, controlPlane, &u))
		}
		return errors.Join(err, c.rollPools(ctx))
	})
}

func (c cluster) rollPools(ctx context.Context) error {
	sets, err := c.list(ctx, machineSet)
	if err != nil {
		return err
	}
	pools, err := c.list(ctx, pool)
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	rolling := map[string]bool{}
	for _, u := range pools {
		name := fmt.Sprintf("%s-%08x", u.GetName(), crc32.ChecksumIEEE(fmt.Append(nil, at[fields](u.Object, "spec.template"))))
		wanted[u.GetNamespace()+"/"+name] = true
		if !rolledOut(&u) {
			rolling[string(u.GetUID())] = true
			err = errors.Join(err, c.rollPool(ctx, &u, name))
		}
	}
	for _, set := range sets {
		if !wanted[set.GetNamespace()+"/"+set.GetName()] && !rolling[set.GetLabels()["pool"]] && set.GetDeletionTimestamp() == nil {
			err = errors.Join(err, c.in(machineSet, set.GetNamespace()).Delete(ctx, set.GetName(), metav1.DeleteOptions{}))
		}
	}
	return err
}

func (c cluster) rollPool(ctx context.Context, u *unstructured.Unstructured, setName string) error {
	spec := at[fields](u.Object, "spec")
	set := machineSet.object(fields{
		"metadata": fields{"name": setName, "labels": fields{"pool": string(u.GetUID())}},
		"spec":     fields{"clusterName": spec["clusterName"], "replicas": spec["replicas"], "selector": spec["selector"], "template": spec["template"]},
	})
	if _, err := c.in(machineSet, u.GetNamespace()).Apply(ctx, setName, set, metav1.ApplyOptions{FieldManager: "cluster-api"}); err != nil {
		return err
	}
	return c.roll(ctx, pool, u)
}

func observed(u *unstructured.Unstructured) bool {
	return at[int64](u.Object, "status.observedGeneration") == u.GetGeneration()
}

func rolledOut(u *unstructured.Unstructured) bool {
	return observed(u) && at[int64](u.Object, "status.upToDateReplicas") == at[int64](u.Object, "spec.replicas")
}

// roll takes one step: it begins the rollout of a new generation, or ends it. The old machines stay available meanwhile.
func (c cluster) roll(ctx context.Context, k kind, u *unstructured.Unstructured) error {
	if rolledOut(u) {
		return nil
	}
	replicas := at[int64](u.Object, "spec.replicas")
	upToDate := int64(0)
	version := at[string](u.Object, "status.version")
	rolling := condition(u, "RollingOut", "True", "RollingOut")
	if observed(u) {
		upToDate = replicas
		version = at[string](u.Object, "spec.version")
		rolling = condition(u, "RollingOut", "False", "NotRollingOut")
	}
	status := fields{
		"observedGeneration": u.GetGeneration(), "replicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
		"upToDateReplicas": upToDate, "conditions": []any{condition(u, "Available", "True", "Available"), rolling},
	}
	if version != "" {
		status["version"] = version
	}
	return c.setStatus(ctx, k, u, status)
}

func condition(u *unstructured.Unstructured, name, status, reason string) fields {
	return fields{
		"type": name, "status": status, "reason": reason, "message": "",
		"observedGeneration": u.GetGeneration(), "lastTransitionTime": time.Now().UTC().Format(time.RFC3339),
	}
}
