package importer

import (
	"encoding/json"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// addPostRenderers gives the entry a HelmRelease's patches and images, and its commonMetadata as a patch.
func (i *Imported) addPostRenderers() error {
	content := i.Reconciler.Content.Object
	for n, renderer := range object.Maps(content, "spec", "postRenderers") {
		var kustomize struct {
			Patches                                []api.KustomizePatch
			Images                                 []api.Image
			PatchesStrategicMerge, PatchesJSON6902 []any
		}
		data, _ := json.Marshal(renderer["kustomize"]) // It was read from JSON.
		if err := json.Unmarshal(data, &kustomize); err != nil {
			return fmt.Errorf("the postRenderers of %s: %w", i.Reconciler.ID, err)
		}
		if len(kustomize.PatchesStrategicMerge)+len(kustomize.PatchesJSON6902) > 0 {
			i.note("not carried over: the patchesStrategicMerge and patchesJson6902 of post-renderer %d; "+
				"write them as patches", n+1)
		}
		i.entry.Patches = append(i.entry.Patches, kustomize.Patches...)
		i.entry.Images = append(i.entry.Images, kustomize.Images...)
	}
	if metadata := mapAt(content, "/spec/commonMetadata"); len(metadata) > 0 {
		patch, err := edit.YAML(map[string]any{"kind": "Any", "metadata": merged(api.Values{"name": "any"}, metadata)})
		if err != nil {
			return err
		}
		i.entry.Patches = append(i.entry.Patches, api.KustomizePatch{Patch: string(patch), Target: &api.PatchTarget{Name: ".*"}})
	}
	return nil
}

// dropSecretPatches leaves out the patches that would put a password in the cluster file.
func (i *Imported) dropSecretPatches() {
	number := 0
	i.entry.Patches = slices.DeleteFunc(i.entry.Patches, func(patch api.KustomizePatch) bool {
		secret := holdsSecret(patch) || containsAny(patch.Patch, passwordsOf(i.secretValues))
		number++
		if secret {
			i.note("not carried over: patch %d of the post-renderers, which may hold a password; "+
				"put that in a value, or keep it in a Secret of its own", number)
		}
		return secret
	})
}

func holdsSecret(patch api.KustomizePatch) bool {
	roots, err := yamlfile.Parse("patch", []byte(patch.Patch))
	if err != nil {
		return secretInText.MatchString(patch.Patch)
	}
	for _, root := range roots {
		value, _ := yamlfile.Value(root) // Rendering reports what is wrong with it.
		content := api.Values{"patch": value}
		targetsSecret := patch.Target != nil && patch.Target.Kind == "Secret"
		ofSecret := targetsSecret || object.Text(content, "patch", "kind") == "Secret"
		for _, l := range leavesOf(content) {
			if l.looksSecret() || (ofSecret && setsSecretData.MatchString(l.String()+l.sibling("path"))) {
				return true
			}
		}
	}
	return false
}
