package approval

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// Request is one of Hopwise's own approvals, as a change needs it.
type Request struct {
	Name string
	// Release is what the change goes to, or what an uninstall removes.
	Release   *render.Release
	Uninstall bool
	// Leaving has the objects and claim templates whose leaving is the reason to ask. Without any, the request is about
	// the whole release.
	Leaving []object.ID
	// Shown has whatever else the person is told.
	Shown []string
}

// ID returns VERSION/NAME.
func (r Request) ID() string { return r.Release.Scope.Version.String() + "/" + r.Name }

// Digest stands for what the request shows. It changes with anything that the person should look at again.
func (r Request) Digest() string {
	leaving := slices.SortedFunc(slices.Values(r.Leaving), object.ID.Compare)
	return object.DigestOf([]any{r.ID(), r.Uninstall, leaving, r.Shown, r.content()})[:12]
}

// content returns a digest of the part of the release that the request is about, or "" if it is about no content.
func (r Request) content() string {
	if r.Uninstall || len(r.Leaving) > 0 {
		return ""
	}
	return contentOf(r.Name, r.Release)
}

func contentOf(name string, release *render.Release) string {
	switch name {
	case Downgrade:
		return ""
	case CRDs:
		// The rest of a CRD may have a certificate that a chart draws anew each time.
		versions := map[string]any{}
		for _, d := range crd.Definitions(release.Objects()) {
			versions[d.Object.ID.Name] = object.Maps(d.Object.Content().Object, "spec", "versions")
		}
		return object.DigestOf(versions)
	}
	return release.Inputs
}

// Remedy returns the command that gives the approval.
func (r Request) Remedy(installation, purpose string) problem.Remedy {
	remedy := problem.Run(purpose, problem.Approve(installation, r.ID()))
	remedy.Shown = r.Digest()
	return remedy
}

// Grant is one of Hopwise's own approvals, with the change that it was given for. Records store it.
type Grant struct {
	Line Line `json:"line"`
	// InGit is set for a line of the cluster file, which has Change unless it is spent. A line of the spec has Shown.
	InGit  bool    `json:"inGit,omitempty"`
	Change *Change `json:"change,omitempty"`
	// Shown is the digest of the request that the status showed when the approval was given.
	Shown string `json:"shown,omitempty"`
}

// Spent reports whether the grant is only a line that stays in git.
func (g Grant) Spent() bool { return g.InGit && g.Change == nil }

// Change is what the commit that brought an approval asks of one cluster.
type Change struct {
	Uninstall bool `json:"uninstall,omitempty"`
	// Content is a digest of the part of the release that the approval is about.
	Content string `json:"content,omitempty"`
	// Leaving has the objects and claim templates that the release lacks.
	Leaving []object.ID `json:"leaving,omitempty"`
}

// ChangeOf returns what an approval of a name is for, where a commit asks for a release. The installation has the earlier
// objects now, or gets them on its way to that release.
func ChangeOf(name string, release *render.Release, earlier []*object.Object) *Change {
	change := &Change{Content: contentOf(name, release)}
	if name == Prune || name == Data {
		change.Leaving = slices.SortedFunc(maps.Keys(partsOf(earlier).Difference(partsOf(release.Objects()))), object.ID.Compare)
	}
	return change
}

func partsOf(objects []*object.Object) sets.Set[object.ID] {
	parts := sets.New[object.ID]()
	for _, o := range objects {
		parts.Insert(o.ID)
		parts.Insert(o.ClaimTemplates()...)
	}
	return parts
}

// Covers reports whether the grant is consent to a request.
func (g Grant) Covers(r Request) bool {
	switch {
	case !g.InGit:
		return g.Shown == r.Digest()
	case g.Spent(), g.Line.Name() != r.Name, g.Change.Uninstall != r.Uninstall:
		return false
	case r.Uninstall: // The clusters of a stream may be at different versions when they are uninstalled.
		return true
	case len(r.Leaving) > 0: // A cluster that comes late may make the same change in a hop to a later version.
		return g.Line.Version().Compare(r.Release.Scope.Version) <= 0 && sets.New(g.Change.Leaving...).HasAll(r.Leaving...)
	}
	return g.Line.Is(r.ID()) && g.Change.Content == r.content()
}
