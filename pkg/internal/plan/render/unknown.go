package render

import (
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// unknown says which of a component's values only the cluster knows.
func (r *renderer) unknown(values map[string]any) (u reads.Unknown) {
	if r.Live != nil || !r.Entry.HasUnknownValues() {
		return u
	}
	if u.Open = len(r.Entry.Spec.ValuesFrom) > 0; u.Open {
		u.Given = values
	}
	for _, leaf := range reads.Leaves(values) {
		// A component's own values may have taken a placeholder into a longer text.
		text := strings.Join(secret.Texts(leaf.In(values)), " ")
		if slices.ContainsFunc(r.placeholders, func(placeholder string) bool { return secret.Mentions(text, placeholder) }) {
			u.Placeholders = append(u.Placeholders, leaf)
		}
	}
	return u
}

// withoutDoubtful leaves out the faults that may come from values which only the cluster knows. If that is all of them, it
// returns them as a GuessError.
func (r *renderer) withoutDoubtful(err error) error {
	faults, isPlain := err.(catalog.Errors) //nolint:errorlint // A limit or another guess wraps its faults.
	if !isPlain || r.Live != nil || !r.Entry.HasUnknownValues() || r.overlay == nil {
		return err
	}
	if sure := slices.DeleteFunc(slices.Clone(faults), r.isDoubtful); len(sure) > 0 {
		return sure
	}
	if len(r.Entry.Spec.ValuesFrom) > 0 {
		return GuessError{faults, noValuesFrom}
	}
	return GuessError{faults, placeholders}
}

// isDoubtful reports whether the template of a fault reads such a value on its way there.
func (r *renderer) isDoubtful(fault catalog.Error) bool {
	file := fault.Place.File
	if path.Base(file) == schema.File { // A schema has left out its doubtful faults.
		return false
	}
	focus := chart.Focus{File: file, Line: fault.Place.Line}
	// The lines of a fault in the output are not the template's.
	if strings.Contains(fault.Error(), "once filled in") || strings.Contains(fault.Error(), "the template's output") {
		focus.Line = 0
	}
	for _, s := range r.sources {
		inChart := s.format == helmChart && strings.HasPrefix(file, s.path+"/")
		if inChart || (s.format != helmChart && template.IsTemplate(file) && !r.jobFiles[file]) {
			result, err := r.readsOf(s, []string{file}, focus)
			return err != nil || slices.ContainsFunc(result.Values, r.unknown(s.values).Affects)
		}
	}
	if r.jobFiles[file] || !manifestName.MatchString(file) || r.isOwn(file) || slices.Contains(r.Cluster.Files, file) {
		return r.specIsDoubtful(fault)
	}
	return false
}

// specIsDoubtful is isDoubtful for a fault that is in no component's template.
func (r *renderer) specIsDoubtful(fault catalog.Error) bool {
	if strings.Contains(fault.Message, "is not there") {
		return false
	}
	unknown := r.unknown(r.out.Scope.Values)
	result, err := r.specReads()
	// The cluster's values may also turn on the objects that a patch is for.
	lacksObjects := unknown.Open && (strings.Contains(fault.Message, "no objects") || strings.Contains(fault.Message, "patch"))
	return err != nil || lacksObjects || slices.ContainsFunc(result.Values, unknown.Affects)
}
