package record

import (
	"cmp"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// migratePast fills in what formats 1 and 2 lack: what has happened at each version. Their history says which versions
// have run, and the installed release says which hooks it has.
func (r *Record) migratePast() {
	if r.Installed == nil {
		return
	}
	var past []PastVersion
	for _, entry := range r.History {
		to, _ := version.Parse(entry.To) // An uninstall has none.
		if entry.Result != ResultDone {
			continue
		}
		past = slices.DeleteFunc(past, func(p PastVersion) bool { return p.Version.Compare(to) > 0 })
		if entry.Kind == string(plan.Upgrade) {
			past = append(past, PastVersion{Version: to, Unknown: true})
		}
	}
	if n := len(past); n > 0 && past[n-1].Version.Equal(r.Version()) {
		past[n-1] = installedAsPast(r.Installed)
	}
	r.Journal.Past = past
}

// installedAsPast assumes that an upgrade to a release has run its upgrade hooks, and the actions that
// run from any version.
func installedAsPast(release *render.Release) PastVersion {
	past := PastVersion{Version: release.Scope.Version, DowngradeTo: release.DowngradeTo, Hooks: release.UpgradeHooks()}
	for _, a := range release.Actions {
		if catalog.Migrates(a) && catalog.RunsOn(a, catalog.Upgrade, version.Version{}) && a.From == "" {
			past.Action = cmp.Or(past.Action, a.Name)
		}
	}
	return past
}

// migrateApprovals marks as spent the lines that git had when a record of format 1 or 2 was last at rest.
func (r *Record) migrateApprovals(status api.InstallationStatus) {
	if !status.Phase.AtRest() && status.Phase != api.PhaseDegraded {
		return
	}
	for _, line := range r.NoteListed(status.Steering.ApprovedInGit, true) {
		r.Grant(approval.Grant{Line: line, InGit: true})
	}
}
