package images

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// imagesOf returns the images of a release's objects, hooks and actions, for hops from some versions. A chart may have
// other hooks in an upgrade than in an install, so it is rendered as both.
func (l *lister) imagesOf(planner plan.Planner, release *catalog.Release, froms []version.Version) ([]string, error) {
	install, err := l.cache.RenderInCluster(planner, release)
	if err != nil {
		return nil, err
	}
	renderings := []*render.Release{install}
	if slices.ContainsFunc(install.Components, render.Component.IsChart) {
		planner.Installed = install
		planner.Cache = &l.upgrades
		upgrade, err := planner.Render(release)
		if err != nil {
			l.warn("%s %s renders as an upgrade only in a cluster, so any image that only an upgrade has is not listed",
				planner.Entry.Name, release.Version)
		} else {
			renderings = append(renderings, upgrade)
		}
	}
	images := slices.Clone(release.ExtraImages())
	for _, rendered := range renderings {
		found := l.imagesIn(slices.Concat(rendered.Objects(), rendered.Hooks()))
		images = append(images, slices.DeleteFunc(found, rendered.UnknownVars.IsIn)...)
		for _, image := range rendered.UnknownImages() {
			l.fail(planner, release.Version.String(), fmt.Errorf("%s is made from variables that only the cluster has, "+
				"so it cannot be listed\n  set them under vars", rendered.Hider().Hide(image)))
		}
	}
	for _, a := range actionsOf(install) {
		for _, from := range froms {
			images = append(images, l.imagesOfAction(planner.Context, install, a, from)...)
		}
	}
	return slices.DeleteFunc(sortedSet(images), func(image string) bool {
		isSecret := sops.HasPlaceholder(image) || install.Hider().Hide(image) != image
		if isSecret {
			l.fail(planner, release.Version.String(), errors.New("an image is made from an encrypted value, so it cannot be listed\n"+
				"  write that value in the clear"))
		}
		return isSecret
	}), nil
}

func (l *lister) imagesIn(objects []*object.Object) (images []string) {
	for _, o := range objects {
		if o.ID.GroupKind() != object.CRD {
			found, _ := l.byHash.Get(o.Hash, func() ([]string, error) { return imageref.Find(o.Content().Object), nil })
			images = append(images, found...)
		}
	}
	return images
}

// actionsOf returns a release's actions, with those of its rollouts.
func actionsOf(release *render.Release) (actions []api.Action) {
	for _, a := range release.Actions {
		actions = append(actions, plan.Step{Verb: plan.Act, Action: a}.Actions()...)
	}
	for _, c := range release.Components {
		actions = append(actions, plan.Step{Rollout: c.Rollout}.Actions()...)
	}
	return actions
}

func (l *lister) imagesOfAction(ctx context.Context, release *render.Release, a api.Action, from version.Version) (images []string) {
	if a.From != "" && !catalog.Range(a.From).Contains(from) {
		return nil
	}
	// This stands for a unit, or for the live object that is patched.
	standIn := map[string]any{"metadata": map[string]any{"name": "unit", "namespace": release.Scope.Namespace}}
	moment := render.Moment{From: from, Unit: standIn, Object: standIn}
	var err error
	if catalog.FileOf(a) != "" {
		var objects []*object.Object
		objects, err = release.File(ctx, a, moment)
		images = l.imagesIn(objects)
	} else if a.Patch != nil && a.Patch.Select.Kind != object.Secret.Kind {
		var filled api.Action
		if filled, err = release.Fill(ctx, a, moment); err == nil {
			for _, part := range append(filled.Patch.JSON, filled.Patch.Merge) {
				images = append(images, imageref.Find(part)...)
			}
		}
	}
	written, _ := json.Marshal(a.Patch) // It was read from YAML.
	mayHaveImages := catalog.FileOf(a) != "" || bytes.Contains(bytes.ToLower(written), []byte("image"))
	if err != nil && mayHaveImages && !from.IsZero() {
		l.warn("%s %s: the images of the action %s are known only in a cluster, so name any under extraImages: %s",
			release.Scope.Name, release.Scope.Version, a.Name, terminal.Cause(err))
	}
	return images
}
