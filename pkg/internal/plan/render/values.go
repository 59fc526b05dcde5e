package render

import (
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// mergeValues gives the release its values, and notes which of them are secret.
func (r *renderer) mergeValues() (err error) {
	opened := map[*sops.File]api.Values{}
	var secrets []string
	for _, file := range r.Entry.Encrypted() {
		plain, err := r.open(file)
		if err == nil {
			opened[file], err = catalog.ParseValues(file.Name, plain.Content)
		}
		if err != nil {
			return err
		}
		secrets = append(secrets, plain.Secrets...)
		if r.shadow {
			alterWhere(map[string]any(opened[file]),
				func(leaf any) bool { return slices.Contains(plain.Secrets, fmt.Sprint(leaf)) })
		}
	}
	var fromCluster []api.Values
	for _, layer := range r.ValuesFrom {
		values := layer.Values
		if layer.Secret && r.shadow {
			values = Alter(map[string]any(catalog.MergeValues(values))).(map[string]any)
		}
		fromCluster = append(fromCluster, values)
		if layer.Secret {
			secrets = appendLeaves(secrets, map[string]any(values))
		}
	}
	r.out.Secrets = secretTexts(secrets)
	r.out.SecretInputs = digest(fromCluster)
	r.out.Decrypted = r.decrypted()
	r.out.Scope.Values, err = asJSON(catalog.MergeValues(append([]api.Values{r.Entry.Values(r.Release, opened)}, fromCluster...)...))
	return err
}

// hasSecretValues reports whether any of the values is secret. It is false offline, where there are only placeholders.
func (r *renderer) hasSecretValues() bool {
	return (r.Live != nil && len(r.Entry.Encrypted()) > 0) ||
		slices.ContainsFunc(r.ValuesFrom, func(l Layer) bool { return l.Secret })
}
