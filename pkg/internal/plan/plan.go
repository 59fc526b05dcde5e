// Package plan says what an installation will go through: its hops, the rendered release of each hop, and their steps.
// Every command that shows or runs a hop uses this package.
package plan

import (
	"errors"
	"slices"
	"sync"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Kind says why a hop is taken.
type Kind string

// The kinds. They are stored in records.
const (
	Install   Kind = "install"
	Adopt     Kind = "adopt"
	Upgrade   Kind = "upgrade"
	Downgrade Kind = "downgrade"
	// Change applies new values or files at the same version.
	Change Kind = "change"
	// Refresh applies what a chart adds after a change of the cluster. It runs no hook or action, and deletes nothing.
	Refresh Kind = "refresh"
	// CatchUp moves the units that an earlier hop left behind.
	CatchUp Kind = "catch-up"
	// Rollback returns to the start of a hop that was under way.
	Rollback  Kind = "rollback"
	Uninstall Kind = "uninstall"
)

// Plan is the way from an installation's version to its target.
type Plan struct {
	Name, Product string
	From, To      version.Version
	Hops          []Hop
	// Final is the release at the end. It is nil after an uninstall, or if it cannot be rendered.
	Final    *render.Release
	Warnings []string
	// Remember is the installed release with newer memos. It is nil unless those are worth storing.
	Remember *render.Release

	product *catalog.Product
	once    sync.Once
	final   map[object.ID]bool
}

// Hop is one move of an installation, such as an upgrade from one version to the next.
type Hop struct {
	Kind     Kind
	From, To version.Version
	// Reason says why the hop cannot be skipped.
	Reason string
	Notes  string
	// Release is what the hop applies, or for an uninstall what it removes. If it is nil, Err says why.
	Release *render.Release
	Err     error
	// Previous is the release at From, where that is known.
	Previous *render.Release
	// Loses has the objects whose deletion the cluster shows to need a backup. Only a hop that runs knows them.
	Loses []object.ID
	// Through lists, in order, the hops that this hop has replaced while they were under way.
	Through []ReplacedHop
	// Undoes names the components that a rollback takes back, and whose rollback hooks it runs.
	Undoes []string
	// Warnings are about the whole path, and only the path's first hop has them.
	Warnings []string
	// Untested is set if Previous or Release could not be rendered, so that the stored versions of their CRDs were not
	// compared.
	Untested bool
	// Unvouched is the product's catalog if the hop is a downgrade that no downgradeTo covers, and so needs an approval.
	// Otherwise it is nil.
	Unvouched *catalog.Product
}

// Err returns why some hops cannot be rendered, or nil.
func (p *Plan) Err() error {
	var errs []error
	for _, hop := range p.Hops {
		if hop.Err != nil && !slices.ContainsFunc(errs, func(e error) bool { return e.Error() == hop.Err.Error() }) {
			errs = append(errs, hop.Err)
		}
	}
	return errors.Join(errs...)
}

// Ends reports whether the final release has the object.
func (p *Plan) Ends(id object.ID) bool {
	p.once.Do(func() { p.final = IDs(p.Final) })
	return p.final[id]
}

// IDs returns the IDs of a release's objects. The release may be nil.
func IDs(release *render.Release) map[object.ID]bool {
	ids := map[object.ID]bool{}
	if release != nil {
		for _, o := range release.Objects() {
			ids[o.ID] = true
		}
	}
	return ids
}

// Scaled returns the objects that a release has an autoscaler for.
func Scaled(release *render.Release) map[object.ID]bool {
	ids := map[object.ID]bool{}
	for _, c := range release.Components {
		for _, o := range c.Objects {
			if rules.Scales(o.ID) {
				ids[rules.Scaled(o.Content())] = true
			}
		}
	}
	return ids
}

// Request returns the hop's request for one of Hopwise's own approvals.
func (h Hop) Request(name string) approval.Request {
	return approval.Request{Name: name, Release: h.Release, Uninstall: h.Kind == Uninstall}
}
