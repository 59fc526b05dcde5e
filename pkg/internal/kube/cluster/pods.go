package cluster

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/pager"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Core returns the typed client for pods, their logs and Events.
func (c *Client) Core() typedcorev1.CoreV1Interface {
	core, err := typedcorev1.NewForConfigAndClient(c.Config, c.HTTP)
	if err != nil {
		panic(fmt.Sprintf("a configuration that discovery accepted: %v", err))
	}
	return core
}

// EachPod visits the pods that match a label selector, a page at a time. An empty namespace means all namespaces.
func (c *Client) EachPod(ctx context.Context, namespace, labels string, visit func(*corev1.Pod)) error {
	client := c.Core().Pods(namespace)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.List(ctx, options)
	})
	pages.PageBufferSize = 1
	return pages.EachListItem(ctx, metav1.ListOptions{LabelSelector: labels}, func(item runtime.Object) error {
		visit(item.(*corev1.Pod))
		return nil
	})
}

// PodsLabelled returns the pods that match a label selector, newest first.
func (c *Client) PodsLabelled(ctx context.Context, namespace, labels string) ([]*corev1.Pod, error) {
	var pods []*corev1.Pod
	err := c.EachPod(ctx, namespace, labels, func(pod *corev1.Pod) { pods = append(pods, pod) })
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	return pods, err
}

// Pods returns the pods that a workload selects, newest first. If the workload is a pod, it returns that pod.
func (c *Client) Pods(ctx context.Context, workload *unstructured.Unstructured) ([]*corev1.Pod, error) {
	if workload.GroupVersionKind().GroupKind() == object.Pod {
		pod := &corev1.Pod{}
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(workload.Object, pod)
		return []*corev1.Pod{pod}, err
	}
	var selector metav1.LabelSelector
	content, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(content, &selector)
	if err != nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil, err
	}
	return c.PodsLabelled(ctx, workload.GetNamespace(), metav1.FormatLabelSelector(&selector))
}
