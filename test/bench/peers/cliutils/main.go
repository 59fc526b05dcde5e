// Cliutils applies folders with one stock Applier of cli-utils: server-side, with its ConfigMap inventory, status watcher and pruning.
//
//	cliutils FOLDER...
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/kubectl/pkg/cmd/util"
	"sigs.k8s.io/cli-utils/pkg/apply"
	"sigs.k8s.io/cli-utils/pkg/apply/event"
	"sigs.k8s.io/cli-utils/pkg/common"
	"sigs.k8s.io/cli-utils/pkg/inventory"

	"hopwise.dev/hopwise/test/bench/peers/internal/input"
)

var options = apply.ApplierOptions{
	ServerSideOptions: common.ServerSideOptions{ServerSideApply: true, ForceConflicts: true, FieldManager: "cli-utils"},
	ReconcileTimeout:  time.Minute, PruneTimeout: time.Minute,
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, folders []string) error {
	objects, err := input.Objects(folders...)
	if err != nil {
		return err
	}
	applier, err := newApplier()
	if err != nil {
		return err
	}
	holder := inventory.WrapInventoryInfoObj(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap",
		"metadata": map[string]any{"namespace": "default", "name": "inventory", "labels": map[string]any{common.InventoryLabel: "bench"}},
	}})
	for e := range applier.Run(ctx, holder, objects, options) {
		err = errors.Join(err, e.ErrorEvent.Err, e.ApplyEvent.Error, e.PruneEvent.Error)
		if status := e.WaitEvent.Status; status == event.ReconcileTimeout || status == event.ReconcileFailed {
			err = errors.Join(err, fmt.Errorf("%s: %s", e.WaitEvent.Identifier, status))
		}
	}
	return err
}

func newApplier() (*apply.Applier, error) {
	flags := genericclioptions.NewConfigFlags(true).WithDiscoveryQPS(-1).WithWrapConfigFn(func(config *rest.Config) *rest.Config {
		config.QPS = -1
		return config
	})
	factory := util.NewFactory(flags)
	inventories, err := inventory.ClusterClientFactory{StatusPolicy: inventory.StatusPolicyNone}.NewClient(factory)
	if err != nil {
		return nil, err
	}
	return apply.NewApplierBuilder().WithFactory(factory).WithInventoryClient(inventories).Build()
}
