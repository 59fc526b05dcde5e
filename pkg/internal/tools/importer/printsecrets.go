package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

func secretName(installation string) string { return installation + "-secret-values" }

// Secrets returns, as manifests, the Secrets that an import has left out of the repository: those for values and variables,
// and the agent's Secret with the old tool's keys added. It writes nothing.
func Secrets(ctx context.Context, request Request, releases []*Installed) (manifests []byte, err error) {
	sources := &checkouts{byRevision: map[[2]string]checkout{}}
	defer sources.close()
	im, err := newImporter(request, sources)
	if err != nil {
		return nil, err
	}
	secrets := map[object.ID]map[string][]byte{}
	for _, installed := range releases {
		i := &Imported{Installed: installed}
		err := im.name(i)
		switch {
		case err != nil:
		case !i.Listed && im.Partial:
		case !i.Listed:
			err = fmt.Errorf("%s has no entry for it\n  import it first, without --print-secrets", im.before.File)
		case i.Folder != "":
			err = im.addFolderSecrets(ctx, i, secrets)
		default:
			err = im.addChartSecret(ctx, i, secrets)
		}
		if err != nil {
			return nil, i.explain(err)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(secrets), object.ID.Compare) {
		manifest, err := json.Marshal(map[string]any{
			"apiVersion": "v1", "kind": "Secret", "metadata": map[string]string{"name": id.Name, "namespace": id.Namespace}, "data": secrets[id],
		})
		if err != nil {
			return nil, err
		}
		manifests = append(append(manifests, manifest...), '\n')
	}
	return manifests, nil
}

func (i *Imported) secretID() object.ID {
	id := object.ID{Kind: object.Secret.Kind, Namespace: i.Namespace, Name: secretName(i.Installation)}
	if i.Folder != "" {
		id.Name = varsSecretName(i.Installation)
	}
	return id
}

func (im *importer) addChartSecret(ctx context.Context, i *Imported, secrets map[object.ID]map[string][]byte) error {
	if err := im.read(ctx, i); err != nil {
		return err
	}
	values := asValues(i.values)
	removeShared(values, catalog.MergeAsHelm(im.listed(i).Layers(&catalog.Release{Version: i.version}, nil)...))
	if len(leavesOf(values)) == 0 {
		return nil
	}
	text, err := edit.YAML(values)
	secrets[i.secretID()] = map[string][]byte{"values.yaml": text}
	return err
}

func (im *importer) addFolderSecrets(ctx context.Context, i *Imported, secrets map[object.ID]map[string][]byte) error {
	if _, err := im.readFolder(ctx, i); err != nil {
		return err
	}
	vars := map[string][]byte{}
	for name, value := range i.entry.Vars {
		if _, inRepository := im.listed(i).Spec.Vars[name]; !inRepository {
			vars[name] = []byte(value)
		}
	}
	if len(vars) > 0 {
		secrets[i.secretID()] = vars
	}
	if len(i.keys) == 0 {
		return nil
	}
	id := im.keySecretID()
	if secrets[id] == nil { // The keys that the agent has must stay.
		has, err := im.agentKeys(ctx)
		if err != nil {
			return err
		}
		secrets[id] = has
	}
	maps.Copy(secrets[id], i.keys)
	return nil
}

// agentKeys returns the data of the agent's Secret for keys, which is empty if there is no such Secret.
func (im *importer) agentKeys(ctx context.Context) (map[string][]byte, error) {
	keys := map[string][]byte{}
	holder, err := im.Client.Read(ctx, im.keySecretID(), "v1")
	if holder != nil {
		for key := range mapAt(holder.Object, "/data") {
			keys[key], _ = object.Data(holder, key)
		}
	}
	return keys, err
}
