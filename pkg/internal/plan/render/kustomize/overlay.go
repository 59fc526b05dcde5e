package kustomize

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// Overlay is a cluster's patches and images. It works on one object at a time, so that its cost depends on the objects
// that it changes, and the other objects stay as they are.
type Overlay struct {
	patches []*patch
	images  []kio.Filter
}

var imageVolumes = types.FsSlice{
	{Path: "spec/volumes[]/image/reference"},
	{Path: "spec/template/spec/volumes[]/image/reference"},
	{Path: "spec/jobTemplate/spec/template/spec/volumes[]/image/reference"},
}

// NewOverlay parses inline patches.
func NewOverlay(patches []api.KustomizePatch, images []api.Image) (*Overlay, error) {
	o := &Overlay{}
	for i, p := range patches {
		parsed, err := parsePatch(fmt.Sprintf("the cluster's patch %d", i+1), p)
		if err != nil {
			return nil, err
		}
		o.patches = append(o.patches, parsed...)
	}
	for _, i := range images {
		image := types.Image{Name: i.Name, NewName: i.NewName, NewTag: i.NewTag, TagSuffix: i.TagSuffix, Digest: i.Digest}
		o.images = append(o.images, imagetag.LegacyFilter{ImageTag: image}, imagetag.Filter{ImageTag: image, FsSlice: imageVolumes})
	}
	return o, nil
}

// Touches reports whether Apply has anything to do.
func (o *Overlay) Touches(doc *manifest.Doc) bool {
	return slices.ContainsFunc(o.patches, func(p *patch) bool { return p.selects(doc) }) ||
		(len(o.images) > 0 && hasContainers(doc.Object))
}

// Apply changes doc, and leaves its Object nil if a patch deletes it. It returns
// the numbers of the patches that matched, for Unmatched. Like Build, it is for a child process.
func (o *Overlay) Apply(doc *manifest.Doc) (matched []int, err error) {
	for i, p := range o.patches {
		if !p.selects(doc) {
			continue
		}
		matched = append(matched, i)
		if err := edit(doc, p.name, p.apply); err != nil || doc.Object == nil {
			return matched, err
		}
	}
	if len(o.images) > 0 && hasContainers(doc.Object) {
		err = edit(doc, "the cluster's images", o.setImages)
	}
	return matched, err
}

func (o *Overlay) setImages(r *resource.Resource) error {
	for _, filter := range o.images {
		if err := r.ApplyFilter(filter); err != nil {
			return err
		}
	}
	return nil
}

func hasContainers(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasContainers)
	case map[string]any:
		for key, child := range value {
			_, isList := child.([]any)
			isContainerList := isList && (key == "containers" || key == "initContainers")
			if isContainerList || hasContainers(child) {
				return true
			}
		}
	}
	return false
}

func edit(doc *manifest.Doc, name string, change func(*resource.Resource) error) error {
	r, err := toResource(doc.Object)
	if err == nil {
		err = change(r)
	}
	if err != nil {
		return doc.Errorf("%s cannot be applied: %s; correct it, or narrow its target", name, brief(err))
	}
	if r.IsNilOrEmpty() {
		doc.Object = nil
		return nil
	}
	r.RemoveBuildAnnotations()
	doc.Object, err = content(r)
	return err
}

func toResource(fields map[string]any) (*resource.Resource, error) {
	node, err := kyaml.Parse(string(manifest.AppendYAML(nil, fields)))
	if err != nil {
		return nil, err
	}
	return &resource.Resource{RNode: *node}, nil
}
