package importer

import (
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// kustomization has the fields of a kustomization.yaml that import writes.
type kustomization struct {
	Resources         []string             `json:"resources"`
	Components        []string             `json:"components,omitempty"`
	Namespace         string               `json:"namespace,omitempty"`
	NamePrefix        string               `json:"namePrefix,omitempty"`
	NameSuffix        string               `json:"nameSuffix,omitempty"`
	Labels            []labelSet           `json:"labels,omitempty"`
	CommonAnnotations map[string]string    `json:"commonAnnotations,omitempty"`
	Images            []api.Image          `json:"images,omitempty"`
	Replicas          []replicaCount       `json:"replicas,omitempty"`
	Patches           []api.KustomizePatch `json:"patches,omitempty"`
	BuildMetadata     []string             `json:"buildMetadata,omitempty"`
}

type labelSet struct {
	Pairs            map[string]string `json:"pairs"`
	IncludeSelectors bool              `json:"includeSelectors,omitempty"`
	IncludeTemplates bool              `json:"includeTemplates,omitempty"`
}

type replicaCount struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

const kustomizationFile = "kustomization.yaml"

// kustomizationFor returns a release's one file. The parameter top leads from the release to the top of the repository.
func (i *Imported) kustomizationFor(resources []string, f *folder, top string) (map[string][]byte, error) {
	k := f.overlay
	k.Components = nil
	for _, name := range resources {
		k.Resources = append(k.Resources, path.Join(top, name))
	}
	for _, name := range f.overlay.Components {
		k.Components = append(k.Components, path.Join(top, f.path, name))
	}
	k.Patches = slices.Concat(i.entry.Patches, i.withoutToolObjects())
	text, err := edit.YAML(k)
	return map[string][]byte{kustomizationFile: append([]byte(i.header()+"\n"), text...)}, err
}

// withoutToolObjects returns the patches that leave out the old tool's own objects, if the folder may have any.
func (i *Imported) withoutToolObjects() []api.KustomizePatch {
	if inventory := i.Reconciler.Inventory(); inventory != nil && !slices.ContainsFunc(inventory, gitops.IsToolObject) {
		return nil
	}
	return []api.KustomizePatch{
		{Patch: removingPatch, Target: &api.PatchTarget{Group: `.*\.fluxcd\.io|fluxcd\.controlplane\.io`}},
		{Patch: removingPatch, Target: &api.PatchTarget{Group: gitops.Application.Group, Kind: "Application|ApplicationSet|AppProject"}},
	}
}
