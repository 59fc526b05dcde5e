package record

import (
	"maps"
	"reflect"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
)

// How many upgrades and setbacks a status keeps.
const (
	maxUpgrades = 20
	maxSetbacks = 20
)

// Contents says what a commit has for an installation.
type Contents struct {
	// Wanted is the content of the target. It is nil if the commit names none.
	Wanted *api.Content
	// Running is the content of the hop under way, or else of the installed release. It is set only if that rendered
	// release, which has the Inputs, is what the commit renders to. Release says more of it.
	Running *api.Content
	Inputs  string
	Release content.Release
}

// isAsCommitted reports whether the record's newest release is what the commit renders to.
func (o Observation) isAsCommitted() bool {
	release := o.Record.Release()
	return o.Contents.Running != nil && release != nil && release.Inputs == o.Contents.Inputs
}

// noteContents says what is wanted, and what runs. Once git has moved on, what runs is known from the last status.
func (o Observation) noteContents(s *api.InstallationStatus) {
	last := o.Stored.Status
	s.Wanted = o.Contents.Wanted
	isUninstalled := o.Entry != nil && o.Entry.Absent
	if s.Wanted == nil && !isUninstalled {
		s.Wanted = last.Wanted
	}
	release := o.Record.Release()
	if release == nil {
		return
	}
	rendering := object.DigestOf(release.Inputs)
	switch {
	case o.isAsCommitted():
		s.Running = o.Contents.Running
	case last.Rendering == rendering:
		s.Running = last.Running
	}
	if s.Running != nil {
		s.Rendering = rendering
	}
}

// noteUpgrade notes what an upgrade runs. An action that is done keeps its digest, as a later edit does not run it again.
func (o Observation) noteUpgrade(s *api.InstallationStatus) {
	s.Upgrades = slices.Clone(o.Stored.Status.Upgrades)
	hop := o.Record.Journal.Hop
	if o.isAsCommitted() && hop != nil && hop.Kind == plan.Upgrade {
		upgrade := api.Upgrade{Version: hop.To.String(), Actions: maps.Clone(o.Contents.Release.Actions)}
		if at := slices.IndexFunc(s.Upgrades, func(u api.Upgrade) bool { return u.Version == upgrade.Version }); at >= 0 {
			for key, progress := range hop.Steps {
				if ran, isKnown := s.Upgrades[at].Actions[key.String()]; isKnown && progress.Done {
					upgrade.Actions[key.String()] = ran
				}
			}
			s.Upgrades = slices.Delete(s.Upgrades, at, at+1)
		}
		s.Upgrades = appendBounded(s.Upgrades, upgrade, maxUpgrades)
	}
	for i := range s.Upgrades {
		upgrade := &s.Upgrades[i]
		upgrade.Done = upgrade.Done || upgrade.Version == o.Record.Version().String()
		isTried := s.Phase == api.PhaseReady || !upgrade.Done // A change of files counts once it is applied.
		if o.isAsCommitted() && upgrade.Version == s.Running.Version && isTried {
			upgrade.Files = o.Contents.Release.Digest
			upgrade.Own = o.Contents.Release.Own
		}
	}
}

// noteSetbacks notes each content that has failed, or that git or a downgrade has taken back.
func (o Observation) noteSetbacks(s *api.InstallationStatus) {
	last := o.Stored.Status
	s.Setbacks = slices.Clone(last.Setbacks)
	find := func(kind api.SetbackKind, c *api.Content) int {
		return slices.IndexFunc(s.Setbacks, func(b api.Setback) bool { return b.Kind == kind && reflect.DeepEqual(&b.Content, c) })
	}
	add := func(kind api.SetbackKind, c *api.Content) {
		if c != nil && find(kind, c) < 0 {
			s.Setbacks = appendBounded(s.Setbacks, api.Setback{Content: *c, Kind: kind}, maxSetbacks)
		}
	}

	if isLower(s.Wanted, last.Wanted) {
		add(api.SetbackReverted, last.Wanted)
	}
	hop := o.Record.Journal.Hop
	if hop != nil && hop.Kind == plan.Downgrade {
		add(api.SetbackLeft, lastSoaked(last.Soaks, hop.From.String()))
	}
	if hop != nil && hop.Kind != plan.Rollback && s.Phase == api.PhaseFailed {
		add(api.SetbackFailed, s.Running)
	}
	for _, entry := range newEntries(last.History, s.History) { // A rollback has already taken the failed hop's place.
		if entry.Result == ResultFailed && last.InHop && last.Running != nil && last.Running.Version == entry.To {
			add(api.SetbackFailed, last.Running)
		}
	}
	if at := find(api.SetbackFailed, s.Running); at >= 0 && hop == nil && s.Phase != api.PhaseFailed {
		s.Setbacks = slices.Delete(s.Setbacks, at, at+1)
	}
}

// isLower reports whether one content has a lower version than another. Either may be nil.
func isLower(a, b *api.Content) bool {
	if a == nil || b == nil {
		return false
	}
	first, firstErr := version.Parse(a.Version)
	second, secondErr := version.Parse(b.Version)
	return firstErr == nil && secondErr == nil && first.Compare(second) < 0
}

// lastSoaked returns the content with which an installation was last Ready at a version, or nil.
func lastSoaked(soaks []api.Soak, at string) *api.Content {
	for _, soak := range slices.Backward(soaks) {
		if soak.Version == at {
			return &api.Content{Version: at, Files: soak.Files, Entries: soak.Entries}
		}
	}
	return nil
}

// appendBounded adds an item to a list, and drops the oldest items that are over a limit.
func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], item)
}
