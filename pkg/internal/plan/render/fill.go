package render

import (
	"context"
	"errors"
	"maps"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Moment is what an action's templates see that is known only when it runs.
type Moment struct {
	// From is the installed version. On a first install it is zero, and .From is empty.
	From version.Version
	// Unit is a rollout's unit, and Object the live object that is being patched.
	Unit, Object map[string]any
}

// Fill fills in an action's templates, and checks the result. It leaves a patch's merge and json as they are when m has
// no Object, and always leaves the rollout's beforeEach and afterEach. Always pass the action as the release has it,
// never an action that Fill has returned: values must not be read as templates.
func (r *Release) Fill(ctx context.Context, a api.Action, m Moment) (api.Action, error) {
	fill := func(r *Release, m Moment) (api.Action, error) {
		f, err := r.newActionFiller(ctx, a, m)
		if err != nil {
			return a, err
		}
		filled, err := f.fill(a)
		if err != nil {
			return a, err
		}
		return filled, catalog.CheckAction(filled)
	}
	return traced(r, m, fill, func(filled, shadow api.Action) []string {
		if shadow.Name == "" {
			shadow = a // Then all that the templates have printed is secret.
		}
		both, _ := asJSON(map[string]any{"filled": filled, "shadow": shadow}) // An action holds JSON types only.
		return secret.Derived(both["filled"], both["shadow"])
	})
}

// actionFiller fills in one action.
type actionFiller struct {
	ctx   context.Context
	place string
	// patch is for a patch's merge and json, and is nil while there is no object.
	action, patch *filler
	mirrors       imageref.Mirrors
	errs          []error
}

func (r *Release) newActionFiller(ctx context.Context, a api.Action, m Moment) (*actionFiller, error) {
	values, valuesErr := asJSON(r.Scope.Values)
	unit, unitErr := asJSON(m.Unit)
	live, liveErr := asJSON(m.Object)
	scope := r.Scope.with(values)
	scope["From"] = m.From.String()
	if m.Unit != nil {
		scope["Unit"] = unit
	}
	f := &actionFiller{ctx: ctx, place: "action " + a.Name, action: &filler{scope: scope}, mirrors: r.Mirrors}
	if m.Object != nil {
		f.patch = &filler{scope: maps.Clone(scope)}
		f.patch.scope["Object"] = live
		if m.Unit == nil && a.Rollout != nil {
			f.patch.scope["Unit"] = live
		}
	}
	return f, errors.Join(valuesErr, unitErr, liveErr)
}

// fill changes nothing that a points to.
func (f *actionFiller) fill(a api.Action) (api.Action, error) {
	f.texts((*string)(&a.Timeout), &a.Approval)
	if copyIfSet(&a.Patch) {
		f.selector(&a.Patch.Select)
		f.patchContent(a.Patch)
	}
	if copyIfSet(&a.Delete) {
		f.selector(&a.Delete.Select)
	}
	if copyIfSet(&a.StorageVersion) {
		f.selector(&a.StorageVersion.Select)
	}
	if copyIfSet(&a.Wait) {
		f.conditions(&a.Wait.Until)
		f.texts((*string)(&a.Wait.Duration), (*string)(&a.Wait.For))
	}
	if copyIfSet(&a.Create) {
		f.conditions(&a.Create.Until, &a.Create.Failed)
	}
	if copyIfSet(&a.Verify) {
		f.conditions(&a.Verify.Expect)
		f.texts((*string)(&a.Verify.For))
	}
	if copyIfSet(&a.Rollout) {
		f.texts(&a.Rollout.Order)
		f.conditions(&a.Rollout.Done, &a.Rollout.Defer)
	}
	return a, errors.Join(f.errs...)
}

// copyIfSet points a field at a copy of its value, and reports whether the field is set.
func copyIfSet[T any](field **T) bool {
	if *field != nil {
		*field = new(**field)
	}
	return *field != nil
}

func (f *actionFiller) texts(fields ...*string) { f.each(filling{Place: f.place}, fields) }

func (f *actionFiller) conditions(fields ...*string) {
	f.each(filling{Place: f.place, IsCondition: true}, fields)
}

func (f *actionFiller) each(in filling, fields []*string) {
	for _, field := range fields {
		in.Text = *field
		filled, err := f.action.text(f.ctx, in)
		*field = filled
		f.errs = append(f.errs, err)
	}
}

func (f *actionFiller) selector(s *api.Selector) {
	written := *s
	f.texts(&s.APIVersion, &s.Kind, &s.Name, &s.Namespace, &s.Labels)
	f.conditions(&s.Where)
	emptied := func(before, after string) bool { return before != "" && after == "" }
	if emptied(written.Name, s.Name) || emptied(written.Labels, s.Labels) || emptied(written.Where, s.Where) {
		f.errs = append(f.errs, errors.New(f.place+": a field of select is empty once filled in, and would match every object; "+
			"set the value that it reads"))
	}
}

func (f *actionFiller) patchContent(p *api.Patch) {
	if f.patch == nil {
		return
	}
	operations := p.JSON
	p.Merge = f.fields(p.Merge)
	p.JSON = nil
	for _, operation := range operations {
		p.JSON = append(p.JSON, f.fields(operation))
	}
	if p.Select.Kind != object.Secret.Kind {
		for _, part := range append([]map[string]any{p.Merge}, p.JSON...) {
			f.mirrors.Rewrite(part)
		}
	}
}

func (f *actionFiller) fields(written map[string]any) map[string]any {
	if written == nil {
		return nil
	}
	filled, err := f.patch.fields(f.ctx, f.place, written)
	f.errs = append(f.errs, err)
	return filled
}
