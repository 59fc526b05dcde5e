package render

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// mergeVars gives the renderer the entry's variables, if the entry substitutes.
func (r *renderer) mergeVars() error {
	if !r.Entry.Spec.Substitute {
		return nil
	}
	r.vars = &vars.Set{Values: map[string]string{}, Open: r.Live == nil && len(r.Entry.Spec.VarsFrom) > 0}
	maps.Copy(r.vars.Values, r.Cluster.Vars)
	var errs []error
	for _, source := range r.VarsFrom {
		for name, value := range source.Vars {
			if source.Secret && r.shadow != nil {
				value = secret.Alter(value, secret.None, r.shadow.pick).(string)
			}
			if source.Secret && value != "" {
				r.out.Secrets = append(r.out.Secrets, value)
			}
			r.vars.Values[name] = value
		}
		if len(source.Vars) == 0 && r.Installed != nil {
			errs = append(errs, r.checkEmptied(source))
		}
	}
	maps.Copy(r.vars.Values, r.Entry.Spec.Vars)
	if len(r.VarsFrom) > 0 {
		r.out.SecretInputs = digest(r.out.SecretInputs, r.VarsFrom)
	}
	r.out.Secrets = sorted(r.out.Secrets)
	return errors.Join(errs...)
}

// checkEmptied refuses a source of variables that held some, as a default would then take a password's place.
func (r *renderer) checkEmptied(source VarSource) error {
	if !slices.Contains(r.Installed.VarSources, source.Name) {
		return nil
	}
	return catalog.Errors{{
		Place:   r.Entry.Place("varsFrom"),
		Message: source.Name + " is empty, so defaults would take the place of its variables",
		Remedy:  "restore it, or take it out of varsFrom",
	}}
}

// filledVarSources names the items of varsFrom that hold variables.
func (in Input) filledVarSources() (names []string) {
	for _, source := range in.VarsFrom {
		if len(source.Vars) > 0 {
			names = append(names, source.Name)
		}
	}
	return names
}

// noteVars lists in a new draft the variables that it, or a patch, names.
func (r *renderer) noteVars(d *draft) {
	if r.vars == nil {
		return
	}
	texts := []any{r.out.Patches, r.out.Images}
	for _, doc := range d.docs {
		texts = append(texts, doc.Object)
	}
	text, _ := json.Marshal(texts) // They were read from YAML.
	d.Memo.Vars = vars.Names(string(text))
}

// varsFor returns what a rendering that names some variables depends on. It is empty if the entry does not substitute.
func (r *renderer) varsFor(names []string) []any {
	if r.vars == nil {
		return nil
	}
	values := map[string]string{}
	for _, name := range names {
		if value, found := r.vars.Values[name]; found {
			values[name] = value
		}
	}
	return []any{"substitute", values, r.vars.Open}
}
