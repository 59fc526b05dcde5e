package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

func valuesFrom(ctx context.Context, client *cluster.Client, planner *plan.Planner) ([]render.Layer, error) {
	var layers []render.Layer
	for i, id := range planner.ValueSources() {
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

func varsFrom(ctx context.Context, client *cluster.Client, planner *plan.Planner) ([]render.VarSource, error) {
	var sources []render.VarSource
	for _, id := range planner.VarSources() {
		holder, err := readHolder(ctx, client, id)
		if err == nil && holder == nil {
			err = errors.New("it does not exist\ncreate it, with a key for each variable")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: varsFrom: %s: %w", planner.Entry.Place("varsFrom"), id, err)
		}
		source := render.VarSource{Name: id.String(), Vars: map[string]string{}, Secret: id.GroupKind() == object.Secret}
		keys, _ := holder.Object["data"].(map[string]any)
		for key := range keys {
			value, _ := object.Data(holder, key)
			source.Vars[key] = strings.ReplaceAll(string(value), "\n", "") // As in Flux, so that a file's last line end is no part of it.
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// readHolder reads a Secret or a ConfigMap. It returns nil if there is none.
func readHolder(ctx context.Context, client *cluster.Client, id object.ID) (*unstructured.Unstructured, error) {
	holder, err := client.Read(ctx, id, "v1")
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("%w\ngrant that account get on it, and list and watch for an agent", err)
	}
	return holder, err
}

// readValues reads the values under a key, which are nil if it is blank. Its errors never include the parser's message, which could quote the Secret.
func readValues(ctx context.Context, client *cluster.Client, id object.ID, key string) (api.Values, error) {
	holder, err := readHolder(ctx, client, id)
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
