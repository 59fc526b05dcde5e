package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

func (im *importer) readValues(ctx context.Context, i *Imported, o *origin) (err error) {
	switch i.Tool {
	case Helm:
		i.values = asValues(i.record.Config)
		return nil
	case Flux:
		if err = im.fluxValues(ctx, i, o); err == nil {
			err = i.addPostRenderers()
		}
	case ArgoCD:
		err = im.argoValues(ctx, i, o)
	}
	i.values = asValues(i.values)
	removeShared(i.values, i.referenced)
	i.noteLeftBehind()
	return err
}

// chartValues returns the values of a HelmRelease's valuesFiles.
func (i *Imported) chartValues(o *origin) (api.Values, error) {
	values := api.Values{}
	if len(o.valuesFiles) > 0 && !slices.Contains(o.valuesFiles, "values.yaml") {
		i.note("the chart's values.yaml counts here, though the valuesFiles of the HelmRelease leave it out")
	}
	for _, name := range o.valuesFiles {
		if data, found := o.files[name]; !found {
			i.note("not carried over: the values file %s, which is not in the chart", name)
		} else if name != "values.yaml" {
			if err := mergeText(values, name, data); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// addValuesFiles writes the plain values, and gives the secret ones a file or a Secret.
func (im *importer) addValuesFiles(i *Imported) error {
	plain := asValues(i.values)
	removeShared(plain, i.secretValues)
	if len(plain) > 0 {
		content, err := edit.YAML(plain)
		if err != nil {
			return err
		}
		if i.ValuesFile, err = im.addValuesFile(i, ".yaml", content); err != nil {
			return err
		}
	}
	switch {
	case len(i.secretValues) == 0:
		return nil
	case len(im.Recipients) == 0:
		i.Secret = secretName(i.Installation)
		i.entry.ValuesFrom = append(i.entry.ValuesFrom, api.ValuesFrom{Secret: i.Secret})
		return nil
	}
	content, err := sops.Encrypt(i.secretValues, im.Recipients, im.Engine.Now())
	if err == nil {
		i.EncryptedFile, err = im.addValuesFile(i, ".sops.yaml", content)
	}
	return err
}

func (im *importer) addValuesFile(i *Imported, ending string, content []byte) (string, error) {
	name := path.Join("values", im.before.Name, i.Installation+ending)
	if _, err := fs.Lstat(im.files, name); err == nil {
		return "", fmt.Errorf("%s already exists, and import never overwrites\n  remove it, or move it away", name)
	}
	im.put(name, content)
	i.entry.ValuesFiles = append(i.entry.ValuesFiles, im.fromClusterFile(name))
	return name, nil
}

func (im *importer) fromClusterFile(name string) string {
	return strings.Repeat("../", strings.Count(im.before.File, "/")) + name
}

// asValues returns a copy in which whole numbers are integers, as they are when read from a file.
func asValues(values map[string]any) api.Values {
	copied := map[string]any{}
	if len(values) > 0 {
		data, _ := json.Marshal(values) // They were read from JSON or YAML.
		_ = kjson.Unmarshal(data, &copied)
	}
	return copied
}

// merged returns a copy of under with over merged into it. It keeps a null, as Helm does among values files, so that
// the null still removes a chart's default.
func merged(under, over api.Values) api.Values {
	all := asValues(under)
	mergeInto(all, over)
	return all
}

func mergeInto(values, layer map[string]any) {
	for key, value := range asValues(layer) {
		under, underIsMap := values[key].(map[string]any)
		if over, overIsMap := value.(map[string]any); underIsMap && overIsMap {
			mergeInto(under, over)
		} else {
			values[key] = value
		}
	}
}

// removeShared removes each value that others has, and the maps that this leaves empty.
func removeShared(values, others map[string]any) {
	for key, other := range others {
		inner, isMap := values[key].(map[string]any)
		otherInner, otherIsMap := other.(map[string]any)
		if isMap && otherIsMap {
			removeShared(inner, otherInner)
		}
		if len(inner) == 0 || !otherIsMap {
			delete(values, key)
		}
	}
}
