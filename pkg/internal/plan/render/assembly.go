package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

const defaultTimeout = "5m"

// assembly joins drafts into the release, in order.
type assembly struct {
	*renderer
	defined []manifest.Definition
	kinds   kinds
	objects map[object.ID]*object.Object
	hashes  map[string]bool
	patched []int
	// fresh has the drafts that were rendered now.
	fresh []*draft
}

func (a *assembly) add(d *draft) (err error) {
	if d.reused && !a.stillFits(d) {
		d.source.redraft = true
		if d, err = a.newDraft(d.source, a.platform, a.defined); err != nil {
			return err
		}
	}
	if !d.reused {
		if err = a.finish(d); err == nil {
			err = a.keepPasswords(d)
		}
		if err == nil {
			err = a.takeOver(d)
		}
	}
	repeats := d.Memo.Repeats
	spec := d.source.spec
	timeout, timeoutErr := time.ParseDuration(string(cmp.Or(spec.Timeout, defaultTimeout)))
	err = errors.Join(err, timeoutErr, a.dropRepeats(d))
	d.Name = spec.Name
	d.Timeout = timeout
	d.Rollout = spec.Rollout
	d.HooksAtOnce = spec.WaitBeforeHooks != nil && !*spec.WaitBeforeHooks
	if unchanged := d.reused && d.output == "" && slices.Equal(repeats, d.Memo.Repeats); !unchanged {
		d.Inputs = d.inputsFrom(d.content())
	}
	if !d.reused {
		a.carryOver(d)
	}
	a.patched = append(a.patched, d.Memo.Patched...)
	a.out.Components = append(a.out.Components, d.Component)
	if !d.reused || d.output != "" {
		a.fresh = append(a.fresh, d)
	}
	return err
}

// stillFits reports whether what a reused component took from the other components still holds: which kinds are
// namespaced, and the repeated objects that it left to earlier components.
func (a *assembly) stillFits(d *draft) bool {
	return !slices.ContainsFunc(d.Objects, a.kinds.misplaced) &&
		!slices.ContainsFunc(d.Hooks, func(h Hook) bool { return a.kinds.misplaced(h.Object) }) &&
		!slices.ContainsFunc(d.Memo.Repeats, func(hash string) bool { return !a.hashes[hash] })
}

func (a *assembly) finish(d *draft) error {
	docs := slices.Clip(d.docs)
	isHook := map[*manifest.Doc]bool{}
	for _, h := range d.hooks {
		docs = append(docs, h.Doc)
		isHook[h.Doc] = true
	}
	f := finisher{
		release: a.out, overlay: a.overlay, kinds: a.kinds, vars: a.vars,
		mayGenerate: func(doc *manifest.Doc) bool { return isHook[doc] },
	}
	objects, patched, err := f.finishAll(a.ctx, docs)
	err = errors.Join(err, a.openSecrets(objects), refuseUnapplied(objects))
	for i, h := range d.hooks {
		if o := objects[len(d.docs)+i]; o != nil {
			d.Hooks = append(d.Hooks, Hook{Events: h.Events, DeletePolicies: h.DeletePolicies, AfterWave: h.AfterWave, Object: o})
		}
	}
	d.Objects = withoutNil(objects[:len(d.docs)])
	d.Memo.Patched = patched
	return err
}

// redraft renders a chart again, with another chance.
func (a *assembly) redraft(d *draft, chance chart.Chance) (*draft, error) {
	again, err := a.draftWith(d.source, a.platform, a.defined, chance)
	if err != nil {
		return nil, err
	}
	return again, a.finish(again)
}

func (a *assembly) dropRepeats(d *draft) error {
	if a.objects == nil {
		a.objects = map[object.ID]*object.Object{}
		a.hashes = map[string]bool{}
	}
	kept := make([]*object.Object, 0, len(d.Objects))
	repeats := slices.Clone(d.Memo.Repeats)
	var errs []error
	for _, o := range d.Objects {
		switch first := a.objects[o.ID]; {
		case first == nil:
			a.objects[o.ID] = o
			kept = append(kept, o)
		case first.Hash != o.Hash:
			errs = append(errs, fmt.Errorf("%s: %s is also in %s, with other content; "+
				"remove one, or make them equal", o.Source, o.ID, first.Source))
		case a.hashes[o.Hash]:
			repeats = append(repeats, o.Hash)
		}
	}
	for _, o := range kept {
		a.hashes[o.Hash] = true
	}
	slices.Sort(repeats)
	d.Objects = kept
	d.Memo.Repeats = orNil(slices.Compact(repeats))
	return errors.Join(errs...)
}

func clusterScopedKinds(objects []*object.Object) []string {
	names := map[string]bool{}
	for _, o := range objects {
		if o.ID.Namespace == "" {
			names[o.ID.GroupKind().String()] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// refuseUnapplied refuses the objects that Flux would pass over. To apply one could overwrite what someone else keeps up,
// and to leave it out could prune it.
func refuseUnapplied(objects []*object.Object) error {
	var errs []error
	for _, o := range objects {
		if o == nil {
			continue
		}
		if mark := rules.Unapplied(o); mark != "" {
			errs = append(errs, fmt.Errorf("%s: %s has %s, and Hopwise applies all that a release has; "+
				"take the object out, or replace that mark by a rule with ignore, as with a patch", o.Source, o.ID, mark))
		}
	}
	return errors.Join(errs...)
}
