package engine

import (
	"context"
	"errors"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// Planner returns a planner for a first install. The planner knows the cluster and the entry's valuesFrom and varsFrom.
func (e *Engine) Planner(ctx context.Context, wanted *Wanted, entry *catalog.Entry) (plan.Planner, error) {
	planner := plan.Planner{Context: ctx, Repository: wanted.Repository, Cluster: wanted.Cluster, Entry: entry}
	if entry.Err != nil {
		return planner, entry.Err
	}
	served, err := e.client.Kinds.Since(ctx, *e.discoveryOutdatedAt.Load())
	if err != nil {
		return planner, err
	}
	client := e.actingAs(entry.Spec.ServiceAccount)
	planner.Live = &render.Live{
		Version:   served.Version,
		Kinds:     served.Namespaced,
		Down:      served.Down,
		Refreshes: &e.refreshes,
		Lookup:    lookup(ctx, client),
	}
	planner.Live.Keys = sync.OnceValues(func() (sops.Keys, error) { return e.keys(ctx, wanted.Cluster.Decryption) })
	if planner.ValuesFrom, err = valuesFrom(ctx, client, &planner); err == nil {
		planner.VarsFrom, err = varsFrom(ctx, client, &planner)
	}
	if entry.Spec.Absent && !cluster.Transient(err) {
		err = nil // An uninstall can use the recorded release.
	}
	return planner, err
}

func lookup(ctx context.Context, client *cluster.Client) func(apiVersion, kind, namespace, name string) (map[string]any, error) {
	return func(apiVersion, kind, namespace, name string) (_ map[string]any, err error) {
		defer func() {
			if errors.Is(err, object.ErrNoSuchKind) { // Charts probe for kinds this way.
				err = nil
			}
		}()
		if name != "" {
			found, err := client.Get(ctx, apiVersion, kind, namespace, name)
			if found == nil {
				found = map[string]any{}
			}
			return found, err
		}
		found, err := client.List(ctx, apiVersion, kind, namespace)
		items := make([]any, len(found))
		for i, item := range found {
			items[i] = item
		}
		return map[string]any{"apiVersion": apiVersion, "kind": kind + "List", "items": items}, err
	}
}

func (e *Engine) actingAs(serviceAccount string) *cluster.Client {
	if serviceAccount == "" {
		return e.client
	}
	return e.client.As(serviceAccount)
}
