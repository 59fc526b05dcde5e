package record

import (
	"reflect"
	"testing"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
)

func TestFormat2IsCompletedFromItsStatus(t *testing.T) {
	done := func(kind, to string) api.HistoryEntry {
		return api.HistoryEntry{Kind: kind, To: to, Result: ResultDone}
	}
	installation := &api.Installation{Status: api.InstallationStatus{
		Record: &api.RecordRef{Format: 2}, Phase: api.PhaseReady,
		Steering: api.Steering{ApprovedInGit: []string{"3.0.0/prune", "3.0.0/confirm"}},
		History: []api.HistoryEntry{
			done("install", "1.0.0"), done("upgrade", "5.0.0"), done("downgrade", "1.0.0"), done("upgrade", "2.0.0"),
			{Kind: "upgrade", To: "2.5.0", Result: ResultFailed}, done("upgrade", "3.0.0"),
		},
	}}
	const installed = `{"scope": {"version": "3.0.0"}, "actions": [{"name": "convert", "job": "job.yaml"}]}`
	r, _, err := Decode(installation, Raw{Installed: []byte(installed)})
	if err != nil {
		t.Fatal(err)
	}
	want := []PastVersion{{Version: version.MustParse("2.0.0"), Unknown: true}, {Version: version.MustParse("3.0.0"), Action: "convert"}}
	if got := r.Since(version.MustParse("1.0.0")); !reflect.DeepEqual(got, want) || r.Changed() {
		t.Errorf("got %+v, and the record is to be stored again: %t", got, r.Changed())
	}
	if grants := r.Journal.Grants; len(grants) != 1 || grants[0].Line != "3.0.0/prune" || !grants[0].Spent() {
		t.Errorf("the approvals that git had at rest have become %+v", grants)
	}
}
