package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
)

// Workload is a Deployment, StatefulSet, DaemonSet, ReplicaSet or long-running pod that a custom resource controls.
type Workload struct {
	ID object.ID
	// Trouble says in what way the workload is rolling out or down. It is "" if the workload is healthy.
	Trouble string
	// Outdated is set if the workload leaves it to its operator to replace its pods, and some pods have an earlier
	// template.
	Outdated bool
	// Digest changes when the workload is replaced, or when its pods are to be replaced.
	Digest string
	// HasPodsToStop is set while the workload counts pods that it no longer wants.
	HasPodsToStop bool
	// Images has the images of the workload's containers.
	Images []string
}

// Survey holds the workloads and pods of a scope, at one moment. The zero Survey is empty.
type Survey struct {
	Pods Pods
	// exists has every Deployment, StatefulSet and DaemonSet.
	exists map[object.ID]bool
	// controlled has the workloads of each custom resource, including the workloads that it controls through another
	// custom resource.
	controlled map[types.UID][]Workload
	// kinds has the kind of each of those custom resources.
	kinds map[types.UID]schema.GroupKind
}

var surveyed = []string{"Deployment", "StatefulSet", "DaemonSet"}

func newSurvey() *Survey {
	return &Survey{
		Pods: Pods{}, exists: map[object.ID]bool{},
		controlled: map[types.UID][]Workload{}, kinds: map[types.UID]schema.GroupKind{},
	}
}

// Among makes a survey of objects that the caller already has.
func Among(objects []*unstructured.Unstructured, now time.Time) *Survey {
	s := newSurvey()
	parents := map[types.UID][]types.UID{}
	for _, u := range objects {
		var pod corev1.Pod
		switch id := object.IDOf(u); {
		case id.Custom():
			parents[u.GetUID()] = s.customOwners(u.GetOwnerReferences())
		case id.Group == "apps" && (slices.Contains(surveyed, id.Kind) || id.Kind == replicaSet.Kind):
			s.addWorkload(u)
		case id.GroupKind() == object.Pod && runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &pod) == nil:
			s.addPod(&pod, now)
		}
	}
	s.shareWithParents(parents)
	return s
}

// Take makes a survey by listing a scope. It sends a few requests for each kind, however many objects there are.
func Take(ctx context.Context, client *cluster.Client, scope []string, now time.Time) (*Survey, error) {
	s := newSurvey()
	var mu sync.Mutex
	calls := []func() error{func() error {
		return eachRunningPod(ctx, client, scope, func(pod *corev1.Pod) {
			mu.Lock()
			defer mu.Unlock()
			s.addPod(pod, now)
		})
	}}
	for _, kind := range surveyed {
		calls = append(calls, func() error {
			return Each(ctx, client, schema.GroupKind{Group: "apps", Kind: kind}, scope, func(u *unstructured.Unstructured) error {
				mu.Lock()
				defer mu.Unlock()
				s.addWorkload(u)
				return nil
			})
		})
	}
	for _, err := range parallel.Together(calls...) {
		if err != nil {
			return nil, err
		}
	}
	if err := s.addReplicaSets(ctx, client); err != nil {
		return nil, err
	}
	return s, s.listOwners(ctx, client, scope)
}

var replicaSet = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}

// addReplicaSets adds the ReplicaSets that have pods and that no Deployment controls, such as the ReplicaSets of an
// Argo Rollout. It lists ReplicaSets only in the namespaces of such pods.
func (s *Survey) addReplicaSets(ctx context.Context, client *cluster.Client) error {
	var sets []object.ID
	for id := range s.Pods {
		if id.GroupKind() == replicaSet {
			sets = append(sets, id)
		}
	}
	err := Each(ctx, client, replicaSet, Scope(sets), func(u *unstructured.Unstructured) error {
		if len(s.Pods[object.IDOf(u)]) > 0 {
			s.addWorkload(u)
		}
		return nil
	})
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// Unlistable reports whether a custom kind cannot be listed for a reason that only a person, or a hop, can fix.
func Unlistable(err error) bool {
	return apierrors.IsForbidden(err) || (err != nil && strings.Contains(err.Error(), "conversion webhook"))
}

// Each visits the objects of a kind in a scope, one at a time. A kind that does not exist has no objects.
func Each(
	ctx context.Context, client *cluster.Client, kind schema.GroupKind, scope []string, visit func(*unstructured.Unstructured) error,
) error {
	for _, namespace := range scope {
		err := client.Pages(ctx, kind.WithVersion(""), namespace, "", func(page []unstructured.Unstructured) error {
			for i := range page {
				if err := visit(&page[i]); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil && !cluster.Absent(err) {
			return err
		}
	}
	return nil
}

func (s *Survey) addPod(pod *corev1.Pod, now time.Time) {
	s.Pods.add(pod, now)
	id := podstate.Workload(pod)
	owners := s.customOwners(pod.OwnerReferences)
	if id.GroupKind() != object.Pod || pod.Spec.RestartPolicy != corev1.RestartPolicyAlways || len(owners) == 0 {
		return
	}
	w := Workload{ID: id}
	for _, container := range pod.Spec.Containers {
		w.Images = append(w.Images, container.Image)
	}
	w.Digest = object.DigestOf([]any{pod.UID, w.Images})
	if !podstate.Ready(pod) {
		w.Trouble = "is not ready"
	}
	s.addControlled(owners, w)
}

func (s *Survey) addWorkload(u *unstructured.Unstructured) {
	w := Workload{ID: object.IDOf(u)}
	s.exists[w.ID] = true
	owners := s.customOwners(u.GetOwnerReferences())
	if len(owners) == 0 {
		return
	}
	w.Digest = object.DigestOf([]any{u.GetUID(), object.PodTemplate(u), object.Number(u.Object, "spec", "replicas")})
	for _, container := range object.Maps(u.Object, "spec", "template", "spec", "containers") {
		w.Images = append(w.Images, object.Text(container, "image"))
	}
	if result := health.Of(u, time.Time{}); result.State != health.Healthy {
		w.Trouble = "is not ready: " + result.Message
	}
	w.HasPodsToStop = HasPodsToStop(u)
	w.Outdated = object.Text(u.Object, "spec", "updateStrategy", "type") == "OnDelete" && hasEarlierPods(u)
	s.addControlled(owners, w)
}

// customOwners returns the owners that are custom resources, and notes their kinds. It reads every owner reference, as
// some operators mark no reference as the controller.
func (s *Survey) customOwners(references []metav1.OwnerReference) []types.UID {
	var owners []types.UID
	for _, reference := range references {
		kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
		if (object.ID{Group: kind.Group}).Custom() && reference.UID != "" {
			s.kinds[reference.UID] = kind
			owners = append(owners, reference.UID)
		}
	}
	return owners
}

func (s *Survey) addControlled(owners []types.UID, workloads ...Workload) {
	for _, owner := range owners {
		s.controlled[owner] = append(s.controlled[owner], workloads...)
	}
}

// listOwners lists the owners of workloads, and their owners, to any depth.
func (s *Survey) listOwners(ctx context.Context, client *cluster.Client, scope []string) error {
	parents := map[types.UID][]types.UID{}
	listed := map[schema.GroupKind]bool{}
	for {
		kinds := slices.DeleteFunc(s.Kinds(), func(kind schema.GroupKind) bool { return listed[kind] })
		if len(kinds) == 0 {
			break
		}
		for _, kind := range kinds {
			listed[kind] = true
			err := client.EachMetadata(ctx, kind, scope, func(meta *metav1.ObjectMeta) {
				parents[meta.UID] = s.customOwners(meta.OwnerReferences)
			})
			if err != nil && !Unlistable(err) { // The workloads that this kind controls directly are still known.
				return fmt.Errorf("listing %s: %w", kind, err)
			}
		}
	}
	s.shareWithParents(parents)
	return nil
}

// shareWithParents gives the workloads of each custom resource to its parents too, and to their parents.
func (s *Survey) shareWithParents(parents map[types.UID][]types.UID) {
	direct := s.controlled
	s.controlled = make(map[types.UID][]Workload, len(direct))
	for owner, workloads := range direct {
		ownerAndAncestors := []types.UID{owner}
		for i := 0; i < len(ownerAndAncestors); i++ {
			for _, parent := range parents[ownerAndAncestors[i]] {
				if !slices.Contains(ownerAndAncestors, parent) {
					ownerAndAncestors = append(ownerAndAncestors, parent)
				}
			}
		}
		s.addControlled(ownerAndAncestors, workloads...)
	}
	for owner, workloads := range s.controlled {
		slices.SortFunc(workloads, func(a, b Workload) int { return a.ID.Compare(b.ID) })
		s.controlled[owner] = slices.CompactFunc(workloads, func(a, b Workload) bool { return a.ID == b.ID })
	}
}

// Kinds returns the kinds of the custom resources that were found as owners.
func (s *Survey) Kinds() []schema.GroupKind {
	var kinds []schema.GroupKind
	for _, kind := range s.kinds {
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Controlled returns the workloads of the custom resource that has a UID.
func (s *Survey) Controlled(owner types.UID) []Workload { return s.controlled[owner] }

// Digest returns a digest of the workloads of a custom resource. It is "" if there are no workloads.
func (s *Survey) Digest(owner types.UID) string {
	var digests []string
	for _, w := range s.controlled[owner] {
		digests = append(digests, w.Digest)
	}
	if len(digests) == 0 {
		return ""
	}
	return object.DigestOf(digests)
}

// PodsOf returns the pods of a workload, or the pods of all the workloads of a custom resource.
func (s *Survey) PodsOf(id object.ID, uid types.UID) []podstate.Summary {
	pods := slices.Clone(s.Pods[id])
	for _, w := range s.controlled[uid] {
		pods = append(pods, s.Pods[w.ID]...)
	}
	return pods
}
