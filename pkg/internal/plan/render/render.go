package render

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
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
	shadow *shadowing
	decrypter
	out     *Release
	tree    *tree.Tree
	overlay *kustomize.Overlay
	// vars is nil unless the entry substitutes.
	vars *vars.Set
	// jobFiles has the path of each file that an action names.
	jobFiles map[string]bool
	// filesRead has the files of the components, and written their text once it is needed.
	filesRead []string
	written   string
	// layers has all layers of the values, as they are written. The entry's start at firstOwn.
	layers   []api.Values
	firstOwn int
	// placeholders has the texts that stand for encrypted values, and secretKeys the keys of the values that are secret.
	placeholders, secretKeys []string
	// lookups has the cluster's answers, so that each rendering of a chart gets the same.
	lookups map[[4]string]map[string]any
	// readsSecret has the charts that have looked up a Secret, and chances what each chart has drawn, by component.
	readsSecret map[string]bool
	chances     map[string]chart.Chance
	// sources has what each component is made from.
	sources []*source
	// actionsSee has the names in the scope that actions and their Jobs could read.
	actionsSee map[string]bool
}

// Render renders a release for a cluster's entry. It is safe for concurrent
// use. Its error has a catalog.Errors, with every fault that it could find.
func Render(ctx context.Context, in Input) (*Release, error) {
	key, canShare := releaseKeyOf(in)
	if canShare {
		if shared := in.Cache.sharedRelease(key, in.Cluster); shared != nil {
			return shared, nil
		}
	}
	ctx, done := child.UntilLimit(ctx)
	defer done()
	r := newRenderer(ctx, in)
	if err := r.render(); err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		return nil, r.withoutDoubtful(r.out.report(err, r.harmlessText(err)))
	}
	r.trace()
	r.out.Known = &KnownSecrets{}
	r.out.unfinished = false
	if canShare && !r.seesCluster() {
		in.Cache.releases.LoadOrStore(key, r.out)
		return in.Cache.sharedRelease(key, in.Cluster), nil
	}
	return r.out, nil
}

func newRenderer(ctx context.Context, in Input) *renderer {
	release := in.Entry.Extend(in.Release)
	return &renderer{
		Input: in, ctx: ctx, platform: platformOf(in), release: release, out: newRelease(in, release), tree: tree.New(in.Files),
		jobFiles: map[string]bool{}, actionsSee: map[string]bool{},
		lookups: map[[4]string]map[string]any{}, readsSecret: map[string]bool{}, chances: map[string]chart.Chance{},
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
		Actions: spec.Actions, Patches: in.Entry.Spec.Patches, Images: in.Entry.Spec.Images, Mirrors: in.Cluster.Mirrors,
		Rules: slices.Concat(spec.Rules, in.Entry.Spec.Rules), Checks: spec.Checks,
		Requires: spec.Requires, DowngradeTo: spec.DowngradeTo,
		Settle:      cmp.Or(in.Entry.Spec.Settle, spec.Settle),
		FromCluster: release.FromCluster, unfinished: true,
	}
}

func (r *renderer) render() (err error) {
	if err := errors.Join(r.Entry.Clashes(r.Release), r.mergeValues()); err != nil {
		return err
	}
	r.mergeVars()
	if r.overlay, err = kustomize.NewOverlay(r.out.Patches, r.out.Images); err != nil {
		return err
	}
	err = errors.Join(r.checkValues(), r.loadActions(), r.renderComponents(), r.checkSecretVars())
	r.out.UnknownVars = r.vars.Unknown(r.out.NamedVars())
	r.out.Decrypted = r.decrypted()
	r.noteSecretKeys()
	if err != nil {
		return err
	}
	r.out.Inputs = r.inputs(func(c Component) string { return c.Inputs })
	r.out.formerInputs = r.inputs(func(c Component) string { return c.inputsFrom(c.Memo.Recipe) })
	return r.noteUnread()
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
	_, err = schemaTask.Run(r.ctx, child.Call{Place: file}, schemaCheck{file, data, r.out.Scope.Values, r.unknown(r.out.Scope.Values)})
	return err
}

func (r *renderer) inputs(ofComponent func(Component) string) string {
	summary := *r.out
	summary.Components = nil
	summary.Inputs = ""
	summary.Secrets = nil
	summary.Decrypted = nil
	summary.Derived = nil
	summary.SecretInputs = ""
	summary.Sources = nil
	summary.SecretVars = nil
	if !r.actionsSee["Cluster"] {
		summary.Scope.Cluster = ClusterScope{}
	}
	for _, c := range r.out.Components {
		summary.Components = append(summary.Components,
			Component{Name: c.Name, Timeout: c.Timeout, Rollout: c.Rollout, HooksAtOnce: c.HooksAtOnce, Inputs: ofComponent(c)})
	}
	return digest(summary)
}
