package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// valueSources returns the Secrets and ConfigMaps of an entry's valuesFrom.
func valueSources(planner *plan.Planner) []object.ID {
	var ids []object.ID
	for _, from := range planner.Entry.Spec.ValuesFrom {
		id := object.ID{Kind: object.Secret.Kind}
		written := from.Secret
		if from.ConfigMap != "" {
			id.Kind = "ConfigMap"
			written = from.ConfigMap
		}
		var qualified bool
		id.Namespace, id.Name, qualified = strings.Cut(written, "/")
		if !qualified {
			product, _ := planner.Product()
			if product == nil {
				return nil // Nothing will be rendered.
			}
			id.Namespace = planner.Entry.Namespace(product)
			id.Name = written
		}
		ids = append(ids, id)
	}
	return ids
}

func valuesFrom(ctx context.Context, client *cluster.Client, planner *plan.Planner) ([]render.Layer, error) {
	var layers []render.Layer
	for i, id := range valueSources(planner) {
		key := cmp.Or(planner.Entry.Spec.ValuesFrom[i].Key, "values.yaml")
		values, err := readValues(ctx, client, id, key)
		if err != nil {
			return nil, fmt.Errorf("%s: valuesFrom: %s: %w", planner.Entry.Place("valuesFrom"), id, err)
		}
		layers = append(layers, render.Layer{
			Name: fmt.Sprintf("the key %s of %s", key, id), Values: values, Secret: id.GroupKind() == object.Secret, Blank: values == nil,
		})
	}
	return layers, nil
}

// readValues reads the values under a key, which are nil if it is blank. Its errors never include the parser's message, which could quote the Secret.
func readValues(ctx context.Context, client *cluster.Client, id object.ID, key string) (api.Values, error) {
	holder, err := client.Read(ctx, id, "v1")
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("%w\ngrant that account get on it, and list and watch for an agent", err)
	}
	if err != nil {
		return nil, err
	}
	if holder == nil {
		return nil, fmt.Errorf("it does not exist\ncreate it, with the key %s", key)
	}
	data, found := object.Data(holder, key)
	if !found {
		return nil, fmt.Errorf("it has no key %s\nadd that, or name the right one in key", key)
	}
	if sops.HasCiphertext(data) {
		return nil, fmt.Errorf("its key %s is still encrypted\n"+
			"give it the plain values, or list the encrypted file in valuesFiles", key)
	}
	documents, err := yamlfile.ParseValues(key, data)
	if err == nil && len(documents) == 0 {
		return nil, nil
	}
	if err == nil && len(documents) == 1 {
		value, _ := yamlfile.Value(documents[0])
		if values, ok := value.(map[string]any); ok {
			return values, nil
		}
	}
	if fault := (*yamlfile.Error)(nil); errors.As(err, &fault) && fault.Line > 0 {
		key += fmt.Sprintf(", at line %d,", fault.Line)
	}
	return nil, fmt.Errorf("its key %s is not one YAML map\ncorrect it", key)
}
