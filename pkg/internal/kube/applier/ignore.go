package applier

import (
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

var autoscaler = schema.GroupVersionKind{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"}

// Autoscalers lists each namespace's autoscalers once, whoever made them.
type Autoscalers struct {
	client  *cluster.Client
	mu      sync.Mutex
	targets map[string][]object.ID
}

// Autoscalers returns a new view of the cluster's autoscalers, which has listed nothing yet.
func (a *Applier) Autoscalers() *Autoscalers {
	return &Autoscalers{client: a.Observer, targets: map[string][]object.ID{}}
}

// isTargeted reports whether an autoscaler in the cluster targets the object.
func (s *Autoscalers) isTargeted(ctx context.Context, id object.ID) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	targets, listed := s.targets[id.Namespace]
	if !listed && id.Namespace != "" {
		all, err := s.client.All(ctx, autoscaler, id.Namespace, "")
		if err != nil && !apierrors.IsForbidden(err) {
			return false, err
		}
		for i := range all {
			targets = append(targets, rules.Scaled(&all[i]))
		}
		s.targets[id.Namespace] = targets
	}
	return slices.Contains(targets, id), nil
}

// Ignored returns the pointers to the fields of an object that are left to other managers. The pointers from the
// object's rules come first.
func (s *Autoscalers) Ignored(ctx context.Context, change Change) ([]string, error) {
	return s.ignored(ctx, change.Object.Content(), change)
}

func (s *Autoscalers) ignored(ctx context.Context, u *unstructured.Unstructured, change Change) ([]string, error) {
	ignore := slices.Concat(change.Policy.Ignore, rules.Filled(u))
	if _, set := fields.At(u.Object, rules.Replicas); !set || slices.Contains(ignore, rules.Replicas) {
		return ignore, nil
	}
	scaled, err := s.scales(ctx, change)
	if scaled {
		ignore = append(ignore, rules.Replicas)
	}
	return ignore, err
}

func (s *Autoscalers) scales(ctx context.Context, change Change) (bool, error) {
	if change.Scaled {
		return true, nil
	}
	return s.isTargeted(ctx, change.Object.ID)
}

// leaveToOthers changes a write so that it sets ignored fields only on creation.
func (a *Applier) leaveToOthers(ctx context.Context, w *write, scalers *Autoscalers) (err error) {
	if err := a.keepReplicas(ctx, w, scalers); err != nil {
		return err
	}
	isClaim := w.Object.ID.GroupKind() == object.Claim
	if w.Ignore, err = scalers.ignored(ctx, w.desired, w.Change); err != nil {
		return err
	}
	if len(w.Ignore) == 0 && !isClaim {
		return nil
	}
	current, err := a.Observer.Read(ctx, w.Object.ID, w.Object.Version)
	if current == nil {
		return err
	}
	if isClaim && expanded(current, w.desired) {
		w.Ignore = append(w.Ignore, rules.ClaimSize)
	}
	fields.Leave(w.desired, current, w.Ignore)
	return nil
}

// expanded reports whether someone else has made a claim larger than it is rendered.
func expanded(current, desired *unstructured.Unstructured) bool {
	size := rules.Storage(current.Object)
	return size.Cmp(rules.Storage(desired.Object)) > 0 && !fields.Own(current).Has(current.Object, rules.ClaimSize)
}

// keepReplicas handles a release that drops replicas because an autoscaler now sets them. If only Hopwise owns the
// field, the server would reset it to 1. So the field stays in the write until the autoscaler has taken it over.
func (a *Applier) keepReplicas(ctx context.Context, w *write, scalers *Autoscalers) error {
	spec, _ := w.desired.Object["spec"].(map[string]any)
	mayBeScaled := w.Object.ID.Group == "apps" || w.Object.ID.Custom()
	if spec == nil || spec["replicas"] != nil || !mayBeScaled {
		return nil
	}
	item, _ := a.Cache.Get(ctx, w.Object.ID, w.Object.Version) // The write will get the same error.
	if item == nil || !item.Owned.Has(item.Object, rules.Replicas) {
		return nil
	}
	scaled, err := scalers.scales(ctx, w.Change)
	if scaled {
		spec["replicas"], _ = fields.At(item.Object, rules.Replicas)
	}
	return err
}
