package changeset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// before is a cluster that has these objects, of which all is known that the other fields say.
type before struct {
	objects []*object.Object
	present Present
	leaving rules.Leaving
	// stored has the claims and other data that exist.
	stored []object.ID
}

func (b before) Present(o *object.Object) (Present, error) {
	present := b.present
	for _, existing := range b.objects {
		if existing.ID == o.ID {
			present.Content = existing
		}
	}
	return present, nil
}

func (b before) Existing() []*object.Object { return b.objects }

func (b before) Leaving(o *object.Object) (rules.Leaving, error) {
	leaving := b.leaving
	leaving.Holdings.Takes = slices.Concat(leaving.Holdings.Takes, rules.Declared(o).Takes)
	for _, template := range o.ClaimTemplates() {
		claims, _ := b.Claims(template)
		leaving.Holdings.Claims = append(leaving.Holdings.Claims, claims...)
	}
	return leaving, nil
}

func (b before) InUse(id object.ID) *object.Object {
	if at := slices.IndexFunc(b.objects, func(o *object.Object) bool { return o.ID == id }); at >= 0 {
		return b.objects[at]
	}
	return nil
}

func (b before) Claims(template object.ID) (claims []object.ID, _ error) {
	for _, id := range b.stored {
		if id.Template() == template {
			claims = append(claims, id)
		}
	}
	return claims, nil
}

func (b before) Exists(id object.ID) (bool, error) { return slices.Contains(b.stored, id), nil }

// objects reads a text such as "Pod, spec: {}" as an object named a, and "" as none.
func objects(t *testing.T, text string) []*object.Object {
	if text == "" {
		return nil
	}
	version := "v1"
	if strings.HasPrefix(text, "Deployment") {
		version = "apps/v1"
	}
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(fmt.Appendf(nil, "{apiVersion: %s, metadata: {name: a}, kind: %s}", version, text), u); err != nil {
		t.Fatal(err)
	}
	o, err := object.New(u, "")
	if err != nil {
		t.Fatal(err)
	}
	return []*object.Object{o}
}

func describe(set ChangeSet) string {
	var words []string
	for _, w := range set.Writes {
		verb := "change"
		if w.Before == nil {
			verb = "create"
		}
		if w.Restarts() {
			verb += " and start"
		}
		words = append(words, verb)
	}
	for range set.LeftToOthers {
		words = append(words, "leave to others")
	}
	for _, d := range set.Departures {
		if d.Deleted() {
			words = append(words, "delete")
		} else {
			words = append(words, "keep, as "+d.Fate.Kept)
		}
	}
	return strings.Join(words, "; ")
}

func TestChangeSets(t *testing.T) {
	const web = "Deployment, spec: {replicas: %d, template: {spec: {containers: [{image: %s}]}}}"
	for name, c := range map[string]struct {
		from, to string
		kind     plan.Kind
		known    before
		want     string
	}{
		"the same":       {from: "ConfigMap", to: "ConfigMap"},
		"new":            {to: "ConfigMap", want: "create"},
		"changed":        {from: "ConfigMap", to: "ConfigMap, data: {a: b}", want: "change"},
		"drifted":        {from: "ConfigMap", to: "ConfigMap", known: before{present: Present{Stale: true}}, want: "change"},
		"someone else's": {to: "ConfigMap", known: before{present: Present{Others: true}}, want: "leave to others"},
		"a new workload": {to: fmt.Sprintf(web, 1, "a"), want: "create and start"},
		"a new image":    {from: fmt.Sprintf(web, 1, "a"), to: fmt.Sprintf(web, 1, "b"), want: "change and start"},
		"more replicas":  {from: fmt.Sprintf(web, 1, "a"), to: fmt.Sprintf(web, 2, "a"), want: "change"},
		"another kind":   {from: "ConfigMap", to: "Secret", want: "create; delete"},
		"a claim":        {from: "PersistentVolumeClaim", want: "keep, as it may hold data"},
		"a claim with a rule": {
			from: "PersistentVolumeClaim", known: before{leaving: rules.Leaving{Rule: rules.PruneAlways}}, want: "delete",
		},
		"handed over":  {from: "ConfigMap", known: before{leaving: rules.Leaving{NewOwner: "db"}}, want: "keep, as it is handed over to db"},
		"an uninstall": {from: "ConfigMap", to: "ConfigMap", kind: plan.Uninstall, want: "delete"},
	} {
		c.known.objects = objects(t, c.from)
		release := &render.Release{Components: []render.Component{{Objects: objects(t, c.to)}}}
		set, err := Of(plan.Hop{Kind: c.kind, Release: release}, release.Objects(), c.known)
		if got := describe(set); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}
