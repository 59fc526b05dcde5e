package standin

import (
	"context"
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

var (
	virtualNode = kind{"offloading.liqo.io/v1beta1", "VirtualNode"}
	deployment  = kind{"apps/v1", "Deployment"}
	node        = kind{"v1", "Node"}
)

// Liqo gives each VirtualNode a Node, and a Deployment made from its template.
// Like the real controller, it reports Running without waiting for that Deployment.
func Liqo(t testing.TB, config *rest.Config) {
	c := connect(config)
	seen := map[types.UID]int64{}
	run(t, func(ctx context.Context) error {
		all, errs := c.list(ctx, virtualNode)
		for _, u := range all {
			if seen[u.GetUID()] == u.GetGeneration() {
				continue
			}
			err := c.startKubelet(ctx, &u)
			errs = errors.Join(errs, err)
			if err == nil {
				seen[u.GetUID()] = u.GetGeneration()
			}
		}
		return errs
	})
}

func (c cluster) startKubelet(ctx context.Context, u *unstructured.Unstructured) error {
	kubelet := deployment.object(at[fields](u.DeepCopy().Object, "spec.template"))
	if _, err := c.in(deployment, u.GetNamespace()).Apply(ctx, kubelet.GetName(), kubelet, metav1.ApplyOptions{FieldManager: "liqo", Force: true}); err != nil {
		return err
	}
	err := c.create(ctx, node, fields{
		"metadata": fields{"name": u.GetName(), "labels": fields{"liqo.io/type": "virtual-node"}},
		"spec":     fields{"taints": []any{fields{"key": "virtual-node.liqo.io/not-allowed", "value": "true", "effect": "NoExecute"}}},
		"status":   fields{"capacity": fields{"pods": "110"}},
	})
	if err != nil {
		return err
	}
	return c.setStatus(ctx, virtualNode, u, fields{"conditions": []any{
		fields{"type": "VirtualKubelet", "status": "Running"}, fields{"type": "Node", "status": "Running"},
	}})
}
