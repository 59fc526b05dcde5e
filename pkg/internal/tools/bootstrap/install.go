package bootstrap

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Installed is the outcome of Install.
type Installed struct {
	// Agent also has the Secrets that were already in the cluster, and the cluster file's full name.
	Agent
	// File is the cluster file's path, and Commit is the commit that was read.
	File, Commit string
	// Owner is the installation that has adopted the agent, if there is one. The objects that it owns were not changed.
	Owner string
	// Warning, unless empty, says why the agent will not be able to report.
	Warning string

	keySecret Secrets
	reports   *api.Reports
}

// Install applies the agent's objects and Secrets. It writes nothing unless the agent's credentials can read its
// cluster file.
func (a Agent) Install(ctx context.Context, client *cluster.Client) (*Installed, error) {
	core, err := typedcorev1.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return nil, err
	}
	stored := core.Secrets(a.Namespace)
	if a.Secrets, err = a.Secrets.mergeWithStored(ctx, stored); err != nil {
		return nil, err
	}
	if err := a.keepsRunningAgentConnected(ctx, client, stored); err != nil {
		return nil, err
	}
	result, err := a.check(ctx)
	if err != nil {
		return nil, err
	}
	if err := result.addReports(ctx, stored); err != nil {
		return nil, err
	}
	objects, err := result.Objects(ctx)
	if err != nil {
		return nil, err
	}
	if err := keepsRoleNarrow(ctx, client, objects); err != nil {
		return nil, err
	}
	// The Namespace is first. The Secrets come before the pods that read them.
	if err := result.apply(ctx, client, objects[:1]); err != nil {
		return nil, err
	}
	if err := errors.Join(a.Secrets.store(ctx, stored), result.storeKeys(ctx, stored)); err != nil {
		return nil, err
	}
	return result, result.apply(ctx, client, objects[1:])
}

// apply does not write objects that are adopted: a write would be drift, or a downgrade that bypasses every rule.
func (i *Installed) apply(ctx context.Context, client *cluster.Client, objects []*object.Object) error {
	live, err := client.ReadAll(ctx, objects)
	if err != nil {
		return err
	}
	for _, o := range objects {
		if u := live[o.ID]; u != nil && u.GetLabels()[object.InstallationLabel] != "" {
			if o.ID == i.deployment() {
				i.Owner = u.GetLabels()[object.InstallationLabel]
			}
			continue
		}
		options := metav1.PatchOptions{FieldManager: object.Manager, Force: new(true)}
		if _, err := client.Patch(ctx, o.Content(), types.ApplyPatchType, o.JSON, options); err != nil {
			return fmt.Errorf("applying %s: %w\n  correct that, and run this again", o.ID, err)
		}
	}
	return nil
}

func (a Agent) deployment() object.ID {
	return object.ID{Group: "apps", Kind: "Deployment", Namespace: a.Namespace, Name: ownProduct}
}
