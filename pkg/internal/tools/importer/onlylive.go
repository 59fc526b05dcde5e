package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// listOnlyLive names the objects and fields that the old tool installed, and that the release lacks.
// An adoption sees neither, as it looks only at what the release sets.
func (im *importer) listOnlyLive(ctx context.Context, i *Imported, release *render.Release) error {
	rendered := append(release.Objects(), release.Hooks()...)
	installed := i.installedObjects()
	for _, id := range slices.SortedFunc(maps.Keys(installed), object.ID.Compare) {
		at := slices.IndexFunc(rendered, func(o *object.Object) bool {
			return o.ID == id || o.ID == object.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}
		})
		if at >= 0 {
			if lost := missingFields("", installed[id], rendered[at].Content().Object); len(lost) > 0 {
				i.Differences = append(i.Differences, describeLoss(rendered[at].ID, lost))
			}
			continue
		}
		live, err := im.Client.Read(ctx, id, "")
		if err != nil {
			return err
		}
		if live != nil {
			i.Differences = append(i.Differences, object.IDOf(live).String()+" is only in the cluster, and would be left as it is")
		}
	}
	return nil
}

func describeLoss(id object.ID, paths []string) string {
	const shown = 3
	list := terminal.Some(paths, shown)
	return fmt.Sprintf("%s would lose %s, which only Helm's record has, as from a post-renderer", id, list)
}

// installedObjects returns the objects that the old tool knows of. Only Helm records their content.
func (i *Imported) installedObjects() map[object.ID]map[string]any {
	all := map[object.ID]map[string]any{}
	if r := i.running(); r != nil {
		// Helm has accepted this manifest, so an error here only means that our parser is stricter.
		roots, _ := yamlfile.ParseLastWins("manifest", []byte(r.Manifest))
		docs, _ := manifest.FromNodes("manifest", roots)
		for _, doc := range docs {
			id := object.IDOf(&doc.Unstructured)
			id.Namespace = cmp.Or(id.Namespace, i.Namespace)
			all[id] = doc.Object
		}
	} else if i.Reconciler != nil {
		for _, id := range i.Reconciler.Inventory() {
			if i.Folder == "" || !gitops.IsToolObject(id) {
				all[id] = nil
			}
		}
	}
	return all
}

// notContent has the fields that rendering moves or drops.
var notContent = []string{".metadata.namespace", ".stringData", ".status"}

// missingFields returns the paths in recorded that rendered lacks.
func missingFields(at string, recorded, rendered any) (paths []string) {
	switch recorded := recorded.(type) {
	case map[string]any:
		others, _ := rendered.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(recorded)) {
			if !object.IsToolMark(key) && !slices.Contains(notContent, at+"."+key) {
				paths = append(paths, missingFields(at+"."+key, recorded[key], others[key])...)
			}
		}
	case []any:
		others, _ := rendered.([]any)
		for n, item := range recorded {
			paths = append(paths, missingFields(fmt.Sprintf("%s[%d]", at, n), item, counterpart(item, n, others))...)
		}
	default:
		if recorded != nil && recorded != "" && rendered == nil {
			paths = []string{at}
		}
	}
	return paths
}

// counterpart finds the item of others that matches the nth item of a list. It prefers the item at the same index, as
// names may repeat.
func counterpart(item any, n int, others []any) any {
	nameOf := func(item any) string {
		content, _ := item.(map[string]any)
		return object.Text(content, "name")
	}
	name := nameOf(item)
	sameAtIndex := n < len(others) && nameOf(others[n]) == name
	if name != "" && !sameAtIndex {
		n = slices.IndexFunc(others, func(other any) bool { return nameOf(other) == name })
	}
	if n < 0 || n >= len(others) {
		return nil
	}
	return others[n]
}
