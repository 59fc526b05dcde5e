package hook

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

const (
	argoHook   = object.ArgoHookAnnotation
	argoPolicy = "argocd.argoproj.io/hook-delete-policy"
)

// A sync is an install, an upgrade or a rollback: Argo CD does not tell them apart. But a rollback would run the old
// release's migration a second time, so these events leave rollbacks out.
var (
	argoEvents = map[string][]string{
		"PreSync": {"pre-install", "pre-upgrade"}, "PostSync": {"post-install", "post-upgrade"},
		"PreDelete": {"pre-delete"}, "PostDelete": {"post-delete"}, "Skip": nil,
	}
	argoPolicies = map[string]string{"BeforeHookCreation": BeforeCreation, "HookSucceeded": Succeeded, "HookFailed": Failed}
)

// fromArgo reads Argo CD's hook annotations, and refuses a hook that Hopwise cannot run as asked. The ordinary argument
// lists the other objects of the component.
func fromArgo(doc *manifest.Doc, ordinary []*manifest.Doc) (Hook, error) {
	h := Hook{Doc: doc, weight: number(doc, object.WaveAnnotation), byArgo: true}
	for _, phase := range words(doc, argoHook) {
		if phase == "Sync" {
			phase, h.AfterWave = placeOfSync(h.weight, ordinary)
		}
		events, known := argoEvents[phase]
		if phase == "SyncFail" {
			return Hook{}, doc.Errorf(`Hopwise cannot run a hook at "SyncFail"; take the object out, ` +
				"and use notify to hear of a failure, or onFailure: rollback to undo it")
		}
		if !known {
			return Hook{}, doc.Errorf("Hopwise cannot run a hook at %q; "+
				"use PreSync, Sync, PostSync, PreDelete, PostDelete or Skip", phase)
		}
		h.Events = append(h.Events, events...)
	}
	for _, word := range words(doc, argoPolicy) {
		policy, known := argoPolicies[word]
		if !known {
			return Hook{}, doc.Errorf("%q is no delete policy; use BeforeHookCreation, HookSucceeded or HookFailed", word)
		}
		h.DeletePolicies = append(h.DeletePolicies, policy)
	}
	if len(h.DeletePolicies) == 0 {
		h.DeletePolicies = []string{BeforeCreation}
	}
	return h, nil
}

// placeOfSync returns the phase that keeps a Sync hook's place among the waves. Between two waves, it is a PostSync hook
// of the waves up to its own.
func placeOfSync(wave int, ordinary []*manifest.Doc) (phase string, afterWave *int) {
	later := func(doc *manifest.Doc) bool { return number(doc, object.WaveAnnotation) > wave }
	switch {
	case !slices.ContainsFunc(ordinary, later):
		return "PostSync", nil
	case !slices.ContainsFunc(ordinary, func(doc *manifest.Doc) bool { return !later(doc) }):
		return "PreSync", nil
	}
	return "PostSync", &wave
}
