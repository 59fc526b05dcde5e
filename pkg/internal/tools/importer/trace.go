package importer

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
)

// tracer finds where values go, in any encoding. It alters some values, renders again, and looks at what has changed.
type tracer struct {
	ctx   context.Context
	input render.Input
	// values are the values to trace, and referenced are the values that the cluster will give.
	values, referenced api.Values
	// output is what the chart gives with no value altered.
	output output
}

// output has the texts of a release's objects, by the sort of field that they are in.
type output struct {
	// harmless has the fields that hold no secrets, a line each. published has the names of objects, their images and their hosts.
	harmless, published string
	// others has all other fields, in order. inSecrets has those of them that are a Secret's data.
	others, inSecrets []string
	// inCRDsFolder names the CRDs that come from a crds/.
	inCRDsFolder []string
	// ids has the objects and the hooks.
	ids []object.ID
	// hasSkipped is set if an object asks Argo CD to leave it out.
	hasSkipped bool
}

func (im *importer) newTracer(ctx context.Context, i *Imported) (*tracer, error) {
	t := &tracer{ctx: ctx, values: i.values, referenced: i.referenced}
	var err error
	if t.input, err = im.renderInput(ctx, i); err != nil {
		return nil, err
	}
	// Many charts prefer a password that lookup finds to the password in the values. That would hide where the password
	// in the values goes.
	lookup := t.input.Live.Lookup
	t.input.Live.Lookup = nil
	if t.output, err = t.render(i.values); err == nil {
		return t, nil
	}
	t.input.Live.Lookup = lookup
	if t.output, err = t.render(i.values); err != nil {
		// Rendering with the values as secrets gives the same fault, with none of them in it.
		in := t.input
		in.ValuesFrom = []render.Layer{{Values: catalog.MergeAsHelm(i.values, i.referenced), Secret: true}}
		_, err = render.Render(ctx, in)
		return nil, fmt.Errorf("its chart cannot be rendered:\n%w\nif it lacks a subchart, %s", err, giveSource)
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
		Files: im.files, Release: product.Release(i.version), Cluster: im.before, Entry: entry, Live: planner.Live,
		Unchecked: true, Steady: true,
	}, err
}

var (
	publishedPlace = regexp.MustCompile(`^/metadata/name$|/containers/[^/]+/image$|^/spec/(rules/\d+/host|hostnames/\d+)$`)
	// checksum matches an annotation that only follows other objects.
	checksum = regexp.MustCompile(`/annotations/.* [[:xdigit:]]{40,}$`)
)

// render returns what the chart gives for some values. Its error may quote any of them.
func (t *tracer) render(values api.Values) (out output, err error) {
	in := t.input
	in.ValuesFrom = []render.Layer{{Values: catalog.MergeAsHelm(values, t.referenced)}}
	release, err := render.Render(t.ctx, in)
	if err != nil {
		return out, err
	}
	var harmless, published []string
	for _, o := range append(release.Objects(), release.Hooks()...) {
		out.ids = append(out.ids, o.ID)
		out.hasSkipped = out.hasSkipped || o.Content().GetAnnotations()[object.ArgoHookAnnotation] == "Skip"
		if o.ID.GroupKind() == object.CRD {
			out.others = append(out.others, object.DigestOf(o.Content().Object["spec"]))
			if plan.InCRDsFolder(o) {
				out.inCRDsFolder = append(out.inCRDsFolder, o.ID.Name)
			}
			continue
		}
		for place, value := range object.Leaves(secret.Readable(o)) {
			text := fmt.Sprint(value)
			if publishedPlace.MatchString(place) {
				published = append(published, text)
			}
			if secret.IsHarmless(place, text) {
				harmless = append(harmless, text)
			} else if !checksum.MatchString(place + " " + text) {
				out.others = append(out.others, text)
			}
			if o.ID.GroupKind() == object.Secret && strings.HasPrefix(place, "/data/") {
				out.inSecrets = append(out.inSecrets, text)
			}
		}
	}
	slices.Sort(out.others)
	slices.Sort(out.inSecrets)
	out.harmless = strings.Join(slices.Sorted(slices.Values(harmless)), "\n")
	out.published = strings.Join(slices.Sorted(slices.Values(published)), "\n")
	return out, nil
}

// reaching returns the leaves that reach some fields, or of which that cannot be told.
func (t *tracer) reaching(leaves []leaf, fields func(output) []string) []leaf {
	return culprits(leaves, func(some []leaf) bool {
		values := asValues(t.values)
		for _, l := range some {
			l.set(values, secret.Alter(l.value, secret.None, secret.All))
		}
		altered, err := t.render(values)
		return err != nil || !slices.Equal(fields(altered), fields(t.output))
	})
}

// needed returns those of the repository's files without which the chart gives something else.
func (t *tracer) needed(files overlay.FS, names []string) []string {
	return culprits(names, func(some []string) bool {
		without := *t
		rest := overlay.FS{Base: files.Base, Top: maps.Clone(files.Top)}
		for _, name := range some {
			delete(rest.Top, name)
		}
		without.input.Files = rest
		out, err := without.render(t.values)
		return err != nil || !reflect.DeepEqual(out, t.output)
	})
}

// culprits returns the items that have some effect. It halves them for as long as they have it, so that most items need
// no test of their own.
func culprits[T any](items []T, haveEffect func([]T) bool) []T {
	if len(items) == 0 || !haveEffect(items) {
		return nil
	}
	if half := len(items) / 2; half > 0 {
		return slices.Concat(culprits(items[:half], haveEffect), culprits(items[half:], haveEffect))
	}
	return items
}
