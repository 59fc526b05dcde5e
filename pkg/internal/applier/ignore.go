package applier

import (
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/cluster"
	"hopwise.dev/hopwise/pkg/internal/fields"
	"hopwise.dev/hopwise/pkg/internal/object"
	"hopwise.dev/hopwise/pkg/internal/rules"
)

var autoscaler = schema.GroupVersionKind{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"}

// Autoscalers lists each namespace's autoscalers once, whoever made them.
type Autoscalers struct {
	client  *cluster.Client
	mu      sync.Mutex
	targets map[string][]object.ID
}

// Autoscalers returns a fresh view of them.
func (a *Applier) Autoscalers() *Autoscalers {
	return &Autoscalers{client: a.Observer, targets: map[string][]object.ID{}}
}

// Target reports whether one of them targets the object.
func (s *Autoscalers) Target(ctx context.Context, id object.ID) (bool, error) {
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

// leaveToOthers changes a write so that it sets ignored fields only on creation.
func (a *Applier) leaveToOthers(ctx context.Context, w *write, scalers *Autoscalers) error {
	w.Ignore = slices.Concat(w.policy.Ignore, rules.Filled(w.desired))
	if _, set := fields.At(w.desired.Object, rules.Replicas); set && !slices.Contains(w.Ignore, rules.Replicas) {
		scaled, err := scalers.Target(ctx, w.Object.ID)
		if err != nil {
			return err
		}
		if scaled {
			w.Ignore = append(w.Ignore, rules.Replicas)
		}
	}
	if len(w.Ignore) == 0 {
		return nil
	}
	current, err := a.Observer.Read(ctx, w.Object.ID, w.Object.Version)
	if current != nil {
		fields.Leave(w.desired, current, w.Ignore)
	}
	return err
}
