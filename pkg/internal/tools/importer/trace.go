package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// tracer finds the values that reach a Secret, in any encoding. It alters some values, renders again, and looks at what
// changed.
type tracer struct {
	ctx   context.Context
	input render.Input
	// values are the values to trace, and referenced are the values that the cluster will give.
	values, referenced api.Values
	// data is what the Secrets hold with no value altered.
	data secretData
	// random has the keys of data that differ in each rendering, and so tell nothing.
	random map[string]bool
}

// secretData has each value of a release's Secrets, by the Secret's place and the key. A name may depend on a value.
type secretData map[string]string

func (im *importer) newTracer(ctx context.Context, i *Imported) (*tracer, error) {
	t := &tracer{ctx: ctx, values: i.values, referenced: i.referenced, random: map[string]bool{}}
	var err error
	if t.input, err = im.renderInput(ctx, i); err != nil {
		return nil, err
	}
	// Many charts prefer a password that lookup finds to the password in the values. That would hide where the password
	// in the values goes.
	lookup := t.input.Live.Lookup
	t.input.Live.Lookup = nil
	if t.data, err = t.render(i.values, false); err != nil {
		t.input.Live.Lookup = lookup
		if t.data, err = t.render(i.values, true); err != nil {
			return nil, fmt.Errorf("its chart cannot be rendered:\n%w\nif it lacks a subchart, %s", err, giveSource)
		}
	}
	if len(t.data) == 0 {
		return t, nil
	}
	t.input.Skew = render.FarSkew
	again, _ := t.render(i.values, false) // If this fails, all keys count as random.
	t.input.Skew = 0
	for key, text := range t.data {
		t.random[key] = again[key] != text
	}
	return t, nil
}

func (im *importer) renderInput(ctx context.Context, i *Imported) (render.Input, error) {
	repository := catalog.Open(im.files)
	product, err := repository.Product(i.product)
	if err != nil {
		return render.Input{}, err
	}
	_, entry := catalog.DefaultCluster(i.product)
	entry.Name = i.Installation
	entry.Spec.Namespace = i.Namespace
	entry.Spec.ReleaseName = i.Name
	e, err := engine.New(ctx, im.Client, im.Engine)
	if err != nil {
		return render.Input{}, err
	}
	planner, err := e.Planner(ctx, &engine.Wanted{Repository: repository, Cluster: im.before}, entry)
	return render.Input{
		Files: im.files, Release: product.Release(i.version), Cluster: im.before, Entry: entry, Live: planner.Live, Unchecked: true,
	}, err
}

// render returns the data of the Secrets that the values give. Its error may quote a value, unless hideValues is set.
func (t *tracer) render(values api.Values, hideValues bool) (secretData, error) {
	in := t.input
	in.ValuesFrom = []render.Layer{{Values: merged(values, t.referenced), Secret: hideValues}}
	release, err := render.Render(t.ctx, in)
	if err != nil {
		return nil, err
	}
	data := secretData{}
	count := map[string]int{}
	for _, o := range append(release.Objects(), release.Hooks()...) {
		if o.ID.GroupKind() != object.Secret {
			continue
		}
		content := o.Content()
		file, _, _ := strings.Cut(o.Source, ":")
		count[file]++
		for key := range mapAt(content.Object, "/data") {
			text, _ := object.Data(content, key)
			data[fmt.Sprint(file, " ", count[file], " ", key)] = string(text)
		}
	}
	return data, nil
}

// reachingSecrets returns the leaves whose values reach a Secret.
func (t *tracer) reachingSecrets(leaves []leaf) []leaf {
	if len(t.data) == 0 {
		return nil
	}
	var random []string
	for key, text := range t.data {
		if t.random[key] {
			random = append(random, text)
		}
	}
	all := slices.Collect(maps.Values(t.data))
	var shown, rest []leaf
	for _, l := range leaves {
		if (looksRandom(l.text()) && showsIn(l, all)) || showsIn(l, random) || isHashedIn(l, random) {
			shown = append(shown, l)
		} else {
			rest = append(rest, l)
		}
	}
	return append(shown, t.search(rest)...)
}

// search returns the leaves that affect a Secret. It halves them as long as altering them has any effect, so most
// leaves need no rendering of their own.
func (t *tracer) search(leaves []leaf) []leaf {
	if len(leaves) == 0 || t.ctx.Err() != nil {
		return nil
	}
	changed, conclusive := t.alter(leaves)
	switch half := len(leaves) / 2; {
	case conclusive && !changed:
		return nil
	case half > 0:
		return append(t.search(leaves[:half]), t.search(leaves[half:])...)
	case changed || overlaps(leaves[0], slices.Collect(maps.Values(t.data))):
		return leaves
	}
	return nil
}

// alter renders with the leaves altered, and reports whether a Secret changed. The result is not conclusive if the
// chart refuses the altered values, or gives other Secrets for them.
func (t *tracer) alter(leaves []leaf) (changed, conclusive bool) {
	values := asValues(t.values)
	for _, l := range leaves {
		l.set(values, render.Alter(l.value))
	}
	data, err := t.render(values, false)
	conclusive = err == nil && len(data) == len(t.data)
	for key, before := range t.data {
		after, found := data[key]
		changed = changed || (found && !t.random[key] && after != before)
		conclusive = conclusive && found
	}
	return changed, conclusive
}
