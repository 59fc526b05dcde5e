package approval

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

func release(t *testing.T, at, inputs string, names ...string) *render.Release {
	r := &render.Release{Scope: render.Scope{Version: version.MustParse(at)}, Inputs: inputs, Components: make([]render.Component, 1)}
	for _, name := range names {
		u := &unstructured.Unstructured{}
		u.SetAPIVersion("v1")
		u.SetKind("Secret")
		u.SetName(name)
		o, err := object.New(u, "")
		if err != nil {
			t.Fatal(err)
		}
		r.Components[0].Objects = append(r.Components[0].Objects, o)
	}
	return r
}

func pruning(r *render.Release, names ...string) Request {
	request := Request{Name: Prune, Release: r}
	for _, name := range names {
		request.Leaving = append(request.Leaving, object.ID{Kind: "Secret", Name: name})
	}
	return request
}

func TestWhatAnApprovalCovers(t *testing.T) {
	installed := release(t, "1.0.0", "old", "a", "b", "c")
	approved := release(t, "2.0.0", "new", "a")
	otherValues := release(t, "2.0.0", "newer", "a")
	inGit := func(name string) Grant {
		return Grant{Line: Line("2.0.0/" + name), InGit: true, Change: ChangeOf(name, approved, installed.Objects())}
	}
	shown := Grant{Line: "2.0.0/prune", Shown: pruning(approved, "b", "c").Digest()}
	uninstall := Request{Name: Data, Release: installed, Uninstall: true, Leaving: pruning(installed, "b").Leaving}
	for name, c := range map[string]struct {
		grant   Grant
		request Request
		want    bool
	}{
		"what was shown":                  {shown, pruning(approved, "c", "b"), true},
		"the same after other values":     {shown, pruning(otherValues, "b", "c"), true},
		"more than was shown":             {shown, pruning(approved, "a", "b", "c"), false},
		"nothing was shown":               {Grant{Line: "2.0.0/prune"}, pruning(approved, "b"), false},
		"what the commit asks for":        {inGit(Prune), pruning(approved, "b", "c"), true},
		"a cluster that has less":         {inGit(Prune), pruning(otherValues, "b"), true},
		"a cluster that skips to a later": {inGit(Prune), pruning(release(t, "2.0.1", "fix", "a"), "b", "c"), true},
		"a hop before the version":        {inGit(Prune), pruning(release(t, "1.5.0", "stop", "a"), "b", "c"), false},
		"a later typo":                    {inGit(Prune), pruning(otherValues, "a", "b"), false},
		"an object that came later":       {inGit(Prune), pruning(otherValues, "d"), false},
		"another name":                    {inGit(Data), pruning(approved, "b"), false},
		"a line that is spent":            {Grant{Line: "2.0.0/prune", InGit: true}, pruning(approved, "b"), false},
		"a hotfix":                        {inGit(OutsideWindow), Request{Name: OutsideWindow, Release: approved}, true},
		"an altered hotfix":               {inGit(OutsideWindow), Request{Name: OutsideWindow, Release: otherValues}, false},
		"an uninstall after a rename":     {inGit(Data), uninstall, false},
		"an uninstall":                    {Grant{Line: "2.0.0/data", InGit: true, Change: &Change{Uninstall: true}}, uninstall, true},
	} {
		if got := c.grant.Covers(c.request); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestLines(t *testing.T) {
	for line, want := range map[Line]string{
		"1.0.0/prune":           "1.0.0/prune, prune, , true",
		"v1.0.0+a/data@2":       "v1.0.0+a/data, data, 2, true",
		"1.0.0/data/web":        "1.0.0/data/web, data, , false",
		"1.0.0/confirm/a@b":     "1.0.0/confirm/a@b, confirm, , false",
		"1.0.0/move-to-eu/prod": "1.0.0/move-to-eu/prod, move-to-eu, , true",
	} {
		if got := fmt.Sprintf("%s, %s, %s, %t", line.ID(), line.Name(), line.Tag(), line.Own()); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
	for spent, want := range map[string]string{
		"1.0.0/data": "1.0.0/prune", "1.0.0/prune": "1.0.0/prune@2", "1.0.0/prune@7 1.0.0/data@9": "1.0.0/prune@8",
	} {
		if got := NewLine("1.0.0/prune", strings.Fields(spent)); got != want {
			t.Errorf("after %s: got %s", spent, got)
		}
	}
}
