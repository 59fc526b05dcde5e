package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/child"
	"hopwise.dev/hopwise/pkg/internal/plan/render/schema"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A secret is found by where it goes, not by how it looks. The release is rendered a second time, with other secret
// values: that is the shadow rendering. Whatever differs in it was made from a secret value, in any encoding.

// shadowing says how a shadow rendering differs from the real one.
type shadowing struct {
	// pick picks the secret texts to alter, and keys has the keys to alter.
	pick func(text string) bool
	keys []string
}

// renderShadow renders with the secrets altered. It takes the given components as they are.
func (r *renderer) renderShadow(pick func(string) bool, untouched []Component) (*Release, error) {
	in := r.Input
	in.Earlier = []*Release{{Components: untouched}}
	in.Unchecked = true
	ctx, done := child.UntilLimit(r.ctx)
	defer done()
	shadow := newRenderer(ctx, in)
	shadow.shadow = &shadowing{pick: pick, keys: r.secretKeys}
	shadow.chances = r.chances
	shadow.lookups = r.lookups
	return shadow.out, shadow.render()
}

// alterations lists the ways to pick secrets for a shadow rendering. A chart may refuse an altered word that it knows, such
// as the name of a mode. The second way leaves those as they are.
func (r *renderer) alterations() []func(string) bool {
	return []func(string) bool{
		secret.All,
		func(text string) bool { return !r.mentions(text) },
	}
}

// trace notes in each component which texts it has made from secrets.
func (r *renderer) trace() {
	secrets := digest(r.out.Secrets)
	needsTrace := func(c Component) bool {
		if r.readsSecret[c.Name] {
			return true
		}
		// A value may have become secret since the component was traced, though it is the same.
		isTraced := c.Memo.Traced && cmp.Or(c.Memo.TracedFor, secrets) == secrets
		return len(r.out.Secrets) > 0 && c.seesValues() && !isTraced
	}
	untouched := slices.DeleteFunc(slices.Clone(r.out.Components), needsTrace)
	if len(untouched) == len(r.out.Components) || r.Steady {
		return
	}
	var shadow *Release
	for _, pick := range r.alterations() {
		if rendered, err := r.renderShadow(pick, untouched); err == nil {
			shadow = rendered
			break
		}
	}
	for i, c := range r.out.Components {
		if !needsTrace(c) {
			continue
		}
		memo := &r.out.Components[i].Memo
		memo.Traced = true
		memo.TracedFor = secrets
		if shadow != nil {
			memo.Derived = secret.DerivedIn(c.All(), shadow.Components[i].All())
		} else { // Then only the release's own words are known to be harmless.
			memo.Derived = slices.DeleteFunc(secret.DerivedIn(c.All(), nil), r.mentions)
		}
	}
}

// harmlessText returns the text that the faults of a rendering may quote: the faults of its shadow renderings. It returns
// nil if the rendering has seen no secret.
func (r *renderer) harmlessText(err error) func(catalog.Place) string {
	seesSecrets := len(r.out.Secrets) > 0 || len(r.readsSecret) > 0
	if !seesSecrets || r.overlay == nil || errors.Is(err, ErrLimit) || r.ctx.Err() != nil {
		return nil
	}
	var shadows string
	for _, pick := range r.alterations() {
		if _, err := r.renderShadow(pick, nil); err != nil {
			shadows += err.Error() + "\n"
		}
	}
	return func(place catalog.Place) string {
		written, _ := r.tree.Read(place.File) // The place may be in an archive.
		return shadows + string(written)
	}
}

// noteSecretKeys takes the keys of a valuesFrom Secret for secrets too, unless the release knows them.
func (r *renderer) noteSecretKeys() {
	for _, layer := range r.ValuesFrom {
		if layer.Secret && r.shadow == nil {
			r.secretKeys = append(r.secretKeys, slices.DeleteFunc(secret.Keys(map[string]any(layer.Values)), r.mentions)...)
		}
	}
	r.out.Secrets = sorted(slices.Concat(r.out.Secrets, r.secretKeys))
}

// mentions reports whether a text stands in what git has for the release in the clear.
func (r *renderer) mentions(text string) bool {
	if r.written == "" {
		spec, _ := json.Marshal([]any{r.release.Spec, r.Entry.Layers(r.Release, nil), r.out.Jobs}) // They were read from YAML.
		written := bytes.NewBuffer(spec)
		for _, name := range append(r.filesRead, path.Join(r.Release.Dir, schema.File)) {
			data, _ := r.tree.Read(name) // What cannot be read mentions nothing.
			written.Write(chart.Text(data))
		}
		r.written = written.String()
	}
	return secret.Mentions(r.written, text)
}

// traced runs work on an action for the release, and again for its shadow. It returns the first result, and adds to the
// release's secrets whatever derive finds to differ. The shadow's result is zero if it has failed.
func traced[T any](r *Release, m Moment, work func(*Release, Moment) (T, error), derive func(result, shadow T) []string) (T, error) {
	result, err := work(r, m)
	var harmless func(catalog.Place) string
	if shadow, shadowMoment, hasSecrets := r.shadowAt(m); hasSecrets {
		other, shadowErr := work(shadow, shadowMoment)
		if shadowErr != nil {
			other = *new(T)
		}
		if err == nil {
			r.learn(derive(result, other))
		}
		harmless = func(catalog.Place) string { return fmt.Sprint(shadowErr, r.Jobs) }
	}
	if err != nil {
		return *new(T), r.report(err, harmless)
	}
	return result, nil
}

// shadowAt returns the release and a moment with their secrets altered. It has the data of a Secret that is patched hidden
// from now on.
func (r *Release) shadowAt(m Moment) (_ *Release, _ Moment, hasSecrets bool) {
	hasSecrets = len(r.Secrets) > 0
	for _, live := range []*map[string]any{&m.Object, &m.Unit} {
		if (*live)["kind"] == object.Secret.Kind {
			r.Hider().AddValues(secret.DataOf(*live))
			*live = secret.AlterData(*live, secret.All)
			hasSecrets = true
		}
	}
	if !hasSecrets {
		return r, m, false
	}
	isSecret := sets.New(r.Secrets...).Has
	shadow := *r
	shadow.Scope.Values = secret.Alter(map[string]any(r.Scope.Values), isSecret, isSecret).(map[string]any)
	return &shadow, m, true
}

// learn adds texts that an action has made from secrets. While the release is being rendered, they are kept for its record.
func (r *Release) learn(texts []string) {
	if r.unfinished {
		r.Derived = sorted(slices.Concat(r.Derived, texts))
	} else {
		r.Hider().AddDerived(texts)
	}
}
