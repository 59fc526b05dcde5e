package render

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// renderer is one call of Render.
type renderer struct {
	Input
	ctx      context.Context
	platform Platform
	// release is the catalog's release, with what the entry adds.
	release *catalog.Release
	// shadow is set for a shadow rendering, in which the secret values are altered.
	shadow bool
	decrypter
	out     *Release
	tree    *tree.Tree
	overlay *kustomize.Overlay
	// jobFiles has the path of each file that an action names.
	jobFiles map[string]bool
	// drafted has the names of the components that were not taken from an earlier rendering.
	drafted map[string]bool
	// actionsSee has the names in the scope that actions and their Jobs could read.
	actionsSee map[string]bool
}

// Render renders a release for a cluster's entry. It is safe for concurrent
// use. Its error has a catalog.Errors, with every fault that it could find.
func Render(ctx context.Context, in Input) (*Release, error) {
	ctx, done := child.UntilLimit(ctx)
	defer done()
	r := newRenderer(ctx, in)
	if err := r.render(); err != nil {
		return nil, r.hideDerived(r.out.report(cmp.Or(context.Cause(ctx), err)))
	}
	r.trace()
	return r.out, nil
}

func newRenderer(ctx context.Context, in Input) *renderer {
	release := in.Entry.Extend(in.Release)
	in.Unchecked = in.Unchecked || (in.Live == nil && len(in.Entry.Encrypted()) > 0)
	return &renderer{
		Input: in, ctx: ctx, platform: platformOf(in), release: release, out: newRelease(in, release), tree: tree.New(in.Files),
		jobFiles: map[string]bool{}, drafted: map[string]bool{}, actionsSee: map[string]bool{},
	}
}

func newRelease(in Input, release *catalog.Release) *Release {
	spec := release.Spec
	return &Release{
		Scope: Scope{
			Version: in.Release.Version, Name: in.Entry.Name,
			Product: in.Release.Product.Name, Namespace: in.Entry.Namespace(in.Release.Product),
			Cluster: ClusterScope{Name: in.Cluster.Name, Labels: in.Cluster.Labels},
		},
		Actions: spec.Actions, Patches: in.Entry.Spec.Patches, Images: in.Entry.Spec.Images,
		Rules: slices.Concat(spec.Rules, in.Entry.Spec.Rules), Checks: spec.Checks,
		Requires: spec.Requires, DowngradeTo: spec.DowngradeTo,
		Settle:      cmp.Or(in.Entry.Spec.Settle, spec.Settle),
		FromCluster: release.FromCluster,
	}
}

func (r *renderer) render() (err error) {
	if err := errors.Join(r.Entry.Clashes(r.Release), r.mergeValues()); err != nil {
		return err
	}
	if r.overlay, err = kustomize.NewOverlay(r.out.Patches, r.out.Images); err != nil {
		return err
	}
	err = errors.Join(r.checkValues(), r.loadActions(), r.renderComponents())
	r.out.Decrypted = r.decrypted()
	if err != nil {
		return err
	}
	r.out.Inputs = r.inputs()
	return nil
}

func (r *renderer) checkValues() error {
	file := path.Join(r.Release.Dir, schema.File)
	// A chart's own schema is for its values, with its defaults.
	if r.Unchecked || !r.tree.Has(file) || chart.Is(r.tree, r.Release.Dir) {
		return nil
	}
	data, err := r.tree.Read(file)
	if err != nil {
		return err
	}
	_, err = schemaTask.Run(r.ctx, child.Call{Place: file}, schemaCheck{file, data, r.out.Scope.Values})
	return err
}

func (r *renderer) inputs() string {
	summary := *r.out
	summary.Components = nil
	summary.Secrets = nil
	summary.Decrypted = nil
	summary.SecretInputs = ""
	if !r.actionsSee["Cluster"] {
		summary.Scope.Cluster = ClusterScope{}
	}
	for _, c := range r.out.Components {
		summary.Components = append(summary.Components,
			Component{Name: c.Name, Timeout: c.Timeout, Rollout: c.Rollout, HooksAtOnce: c.HooksAtOnce, Inputs: c.Inputs})
	}
	return digest(summary)
}
