package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/vars"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// mergeVars gives the renderer the entry's variables, if the entry substitutes. The values must have been merged.
func (r *renderer) mergeVars() {
	if !r.Entry.Spec.Substitute {
		return
	}
	r.vars = &vars.Set{
		Values: map[string]string{}, Secret: map[string]string{}, Open: r.Live == nil && len(r.Entry.Spec.VarsFrom) > 0,
		Literal: slices.DeleteFunc(slices.Clone(r.out.Secrets), func(text string) bool { return len(text) < 2 || !strings.Contains(text, "$") }),
	}
	maps.Copy(r.vars.Values, r.Cluster.Vars)
	for _, source := range r.VarsFrom {
		for name, value := range source.Vars {
			delete(r.vars.Secret, name)
			if source.Secret && r.shadow != nil {
				value = secret.Alter(value, secret.None, r.shadow.pick).(string)
			}
			if source.Secret && value != "" {
				r.out.Secrets = append(r.out.Secrets, value)
				r.vars.Secret[name] = source.Name
			}
			r.vars.Values[name] = value
		}
	}
	for name, value := range r.Entry.Spec.Vars {
		delete(r.vars.Secret, name)
		r.vars.Values[name] = value
	}
	if len(r.VarsFrom) > 0 {
		r.out.SecretInputs = digest(r.out.SecretInputs, r.VarsFrom)
	}
	r.out.Secrets = sorted(r.out.Secrets)
}

// checkSecretVars notes which Secret each variable in use comes from. It refuses one that has gone from its Secret with no
// commit, as a default would then take a password's place.
func (r *renderer) checkSecretVars() error {
	var faults catalog.Errors
	for _, c := range r.out.Components {
		for _, name := range c.Memo.Vars {
			if source := r.vars.Secret[name]; source != "" {
				if r.out.SecretVars == nil {
					r.out.SecretVars = map[string]string{}
				}
				r.out.SecretVars[name] = source
			} else if source := r.lostSecretOf(name); source != "" {
				faults = append(faults, catalog.Error{
					Place:   r.Entry.Place("varsFrom"),
					Message: fmt.Sprintf("%s no longer has a value for ${%s}, so another would take its place", source, name),
					Remedy:  "restore it, or set the variable under the entry's vars",
				})
			}
		}
	}
	if len(faults) > 0 {
		return slices.Compact(faults)
	}
	return nil
}

// lostSecretOf returns the Secret that gave a variable to the installed release, if that is still listed and no longer has it.
func (r *renderer) lostSecretOf(name string) string {
	if _, isInGit := r.Entry.Spec.Vars[name]; isInGit || r.Installed == nil || r.shadow != nil {
		return ""
	}
	for _, source := range r.VarsFrom {
		if source.Name == r.Installed.SecretVars[name] && source.Vars[name] == "" {
			return source.Name
		}
	}
	return ""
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

// NamedVars returns the variables that the release's components name, in order.
func (r *Release) NamedVars() (names []string) {
	for _, c := range r.Components {
		names = append(names, c.Memo.Vars...)
	}
	return sorted(names)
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
	isSecret := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.vars.Secret[name] == "" })
	return []any{"substitute", values, orNil(isSecret), r.vars.Open}
}

// UnknownImages returns the images of the objects and hooks that are made from UnknownVars, with ${NAME} for each of those.
func (r *Release) UnknownImages() (images []string) {
	if len(r.UnknownVars) == 0 {
		return nil
	}
	for _, o := range slices.Concat(r.Objects(), r.Hooks()) {
		for _, image := range imageref.FindMarked(o.Content().Object, r.UnknownVars.IsIn) {
			images = append(images, r.UnknownVars.Unfill(image))
		}
	}
	return sorted(images)
}
