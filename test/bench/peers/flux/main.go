// Flux applies folders with the engine of Flux's kustomize-controller: it applies in stages, prunes, and waits for health.
//
//	flux INVENTORY FOLDER...
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"hopwise.dev/hopwise/test/bench/peers/internal/input"
)

const (
	// concurrency is the default of kustomize-controller's --concurrent-ssa.
	concurrency = 4
	// interval is far below Flux's own 2 and 5 s, so that no time is lost between polls.
	interval = 100 * time.Millisecond
	timeout  = 5 * time.Minute
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, inventory string, folders []string) error {
	objects, err := input.Objects(folders...)
	if err != nil {
		return err
	}
	manager, err := newManager()
	if err != nil {
		return err
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return err
	}
	manager.SetOwnerLabels(objects, "bench", "default")
	changes, err := manager.ApplyAllStaged(ctx, objects, ssa.ApplyOptions{WaitInterval: interval, WaitTimeout: timeout})
	if err != nil {
		return err
	}
	stale, err := swapInventory(inventory, objects)
	if err != nil {
		return err
	}
	if _, err := manager.DeleteAll(ctx, stale, ssa.DefaultDeleteOptions()); err != nil {
		return err
	}
	return manager.WaitForSetWithContext(ctx, changes.ToObjMetadataSet(), ssa.WaitOptions{Interval: interval, Timeout: timeout})
}

func newManager() (*ssa.ResourceManager, error) {
	config, err := input.Config()
	if err != nil {
		return nil, err
	}
	kube, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	poller := polling.NewStatusPoller(kube, kube.RESTMapper(), polling.Options{})
	manager := ssa.NewResourceManager(kube, poller, ssa.Owner{Field: "flux", Group: "kustomize.toolkit.fluxcd.io"})
	manager.SetConcurrency(concurrency)
	return manager, nil
}

type reference struct{ APIVersion, Kind, Namespace, Name string }

// swapInventory returns the objects that have left. A file stands in for the Kustomization's status.
func swapInventory(file string, objects []*unstructured.Unstructured) (stale []*unstructured.Unstructured, err error) {
	before := map[string]reference{}
	now := map[string]reference{}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &before)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, u := range objects {
		id := u.GroupVersionKind().GroupKind().String() + "/" + u.GetNamespace() + "/" + u.GetName()
		now[id] = reference{u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName()}
		delete(before, id)
	}
	for _, r := range before {
		stale = append(stale, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": r.APIVersion, "kind": r.Kind, "metadata": map[string]any{"namespace": r.Namespace, "name": r.Name},
		}})
	}
	if data, err = json.Marshal(now); err != nil {
		return nil, err
	}
	return stale, os.WriteFile(file, data, 0o600)
}
