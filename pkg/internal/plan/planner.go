package plan

import (
	"context"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// Planner plans for one entry of a cluster. It renders each release at most once.
type Planner struct {
	// Context cancels the planner's renderings.
	Context    context.Context
	Repository *catalog.Repository
	Cluster    *catalog.Cluster
	Entry      *catalog.Entry
	// From is the installed version, and is zero before a first install.
	From version.Version
	// Installed is the recorded release at From. Offline it is nil, and the catalog's release is used instead.
	Installed *render.Release
	// UnderWay is the release of a hop that has begun, or nil.
	UnderWay *render.Release
	// Later has renderings that stand for releases which are not the next hop's. It may be nil.
	Later map[version.Version]*render.Release
	// These fields have the same meaning as in render.Input.
	Live       *render.Live
	ValuesFrom []render.Layer
	VarsFrom   []render.VarSource
	Revisions  map[string]int
	Earlier    []*render.Release
	Cache      *render.Cache
	Compared   bool

	rendered map[string]rendering
	steady   bool
}

// Steady returns a planner whose charts get fixed stand-ins. What it renders differently is random, or from the clock.
func (p *Planner) Steady() *Planner {
	steady := p.Afresh()
	steady.steady = true
	return steady
}

// Afresh returns a planner that has rendered nothing yet.
func (p *Planner) Afresh() *Planner {
	fresh := *p
	fresh.rendered = nil
	fresh.Cache = nil
	fresh.Later = nil
	return &fresh
}

type rendering struct {
	release *render.Release
	err     error
}

// Target is what an entry's version resolves to.
type Target struct {
	Version version.Version
	// Release is nil where the entry names a recorded version that the catalog no longer has.
	Release *catalog.Release
	// Floating is set for a channel or range, which never downgrades a cluster.
	Floating bool
}

// Product returns the entry's product, or nil if the catalog has no such folder.
func (p *Planner) Product() (*catalog.Product, error) {
	product, err := p.Repository.Product(p.Entry.Spec.Product)
	if err != nil {
		if names, _ := p.Repository.ProductNames(); !slices.Contains(names, p.Entry.Spec.Product) {
			return nil, nil
		}
	}
	return product, err
}

// Target resolves the entry's version. The entry may name the recorded version even if the catalog lacks it.
func (p *Planner) Target(recorded version.Version) (Target, error) {
	if p.Entry.Err != nil {
		return Target{}, p.Entry.Err
	}
	product, err := p.Product()
	if err != nil {
		return Target{}, err
	}
	named, _ := version.Parse(p.Entry.Spec.Version)
	namesRecorded := !recorded.IsZero() && named.Equal(recorded)
	if namesRecorded && (product == nil || product.Release(named) == nil) {
		return Target{Version: named}, nil
	}
	if product == nil {
		_, err := p.Repository.Product(p.Entry.Spec.Product)
		return Target{}, p.errorAt("product", err)
	}
	release, floating, err := product.Resolve(p.Entry.Spec.Version)
	if err != nil {
		return Target{}, p.errorAt("version", err)
	}
	return Target{release.Version, release, floating}, nil
}

func (p *Planner) errorAt(field string, err error) error {
	if place := p.Entry.Place(field); place.File != "" {
		return fmt.Errorf("%s: %w", place, err)
	}
	return err
}

// SameProduct refuses an entry that names another product than the one that is installed.
func (p *Planner) SameProduct() error {
	if p.Installed == nil || p.Entry.Err != nil || p.Installed.Scope.Product == p.Entry.Spec.Product {
		return nil
	}
	return p.errorAt("product", fmt.Errorf("%s is an installation of %s, and cannot become one of %s\n"+
		"give the new one a name of its own",
		p.Entry.Name, p.Installed.Scope.Product, p.Entry.Spec.Product))
}

// Plan finds the path. A hop that cannot be rendered is no error here: see Plan.Err.
func (p *Planner) Plan() (*Plan, error) {
	plan := &Plan{Name: p.Entry.Name, Product: p.Entry.Spec.Product, From: p.From}
	if err := p.SameProduct(); err != nil {
		return nil, err
	}
	if p.Entry.Spec.Absent && p.Entry.Err == nil {
		return p.uninstall(plan), nil
	}
	target, err := p.Target(p.From)
	if err != nil {
		return nil, err
	}
	if target.Floating && !p.From.IsZero() && target.Version.Compare(p.From) < 0 {
		plan.Warnings = append(plan.Warnings,
			fmt.Sprintf("%s is at %s, below the installed version, which stays", p.Entry.Spec.Version, target.Version))
		target = Target{Version: p.From, Release: target.Release.Product.Release(p.From)}
	}
	plan.To = target.Version
	if plan.To.Equal(p.From) {
		return p.planSameVersion(plan, target.Release)
	}
	plan.product = target.Release.Product
	if plan.Hops, err = p.Path(target.Release); err != nil {
		return nil, err
	}
	plan.Final = plan.Hops[len(plan.Hops)-1].Release
	plan.Warnings = slices.Concat(plan.Warnings, plan.Hops[0].Warnings, plan.Final.Warnings(), p.valuesWarnings(plan.Hops))
	return plan, nil
}

func (p *Planner) planSameVersion(plan *Plan, release *catalog.Release) (*Plan, error) {
	plan.Final = p.Installed
	if release == nil {
		plan.Warnings = append(plan.Warnings,
			fmt.Sprintf("the catalog no longer has %s, so it runs as recorded, and new values do not reach it", plan.To))
		return plan, nil
	}
	if release.Spec.Withdrawn != "" {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("%s is withdrawn: %s", plan.To, release.Spec.Withdrawn))
	}
	rendered, err := p.Render(release)
	if err != nil {
		return nil, err
	}
	plan.Warnings = append(plan.Warnings, rendered.Warnings()...)
	if p.Installed == nil {
		plan.Final = rendered
		return plan, nil
	}
	hop := Hop{Kind: Change, From: p.From, To: p.From, Reason: whyChanged(p.Installed, rendered), Release: rendered, Previous: p.Installed}
	if rendered.Inputs == p.Installed.Inputs {
		if rendered.KnowsMore(p.Installed) {
			plan.Remember = rendered
		}
		refreshed := render.Refresh(p.Context, p.input(release), rendered)
		hop.Kind = Refresh
		hop.Release = refreshed.Release
		hop.Reason = refreshed.Reason
		plan.Warnings = append(plan.Warnings, refreshed.Warnings...)
	}
	if hop.Release != nil {
		plan.Final = hop.Release
		plan.Hops = []Hop{hop}
		plan.Warnings = append(plan.Warnings, p.valuesWarnings(plan.Hops)...)
	}
	return plan, nil
}

func whyChanged(before, after *render.Release) string {
	if before.SecretInputs != "" && before.SecretInputs != after.SecretInputs {
		if slices.ContainsFunc(after.Components, func(c render.Component) bool { return len(c.Memo.Vars) > 0 }) {
			return "what it takes from the cluster (valuesFrom or varsFrom) has changed"
		}
		return "the values that it takes from the cluster (valuesFrom) have changed"
	}
	return "its values or files have changed"
}

// uninstall plans an uninstall. It prefers the newest commit's release, so that a fix to its actions takes effect.
func (p *Planner) uninstall(plan *Plan) *Plan {
	if p.From.IsZero() {
		return plan
	}
	hop := Hop{Kind: Uninstall, From: p.From, Reason: "its entry says absent", Release: p.Installed, Previous: p.Installed}
	if product, _ := p.Product(); product != nil && product.Release(p.From) != nil {
		if rendered, err := p.Render(product.Release(p.From)); err == nil {
			hop.Release = rendered
		}
	}
	plan.Hops = []Hop{hop}
	return plan
}

// Path returns the hops from From to a release.
func (p *Planner) Path(to *catalog.Release) ([]Hop, error) {
	request := route.Request{Product: to.Product, From: p.From, To: to}
	if p.Installed != nil {
		request.Recorded = api.Release{DowngradeTo: p.Installed.DowngradeTo, Actions: p.Installed.Actions}
		for _, c := range p.Installed.Components {
			request.Recorded.Components = append(request.Recorded.Components, api.Component{Rollout: c.Rollout})
		}
	}
	rendered := func(v version.Version) (*render.Release, error) { return p.lookUp(to.Product, v) }
	found, warnings, err := Route{Rendered: rendered, Stored: p.storedVersion}.Find(p.Context, request)
	hops := make([]Hop, len(found))
	for i, h := range found {
		hop := Hop{
			Kind:     Upgrade,
			From:     h.From,
			To:       h.Release.Version,
			Reason:   h.Reason,
			Notes:    h.Release.Spec.Notes,
			Previous: p.known(to.Product, h.From),
		}
		hop.Release, hop.Err = p.Render(h.Release)
		if hop.From.IsZero() {
			hop.Kind = Install
		} else {
			hop.Untested = hop.Previous == nil || hop.Err != nil
			if hop.To.Compare(hop.From) < 0 {
				hop.Kind = Downgrade
			}
		}
		if h.NeedsApproval {
			hop.Unvouched = to.Product
			if err := hop.checkStorageOnWayDown(); err != nil {
				return nil, err
			}
		}
		hops[i] = hop
	}
	if len(hops) > 0 {
		hops[0].Warnings = warnings
	}
	return hops, err
}

// storedVersion asks the cluster which version a CRD stores now. It returns "" if there is no cluster. It also returns
// "" if the hop under way may have changed the stored version: that hop is then the bridge between the two versions,
// and must finish.
func (p *Planner) storedVersion(recorded crd.Definition) string {
	bridges := func(d crd.Definition) bool {
		return d.Kind == recorded.Kind && slices.Contains(d.Versions, recorded.Storage)
	}
	if p.Live == nil || p.Live.Lookup == nil {
		return ""
	}
	inMidHop := p.UnderWay != nil && p.UnderWay != p.Installed
	if inMidHop && slices.ContainsFunc(crd.Definitions(p.UnderWay.Objects()), bridges) {
		return ""
	}
	// If the lookup fails, the release's storage version is used.
	live, _ := p.Live.Lookup(object.CRD.Group+"/v1", object.CRD.Kind, "", recorded.Object.ID.Name)
	return crd.StorageOf(live)
}

// known returns the rendered release of a version, or nil if there is none.
func (p *Planner) known(product *catalog.Product, v version.Version) *render.Release {
	rendered, _ := p.lookUp(product, v)
	return rendered
}

func (p *Planner) lookUp(product *catalog.Product, v version.Version) (*render.Release, error) {
	if v.Equal(p.From) && p.Installed != nil {
		return p.Installed, nil
	}
	if release := product.Release(v); release != nil {
		return p.Render(release)
	}
	return nil, nil
}

// Render renders a release for the entry.
func (p *Planner) Render(release *catalog.Release) (*render.Release, error) {
	if later := p.Later[release.Version]; later != nil {
		return later, nil
	}
	r, done := p.rendered[release.Dir]
	if !done {
		r.release, r.err = render.Render(p.Context, p.input(release))
		if r.err == nil {
			r.err = checkSelectors(release, r.release)
			if r.err != nil {
				r.release = nil
			}
		}
		if p.rendered == nil {
			p.rendered = map[string]rendering{}
		}
		p.rendered[release.Dir] = r
	}
	return r.release, r.err
}

func (p *Planner) input(release *catalog.Release) render.Input {
	installed := p.Installed
	if installed == nil && !release.Version.Equal(p.From) {
		installed = p.known(release.Product, p.From)
	}
	return render.Input{
		Files: p.Repository.Files(), Release: release, Cluster: p.Cluster, Entry: p.Entry,
		ValuesFrom: p.ValuesFrom, VarsFrom: p.VarsFrom,
		Revisions: p.Revisions, Live: p.Live, Installed: installed, Earlier: p.Earlier,
		Cache: p.Cache, Compared: p.Compared, Steady: p.steady,
	}
}
