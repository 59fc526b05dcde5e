package bootstrap

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
)

// Await waits until every pod of the agent is new and ready. It calls waiting with each new reason why a pod is not.
func (a Agent) Await(ctx context.Context, client *cluster.Client, timeout time.Duration, waiting func(reason string)) error {
	last := "the cluster has not answered"
	err := wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, timeout, true, func(ctx context.Context) (bool, error) {
		reason, err := a.whyNotReady(ctx, client)
		if ctx.Err() != nil || cluster.Transient(err) {
			return false, nil
		}
		if reason != "" && reason != last {
			last = reason
			waiting(reason)
		}
		return reason == "", err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("the agent is not ready after %s: %s\n  see: kubectl logs -n %s -l app.kubernetes.io/name=%s\n"+
			"  then run this again; an agent that ran before still runs",
			timeout, last, a.Namespace, ownProduct)
	}
	return err
}

func (a Agent) whyNotReady(ctx context.Context, client *cluster.Client) (string, error) {
	deployment, err := client.Read(ctx, a.deployment(), "v1")
	if err != nil {
		return "", err
	}
	if deployment == nil {
		return "its Deployment was deleted", nil
	}
	result := health.Of(deployment, time.Time{})
	if result.State == health.Healthy {
		return "", nil
	}
	return result.Message + workload.Explainer{Observer: client, Client: client}.Workload(ctx, deployment), nil
}
