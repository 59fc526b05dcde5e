package lease

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
)

// Agent is the role of a process that is meant to keep the lease.
const Agent = "agent"

// roleLabel keeps the last holder's role, as releasing the lease removes the holder's name.
const roleLabel = "hopwise.dev/role"

// Look says when an agent last looked after the cluster.
type Look struct {
	// At is zero unless the lease's last holder was an agent.
	At time.Time
	// AgentGone is set if that agent no longer holds the lease.
	AgentGone bool
}

// LastLook reads from the lease when an agent last looked after the cluster.
func LastLook(ctx context.Context, client *cluster.Client, namespace string, now time.Time) (Look, error) {
	leases, err := coordinationv1.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return Look{}, err
	}
	found, err := leases.Leases(namespace).Get(ctx, leaseName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || (err == nil && found.Spec.RenewTime == nil) {
		return Look{}, nil
	}
	if err != nil {
		return Look{}, err
	}
	role, _, held := strings.Cut(*cmp.Or(found.Spec.HolderIdentity, new(string)), "@")
	if !held {
		role = found.Labels[roleLabel]
	}
	if role != Agent {
		return Look{}, nil
	}
	at := found.Spec.RenewTime.Time
	return Look{At: at.Truncate(time.Second), AgentGone: !held || now.Sub(at) > leaseDuration}, nil
}

// Warning says that a status may be out of date because the agent is gone. It is "" unless AgentGone is set.
func (l Look) Warning() string {
	if !l.AgentGone {
		return ""
	}
	return fmt.Sprintf("no agent has looked since %s, so this may be out of date; "+
		"check that the agent runs", l.At.UTC().Format(time.RFC3339))
}
