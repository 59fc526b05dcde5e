package render

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// mergeValues gives the release its values, and notes which of them are secret.
func (r *renderer) mergeValues() (err error) {
	if r.Values != nil {
		r.out.Scope.Values = r.Values
		return nil
	}
	opened, err := r.openValuesFiles()
	if err != nil {
		return err
	}
	var fromCluster []api.Values
	for _, layer := range r.ValuesFrom {
		values := map[string]any(layer.Values)
		if layer.Secret && r.shadow != nil {
			values = secret.Alter(values, sets.New(r.shadow.keys...).Has, r.shadow.pick).(map[string]any)
		}
		if layer.Secret {
			r.out.Secrets = append(r.out.Secrets, secret.Texts(values)...)
		}
		fromCluster = append(fromCluster, values)
	}
	r.layers = r.Release.Layers()
	r.firstOwn = len(r.layers)
	r.layers = slices.Concat(r.layers, r.Entry.Layers(r.Release, opened), fromCluster)
	r.out.Secrets = sorted(r.out.Secrets)
	r.out.SecretInputs = digest(fromCluster)
	r.out.Decrypted = r.decrypted()
	r.out.Scope.Values, err = asJSON(catalog.MergeValues(append([]api.Values{r.Entry.Values(r.Release, opened)}, fromCluster...)...))
	if err != nil {
		return err
	}
	return r.checkSources()
}

func (r *renderer) openValuesFiles() (map[*sops.File]api.Values, error) {
	opened := map[*sops.File]api.Values{}
	for _, file := range r.Entry.Encrypted() {
		plain, err := r.open(file)
		if err == nil {
			opened[file], err = catalog.ParseValues(file.Name, plain.Content)
		}
		if err != nil {
			return nil, err
		}
		if r.shadow != nil {
			wasEncrypted := sets.New(plain.Secrets...)
			pick := func(text string) bool { return wasEncrypted.Has(text) && r.shadow.pick(text) }
			opened[file] = secret.Alter(map[string]any(opened[file]), secret.None, pick).(map[string]any)
		}
		if r.decrypts() {
			r.out.Secrets = append(r.out.Secrets, plain.Secrets...)
		} else {
			r.placeholders = append(r.placeholders, plain.Secrets...)
		}
	}
	return opened, nil
}

// inlineSource stands for the values in the cluster's own files. With it, the Sources of a new release are never nil.
const inlineSource = "values"

// checkSources refuses a source of values that has been emptied, as a default would then take a password's place. It also
// refuses a file that was encrypted, and no longer is.
func (r *renderer) checkSources() error {
	r.out.Sources = r.Entry.Forms()
	r.out.Sources[inlineSource] = catalog.Clear
	for _, layer := range r.ValuesFrom {
		r.out.Sources[layer.Name] = catalog.Clear
		if layer.Blank {
			r.out.Sources[layer.Name] = catalog.Blank
		}
	}
	if r.Installed == nil || r.shadow != nil {
		return nil
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(r.out.Sources)) {
		is := r.out.Sources[name]
		was, isKnown := r.Installed.Sources[name]
		heldValues := was == catalog.Clear || was == catalog.Encrypted
		if is == catalog.Blank && !isKnown {
			heldValues = r.hasLostValues()
		}
		if is == catalog.Blank && heldValues {
			errs = append(errs, emptied(name))
		} else if is == catalog.Clear && was == catalog.Encrypted && r.holdsValues(name) {
			errs = append(errs, sops.LeftDecrypted(name))
		}
	}
	return errors.Join(errs...)
}

// hasLostValues reports whether an installed value is gone, or has become a default of the release.
func (r *renderer) hasLostValues() bool {
	given := catalog.MergeAsHelm(r.layers[r.firstOwn:]...)
	return slices.ContainsFunc(reads.Leaves(r.Installed.Scope.Values), func(leaf reads.Path) bool {
		return leaf.In(given) == nil && !reflect.DeepEqual(leaf.In(r.Installed.Scope.Values), leaf.In(r.out.Scope.Values))
	})
}

func (r *renderer) holdsValues(file string) bool {
	data, _ := r.tree.Read(file) // The catalog has read it.
	values, _ := catalog.ParseValues(file, data)
	return len(values) > 0
}

func emptied(name string) error {
	return catalog.Errors{{
		Message: name + " is empty, so defaults would take the place of what it held",
		Remedy:  "restore it, or write {} in it to say that there are no values",
	}}
}

// removedDefaults returns the nulls among some layers that merging has used up, and that a chart needs to remove its own
// defaults. It returns nil if there are none.
func removedDefaults(asHelm, merged map[string]any) (nulls map[string]any) {
	nulls = map[string]any{}
	for key, value := range asHelm {
		own, has := merged[key]
		ownMap, _ := own.(map[string]any)
		if inner, isMap := value.(map[string]any); isMap {
			if below := removedDefaults(inner, ownMap); below != nil {
				nulls[key] = below
			}
		} else if value == nil && (!has || own != nil) {
			nulls[key] = nil
		}
	}
	if len(nulls) == 0 {
		return nil
	}
	return nulls
}
