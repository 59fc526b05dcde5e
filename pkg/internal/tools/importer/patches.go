package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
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
		if err := convert(renderer["kustomize"], &kustomize); err != nil {
			return fmt.Errorf("the postRenderers of %s: %w", i.Reconciler.ID, err)
		}
		if len(kustomize.PatchesStrategicMerge)+len(kustomize.PatchesJSON6902) > 0 {
			i.note("not carried over: the patchesStrategicMerge and patchesJson6902 of post-renderer %d; "+
				"write them as patches", n+1)
		}
		i.entry.Patches = append(i.entry.Patches, kustomize.Patches...)
		i.entry.Images = append(i.entry.Images, kustomize.Images...)
	}
	return i.addCommonMetadata()
}

func (i *Imported) addCommonMetadata() error {
	if metadata := mapAt(i.Reconciler.Content.Object, "/spec/commonMetadata"); len(metadata) > 0 {
		patch, err := edit.YAML(map[string]any{"kind": "Any", "metadata": merged(api.Values{"name": "any"}, metadata)})
		if err != nil {
			return err
		}
		i.entry.Patches = append(i.entry.Patches, api.KustomizePatch{Patch: string(patch), Target: &api.PatchTarget{Name: ".*"}})
	}
	return nil
}

// dropSecretPatches leaves out the patches with a text for which there is no reason to write it in the clear.
func (im *importer) dropSecretPatches(i *Imported) {
	var kept []api.KustomizePatch
	for n, patch := range i.entry.Patches {
		key := fmt.Sprintf("patches[%d]", n)
		if im.isCleared(key) || i.isHarmless(patch) {
			kept = append(kept, patch)
		} else {
			i.note("not carried over: patch %d, which may hold a password; "+
				"put that in a value or a variable, or if it holds none, import again with --clear '%s'", n+1, key)
		}
	}
	i.entry.Patches = kept
}

func (i *Imported) isHarmless(patch api.KustomizePatch) bool {
	roots, err := yamlfile.Parse("patch", []byte(patch.Patch))
	if err != nil {
		return false
	}
	// set has what the patch sets, by its place in the object.
	set := map[string]any{}
	for n, root := range roots {
		value, _ := yamlfile.Value(root) // Rendering reports what is wrong with it.
		if _, isJSONPatch := value.([]any); !isJSONPatch {
			set[strconv.Itoa(n)] = value
		}
		for k, operation := range object.Maps(map[string]any{"all": value}, "all") {
			set[fmt.Sprintf("%d.%d%s", n, k, strings.ReplaceAll(object.Text(operation, "path"), "~1", "/"))] = operation["value"]
		}
	}
	for place, value := range object.Leaves(set) {
		_, place, _ = strings.Cut(place[1:], "/")
		for _, text := range secret.Texts(value) {
			isDirective := strings.HasSuffix(place, "$patch")
			if !isDirective && !isAmount(value) && text != "" && !secret.IsHarmless("/"+place, text) && !secret.Mentions(i.chartText, text) {
				return false
			}
		}
	}
	return true
}

// skipsCRDs reports whether the old tool never writes the CRDs in the chart's crds/, as they are someone else's.
func (i *Imported) skipsCRDs() bool {
	switch r := i.Reconciler; i.Tool {
	case ArgoCD:
		return valueAt(r.Sources()[chartSourceOf(*r)], "/helm/skipCrds") == true
	case Flux:
		onInstall := r.Spec("install", "crds") == "Skip" || valueAt(r.Content.Object, "/spec/install/skipCRDs") == true
		return onInstall && !strings.HasPrefix(r.Spec("upgrade", "crds"), "Create")
	}
	return false
}

// leaveOutOthersObjects gives the entry patches that remove what the old tool did not apply, and that tool's own objects.
// Hopwise would repair those, and so start again what has been stopped.
func (i *Imported) leaveOutOthersObjects(chart output) error {
	if i.Reconciler == nil {
		return nil
	}
	i.leaveOutSkippedCRDs(chart.inCRDsFolder)
	if i.Tool == ArgoCD && chart.hasSkipped {
		i.leaveOut(api.PatchTarget{AnnotationSelector: object.ArgoHookAnnotation + "=Skip"})
	}
	if !slices.ContainsFunc(chart.ids, func(id object.ID) bool { return !gitops.IsToolObject(id) }) {
		return errors.New("its chart has only the old tool's own objects\n  import what those install")
	}
	for _, kind := range gitops.Kinds {
		if slices.ContainsFunc(chart.ids, func(id object.ID) bool { return id.GroupKind() == kind }) {
			i.leaveOut(api.PatchTarget{Group: kind.Group, Kind: kind.Kind})
			i.note("a patch leaves out each %s of the chart; import those by their own names", kind.Kind)
		}
	}
	return nil
}

func (i *Imported) leaveOut(target api.PatchTarget) {
	i.entry.Patches = append(i.entry.Patches, api.KustomizePatch{Patch: removingPatch, Target: &target})
}

// leaveOutSkippedCRDs gives the entry a patch that takes those CRDs out of the release.
func (i *Imported) leaveOutSkippedCRDs(inCRDsFolder []string) {
	if !i.skipsCRDs() || len(inCRDsFolder) == 0 {
		return
	}
	var patterns []string
	for _, name := range inCRDsFolder {
		patterns = append(patterns, regexp.QuoteMeta(name))
	}
	i.leaveOut(api.PatchTarget{Kind: object.CRD.Kind, Name: strings.Join(patterns, "|")})
	i.note("a patch leaves out the chart's CRDs, as the old tool skipped them: %s", terminal.Some(inCRDsFolder, 5))
}

// removingPatch takes whatever it targets out of a release.
const removingPatch = "{$patch: delete, apiVersion: v1, kind: Any, metadata: {name: any}}"
