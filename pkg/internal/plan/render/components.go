package render

import (
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// renderComponents drafts every component before it finishes any, because the CRDs of one component decide which
// objects of another component are namespaced.
func (r *renderer) renderComponents() error {
	var sources []*source
	var errs []error
	for _, spec := range r.release.Spec.Components {
		if s, err := r.findSource(spec); err != nil {
			errs = append(errs, err)
		} else {
			sources = append(sources, s)
		}
	}
	r.sources = sources
	drafts, err := r.draftAll(sources)
	errs = append(errs, err)
	for _, d := range drafts {
		r.filesRead = append(r.filesRead, d.Reads...)
	}
	a := assembly{renderer: r, defined: definitions(drafts), kinds: newKinds(r.Live, definitions(drafts))}
	for _, d := range drafts {
		errs = append(errs, a.add(d))
		if len(a.objects) > manifest.MaxObjects {
			return manifest.TooMany(r.Release.Dir)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for _, d := range a.fresh {
		r.addToCache(d)
	}
	if len(a.objects) == 0 && len(r.unseen) == 0 {
		return fmt.Errorf("%s: the release renders no objects, and would delete all that is installed; "+
			"add its manifests, or uninstall with absent: true", r.Release.Dir)
	}
	return r.overlay.Unmatched(a.patched, r.out.jobsMention)
}

// draftAll leaves the charts for last, since they see the CRDs of the whole release. It drafts a chart again if a later
// chart brought a CRD that the earlier chart asked about.
func (r *renderer) draftAll(sources []*source) ([]*draft, error) {
	drafts := make([]*draft, len(sources))
	errs := make([]error, len(sources))
	others := func(i int) []manifest.Definition { return definitions(slices.Concat(drafts[:i], drafts[i+1:])) }
	for _, charts := range []bool{false, true} {
		for i, s := range sources {
			if (s.format == helmChart) == charts {
				drafts[i], errs[i] = r.draft(s, others(i))
			}
		}
	}
	for i, d := range drafts {
		if len(d.Memo.Asked) > 0 && !r.madeFrom(d.source, &d.Component, others(i)) {
			drafts[i], errs[i] = r.draft(d.source, others(i))
		}
	}
	return drafts, errors.Join(errs...)
}

// draft reuses or renders one component. The others argument lists the CRDs of the release's other components.
func (r *renderer) draft(s *source, others []manifest.Definition) (*draft, error) {
	if d := r.reuse(s, others); d != nil {
		return d, r.reopen(d.Component)
	}
	return r.newDraft(s, r.platform, others)
}

func definitions(drafts []*draft) []manifest.Definition {
	var all []manifest.Definition
	for _, d := range drafts {
		if d != nil {
			all = append(all, d.Memo.Defines...)
		}
	}
	return all
}
