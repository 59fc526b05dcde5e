package importer

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// reference is an item of a HelmRelease's valuesFrom, with its values.
type reference struct {
	object.ID
	key, targetPath string
	values          api.Values
	// managed is set if a Flux Kustomization wrote the Secret or ConfigMap.
	managed bool
}

// fluxValues takes the values from Helm's record if there is a record, because those are the values that run.
func (im *importer) fluxValues(ctx context.Context, i *Imported, o *origin) error {
	r := i.Reconciler
	var references []reference
	described := api.Values{}
	inline := asValues(mapAt(r.Content.Object, "/spec/values"))
	for _, item := range object.Maps(r.Content.Object, "spec", "valuesFrom") {
		from, err := im.readReference(ctx, r.Namespace, item, described, inline)
		if err != nil {
			// Without this reference, nothing tells which of the values come from a Secret.
			return fmt.Errorf("the valuesFrom of %s: %s: %w", r.ID, from.ID, err)
		}
		if from.values == nil {
			i.note("not carried over: the optional values of %s, of which there are none now", from.ID)
			continue
		}
		references = append(references, from)
		if from.GroupKind() == object.Secret {
			i.fromSecrets = merged(i.fromSecrets, from.values)
		}
	}
	i.values = merged(described, inline)
	if i.record != nil {
		if recorded := asValues(i.record.Config); !reflect.DeepEqual(recorded, i.values) {
			i.note("%s asks for other values than Helm last installed; these are the ones that run", r.ID)
			i.values = recorded
		}
	}
	i.keepReferences(references)
	files, err := i.chartValues(o)
	i.values = merged(files, i.values)
	return err
}

// readReference reads one item of valuesFrom, and merges its values into all. A targetPath wins over the inline values,
// so it is set in inline too.
func (im *importer) readReference(ctx context.Context, namespace string, item map[string]any, all, inline api.Values) (reference, error) {
	from := reference{
		ID:  object.ID{Kind: object.Text(item, "kind"), Namespace: namespace, Name: object.Text(item, "name")},
		key: cmp.Or(object.Text(item, "valuesKey"), "values.yaml"), targetPath: object.Text(item, "targetPath"),
	}
	holder, err := im.Client.Read(ctx, from.ID, "v1")
	if err != nil {
		return from, err
	}
	var data []byte
	var found bool
	if holder != nil {
		data, found = object.Data(holder, from.key)
	}
	if !found && item["optional"] == true {
		return from, nil
	} else if !found {
		return from, fmt.Errorf("it does not exist, or has no key %s\n  restore it, or take it out of valuesFrom", from.key)
	}
	_, from.managed = gitops.AppliedBy(holder)
	if from.targetPath == "" {
		from.values, err = catalog.ParseValues(from.key, data)
		mergeInto(all, from.values)
	} else {
		from.values = api.Values{}
		set := func(values api.Values) error { return setTarget(values, from.targetPath, string(data), item) }
		mergeInto(all, inline)
		err = cmp.Or(set(from.values), set(all))
		for key := range from.values {
			if err == nil && inline[key] != nil {
				err = set(inline)
			}
		}
	}
	if err != nil { // A parser's message could quote the Secret.
		return from, fmt.Errorf("its key %s cannot be read as values\n  correct it", from.key)
	}
	return from, nil
}

// setSyntax matches the characters that have a meaning in a value of helm --set.
var setSyntax = regexp.MustCompile(`[\\,[\]{}]`)

func setTarget(values api.Values, target, text string, item map[string]any) error {
	switch {
	case item["literal"] == true:
		// ParseLiteralInto would not take an escaped dot in the path.
		return strvals.ParseIntoString(target+"="+setSyntax.ReplaceAllString(text, `\$0`), values)
	case len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `'"`):
		return strvals.ParseIntoString(target+"="+strings.Trim(text, `'"`), values)
	}
	return strvals.ParseInto(target+"="+text, values)
}

// keepReferences gives the entry the references that have the same effect when they are merged last, so that a rotated
// Secret still takes effect. The values of the other references are copied.
func (i *Imported) keepReferences(references []reference) {
	for _, from := range slices.Backward(references) {
		together := merged(from.values, i.referenced)
		switch {
		case from.targetPath != "":
			i.note("the value of %s is copied, as valuesFrom has no targetPath; a change there will no longer count", from.ID)
			continue
		case !reflect.DeepEqual(merged(i.values, together), i.values):
			i.note("the values of %s are copied, as other values override some of them, and valuesFrom merges last here; "+
				"a change there will no longer count", from.ID)
			continue
		case from.managed:
			i.note("the entry still reads %s, which a Kustomization manages; do not let Flux prune it", from.ID)
		}
		i.referenced = together
		i.entry.ValuesFrom = slices.Insert(i.entry.ValuesFrom, 0, from.forEntry(i.Namespace))
	}
}

func (from reference) forEntry(namespace string) (item api.ValuesFrom) {
	name := from.Name
	if from.Namespace != namespace {
		name = from.Namespace + "/" + name
	}
	if from.key != "values.yaml" {
		item.Key = from.key
	}
	if from.GroupKind() == object.Secret {
		item.Secret = name
	} else {
		item.ConfigMap = name
	}
	return item
}
