package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// patch is a strategic merge patch or a JSON patch.
type patch struct {
	name       string
	merge      map[string]any
	operations string
	options    map[string]bool
	// own is the object that a patch with no target names.
	own                 *unstructured.Unstructured
	id                  *types.SelectorRegex
	labels, annotations labels.Selector
}

// parsePatch returns a patch for each document.
func parsePatch(name string, spec api.KustomizePatch) ([]*patch, error) {
	roots, err := yamlfile.Parse(name, []byte(spec.Patch))
	if err != nil {
		return nil, err
	}
	var all []*patch
	for _, root := range roots {
		p := &patch{name: name, options: spec.Options}
		value, err := yamlfile.Value(root)
		if err == nil {
			err = p.set(value, spec.Target)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, p)
	}
	return all, nil
}

func (p *patch) set(value any, target *api.PatchTarget) error {
	switch value := value.(type) {
	case map[string]any:
		p.merge = value
	case []any:
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		p.operations = string(data)
	default:
		return errors.New("it is neither an object nor a list of operations; write one of those")
	}
	if target != nil {
		return p.setTarget(*target)
	}
	p.own = &unstructured.Unstructured{Object: p.merge}
	kind := p.own.GroupVersionKind()
	if kind.Kind == "" || p.own.GetName() == "" {
		return errors.New("it names no object; give it a target, or an apiVersion, kind and metadata.name")
	}
	return p.setTarget(api.PatchTarget{
		Group: "(" + regexp.QuoteMeta(kind.Group) + ")", Kind: regexp.QuoteMeta(kind.Kind),
		Name: regexp.QuoteMeta(p.own.GetName()), Namespace: regexp.QuoteMeta(p.own.GetNamespace()),
	})
}

func (p *patch) setTarget(t api.PatchTarget) error {
	var errs [3]error
	id := resid.ResId{Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace}
	p.id, errs[0] = types.NewSelectorRegex(&types.Selector{ResId: id})
	p.labels, errs[1] = labels.Parse(t.LabelSelector)
	p.annotations, errs[2] = labels.Parse(t.AnnotationSelector)
	if err := errors.Join(errs[:]...); err != nil {
		return fmt.Errorf("%w; correct its target", err)
	}
	return nil
}

func (p *patch) selects(doc *manifest.Doc) bool {
	kind := doc.GroupVersionKind()
	matchesNamespace := func() bool {
		return p.id.MatchNamespace(doc.GetNamespace()) || (p.own != nil && doc.GetNamespace() == "")
	}
	return p.id.MatchGvk(resid.Gvk{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}) &&
		p.id.MatchName(doc.GetName()) && matchesNamespace() &&
		p.labels.Matches(labels.Set(doc.GetLabels())) && p.annotations.Matches(labels.Set(doc.GetAnnotations()))
}

func (p *patch) apply(r *resource.Resource) error {
	if p.merge == nil {
		// This adds annotations, as kustomize does, so that an operation may add one to an object that has none.
		r.StorePreviousId()
		return r.ApplyFilter(patchjson6902.Filter{Patch: p.operations})
	}
	merge, err := toResource(p.merge)
	if err != nil {
		return err
	}
	if p.options["allowNameChange"] {
		merge.AllowNameChange()
	}
	if p.options["allowKindChange"] {
		merge.AllowKindChange()
	} else {
		merge.SetKind(r.GetKind())
	}
	merge.SetApiVersion(r.GetApiVersion())
	return r.ApplySmPatch(merge)
}

// Unmatched returns an error for each patch that has no target and is not in matched. It skips a patch if mayCome
// reports that an object of the patch's kind may come later.
func (o *Overlay) Unmatched(matched []int, mayCome func(kind string) bool) error {
	var errs []error
	for i, p := range o.patches {
		if p.own != nil && !slices.Contains(matched, i) && !mayCome(p.own.GetKind()) {
			errs = append(errs, fmt.Errorf("%s: the release has no %s %s; "+
				"correct the patch, or give it a target, which may match nothing",
				p.name, p.own.GetKind(), p.own.GetName()))
		}
	}
	return errors.Join(errs...)
}
