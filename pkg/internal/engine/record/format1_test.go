package record

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

func TestFormat1StepsGetTypedKeys(t *testing.T) {
	unit := object.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "pool"}
	rollout := plan.Key{Kind: plan.RolloutStep, Name: "pools"}
	keys := []plan.Key{
		{Kind: plan.ComponentStep, Name: "app"}, {Kind: plan.CRDsStep, Name: "app"}, {Kind: plan.RemovalStep, Name: "app"},
		{Kind: plan.ActionStep, Name: "migrate"}, {Kind: plan.RewriteStep, Name: "widgets.example.com"}, plan.Prune,
		{Kind: plan.HooksStep, Name: "app", Event: "pre-upgrade"},
		plan.Key{Kind: plan.HooksStep, Name: "app", Event: "pre-upgrade"}.For(unit),
		rollout, rollout.For(unit), rollout.For(unit).At(plan.BeforePart, "drain"), rollout.For(unit).At(plan.ChangePart, ""),
	}
	names := []string{
		"component app", "CRDs of app", "removal of app", "action migrate", "stored objects of widgets.example.com", "prune",
		"pre-upgrade hooks of app", "pre-upgrade hooks of app/" + unit.String(),
		"rollout of pools", "rollout of pools/" + unit.String(),
		"rollout of pools/" + unit.String() + "/before drain", "rollout of pools/" + unit.String() + "/change",
	}
	steps := map[string]Step{}
	for _, name := range names {
		steps[name] = Step{Hash: name}
	}
	journal, err := json.Marshal(map[string]any{"hop": map[string]any{"kind": "upgrade", "irreversible": "migrate", "steps": steps}})
	if err != nil {
		t.Fatal(err)
	}
	r, _, err := Decode(format1(), Raw{Target: []byte("{}"), Journal: journal})
	if err != nil {
		t.Fatal(err)
	}
	hop := r.Journal.Hop
	for i, key := range keys {
		if s := hop.Steps[key]; s == nil || s.Hash != names[i] {
			t.Errorf("%s did not become %#v", names[i], key)
		}
	}
	if len(hop.Steps) != len(keys) || !hop.Ran || r.Changed() {
		t.Errorf("there are %d steps; Ran is %t, and Changed %t", len(hop.Steps), hop.Ran, r.Changed())
	}
}

func TestFormat1EntriesGetStates(t *testing.T) {
	o, err := object.New(&unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap"}}, "")
	if err != nil {
		t.Fatal(err)
	}
	release := &render.Release{Components: []render.Component{{Objects: []*object.Object{o}}}}
	installed, err := json.Marshal(storeRelease(release))
	if err != nil {
		t.Fatal(err)
	}
	for fields, want := range map[string]State{
		`"uid": "u"`:                         Pending,
		`"fields": "f"`:                      Applied,
		`"adopted": true`:                    Adopting,
		`"adopted": true, "fields": "f"`:     Adopted,
		`"kept": "it may hold data"`:         Kept,
		`"disturbed": true, "altered": true`: Deleted,
	} {
		r, _, err := Decode(format1(), Raw{Installed: installed, Inventory: []byte(`{"entries": [{"hash": "` + o.Hash + `", ` + fields + `}]}`)})
		if err != nil {
			t.Fatal(err)
		}
		if got := r.Inventory.Get(o.ID).State; got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func format1() *api.Installation {
	return &api.Installation{Status: api.InstallationStatus{Record: &api.RecordRef{Format: 1}}}
}
