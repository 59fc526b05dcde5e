package plan

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Pull is a set of images that a hop brings, with everything that decides whether a node can pull them.
type Pull struct {
	Namespace string
	// Pod has the account, pull secrets and placement, and a container with each image and its pull policy.
	Pod corev1.PodSpec
	// Awaits names a pull secret that one of the steps has yet to write, or is "".
	Awaits string
}

// maxImages keeps the pod of one pull small.
const maxImages = 50

// Pulls returns the images that the given steps would start pods with, and that the previous release does not run in
// the same way. Workloads with the same account, pull secrets and placement share a pull.
func (h Hop) Pulls(ctx context.Context, steps []Step) []Pull {
	known := map[string]bool{}
	earlier := map[object.ID]string{}
	if h.Previous != nil {
		for _, o := range h.Previous.Objects() {
			earlier[o.ID] = o.Hash
		}
	}
	coming := map[object.ID]*object.Object{}
	var workloads []*object.Object
	for _, o := range h.written(ctx, steps) {
		if earlier[o.ID] == o.Hash {
			continue
		}
		coming[o.ID] = o
		if o.ID.HasPods() {
			workloads = append(workloads, o)
		}
	}
	if h.Previous != nil && len(workloads) > 0 {
		for _, o := range h.Previous.Objects() {
			if o.ID.KeepsPods() {
				pull, containers := pullOf(o, nil)
				newImages(known, pull, containers)
			}
		}
	}
	var pulls []Pull
	open := map[string]int{}
	for _, o := range workloads {
		pull, containers := pullOf(o, coming)
		key := pull.key()
		for _, container := range newImages(known, pull, containers) {
			at, found := open[key]
			if !found || len(pulls[at].Pod.Containers) == maxImages {
				at = len(pulls)
				open[key] = at
				pulls = append(pulls, pull)
			}
			pulls[at].Pod.Containers = append(pulls[at].Pod.Containers, container)
		}
	}
	return pulls
}

// written returns the objects that steps apply or create, hooks and the files of Jobs included.
func (h Hop) written(ctx context.Context, steps []Step) []*object.Object {
	var objects []*object.Object
	for _, s := range steps {
		objects = append(objects, s.Objects...)
		for _, hook := range s.Hooks {
			objects = append(objects, hook.Object)
		}
		for _, a := range s.Actions() {
			if catalog.FileOf(a) != "" {
				own, _ := h.Release.File(ctx, a, render.Moment{From: s.From}) // A unit's Job may need its unit.
				objects = append(objects, own...)
			}
		}
	}
	return objects
}

func (p Pull) key() string { return object.DigestOf([]any{p.Namespace, p.Pod}) }

// newImages returns the containers whose images are not yet known for a pull, and marks those images as known.
func newImages(known map[string]bool, pull Pull, containers []corev1.Container) []corev1.Container {
	var fresh []corev1.Container
	key := pull.key()
	for _, c := range containers {
		if c.Image != "" && !known[key+c.Image] {
			known[key+c.Image] = true
			fresh = append(fresh, corev1.Container{Image: c.Image, ImagePullPolicy: c.ImagePullPolicy})
		}
	}
	return fresh
}

// pullOf returns a workload's pull, which has no containers yet, and the workload's containers. The map coming holds
// the objects that have not been written yet.
func pullOf(o *object.Object, coming map[object.ID]*object.Object) (Pull, []corev1.Container) {
	var spec corev1.PodSpec
	content, _ := object.PodTemplate(o.Content())["spec"].(map[string]any)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(content, &spec) // The dry run refuses what does not fit.
	pull := Pull{Namespace: o.ID.Namespace, Pod: corev1.PodSpec{
		ServiceAccountName: spec.ServiceAccountName, ImagePullSecrets: spec.ImagePullSecrets, RuntimeClassName: spec.RuntimeClassName,
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations,
	}}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		pull.Pod.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	// A pod with no pull secrets gets those of its service account. An account that has not been written yet cannot
	// supply them, so they are copied here.
	accountID := object.ID{Kind: "ServiceAccount", Namespace: o.ID.Namespace, Name: cmp.Or(spec.ServiceAccountName, "default")}
	if account := coming[accountID]; account != nil && len(spec.ImagePullSecrets) == 0 {
		for _, secret := range object.Maps(account.Content().Object, "imagePullSecrets") {
			pull.Pod.ImagePullSecrets = append(pull.Pod.ImagePullSecrets, corev1.LocalObjectReference{Name: object.Text(secret, "name")})
		}
	}
	for _, secret := range pull.Pod.ImagePullSecrets {
		if coming[object.ID{Kind: object.Secret.Kind, Namespace: o.ID.Namespace, Name: secret.Name}] != nil {
			pull.Awaits = secret.Name
		}
	}
	return pull, slices.Concat(spec.InitContainers, spec.Containers)
}
