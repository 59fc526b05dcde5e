package render

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// loadActions reads each action's file, and parses every template, so that a fault shows before any hop.
func (r *renderer) loadActions() error {
	var errs []error
	for _, a := range r.release.Spec.Actions {
		errs = append(errs, r.loadAction(a, r.release.Place("actions."+a.Name).String(), false))
	}
	for _, c := range r.release.Spec.Components {
		errs = append(errs, r.loadUnitActions(c.Rollout, r.release.Place("components."+c.Name).String()))
	}
	return errors.Join(errs...)
}

func (r *renderer) loadUnitActions(rollout *api.Rollout, place string) error {
	if rollout == nil {
		return nil
	}
	var errs []error
	for _, a := range slices.Concat(rollout.BeforeEach, rollout.AfterEach) {
		errs = append(errs, r.loadAction(a, place, true))
	}
	return errors.Join(errs...)
}

func (r *renderer) loadAction(a api.Action, place string, forUnit bool) error {
	m := Moment{Object: map[string]any{}}
	if forUnit {
		m.Unit = map[string]any{}
	}
	f, err := r.out.newActionFiller(r.ctx, a, m)
	if err != nil {
		return err
	}
	f.place = place + ": " + f.place
	f.action.dryRun = true
	f.patch.dryRun = true
	_, err = f.fill(a)
	_, fillErr := r.out.Fill(r.ctx, a, m)
	err = errors.Join(err, limitOnly(fillErr), r.loadFile(a, m, f), r.loadUnitActions(a.Rollout, place))
	for _, name := range slices.Concat(f.action.sees, f.patch.sees) {
		r.actionsSee[name] = true
	}
	return err
}

func (r *renderer) loadFile(a api.Action, m Moment, f *actionFiller) error {
	name := catalog.FileOf(a)
	if name == "" {
		return nil
	}
	file := r.release.Path(name)
	r.jobFiles[file] = true
	data, err := r.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %s is not there; commit it, or correct the path", f.place, file)
	} else if err != nil {
		return err
	}
	if data, err = yamlfile.Text(data); err != nil {
		return yamlfile.InFile(file, err)
	}
	if r.out.Jobs == nil {
		r.out.Jobs = map[string]string{}
	}
	r.out.Jobs[name] = string(data)
	if _, err := f.action.file(r.ctx, file, data); err != nil {
		return err
	}
	objects, err := r.out.tracedJob(r.ctx, file, data, a, m)
	for _, o := range objects {
		if o.ID.GroupKind() == object.Secret {
			r.out.learn(secret.Texts(secret.DataOf(o.Content().Object)))
		}
	}
	if slices.Contains(r.unseen, file) {
		return fmt.Errorf("%s: an action's file may not have its kinds encrypted; "+
			"encrypt it with --encrypted-regex '^(data|stringData)$'", file)
	}
	if seen := f.action.sees; template.IsTemplate(file) && (slices.Contains(seen, "From") || slices.Contains(seen, "Unit")) {
		return limitOnly(err) // Other faults may come from values that are known only when the action runs.
	}
	return err
}

func limitOnly(err error) error {
	if errors.Is(err, ErrLimit) {
		return err
	}
	return nil
}
