package status

import (
	"context"
	"reflect"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/redact"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Redactor knows the secrets that a message could quote. Its zero value knows none.
type Redactor struct {
	releases []*render.Release
	values   []render.Layer
	secrets  *redact.Secrets
}

// Know sets the releases, any of which may be nil, and the layers of valuesFrom.
func (r *Redactor) Know(releases []*render.Release, values []render.Layer) {
	if !slices.Equal(releases, r.releases) || !reflect.DeepEqual(values, r.values) {
		*r = Redactor{releases: releases, values: values}
	}
}

// Hide makes text fit for a status, a log or an event.
func (r *Redactor) Hide(text string) string {
	if text == "" {
		return ""
	}
	return terminal.Clip(r.Secrets().Hide(text), maxMessage)
}

// Secrets returns all secrets that the redactor knows.
func (r *Redactor) Secrets() *redact.Secrets {
	if r.secrets != nil {
		return r.secrets
	}
	r.secrets = &redact.Secrets{}
	for _, layer := range r.values {
		if layer.Secret {
			r.secrets.AddValues(map[string]any(layer.Values))
		}
	}
	for _, release := range r.releases {
		if release != nil {
			r.add(release)
		}
	}
	return r.secrets
}

func (r *Redactor) add(release *render.Release) {
	for _, text := range slices.Concat(release.Secrets, release.Decrypted) {
		r.secrets.AddValues(text)
	}
	for _, c := range release.Components {
		r.secrets.AddDerived(c.Memo.Derived)
	}
	objects := append(release.Objects(), release.Hooks()...)
	// Commands that a status gives must stay whole.
	r.secrets.AddPublic(release.Scope.Name, release.Scope.Namespace, release.Scope.Version.String())
	for _, a := range release.Actions {
		r.secrets.AddPublic(a.Name)
		if catalog.FileOf(a) != "" {
			// Rendering has already run this template once, so the template is known to end.
			own, _ := release.File(context.Background(), a, render.Moment{From: release.Scope.Version})
			objects = append(objects, own...)
		}
	}
	r.secrets.AddObjects(objects)
}
