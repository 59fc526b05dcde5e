package histories

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
)

// maxRemedies is far more than any history needs. Remedies that lead in a circle reach it.
const maxRemedies = 25

// rest makes a good commit of a version, and follows the remedies that the status names. The product must then
// be Ready, and equal to a fresh install.
func (p *player) rest(v version) {
	p.fixUpTo(v)
	p.ask(v)
	for remedies := 0; ; remedies++ {
		remedy, s := p.awaitRemedy(v)
		p.judge()
		if remedy == nil {
			break
		}
		if remedies == maxRemedies {
			p.T.Fatalf("the remedies lead nowhere: %s", summary(s))
		}
		p.timeline.Note(summary(s), nil)
		remedy()
	}
	p.awaitFreshInstall()
	p.checkWidget()
	p.timeline.Note("it is at rest", (*oracle).rested)
	p.mayAdopt = version{}
	p.uninstallApproved = false
}

// awaitRemedy returns what to do next, or nil once the product is Ready at the version.
func (p *player) awaitRemedy(v version) (remedy func(), s api.InstallationStatus) {
	p.until(func() error {
		var answered bool
		s, answered = p.answer()
		ready := s.Phase.AtRest() || s.Phase == ""
		switch {
		case !answered:
		case ready && (p.entry.absent || p.entry.version != v): // A remedy led here, and that detour is over.
			remedy = func() { p.ask(v) }
			return nil
		case ready && s.Version == v.String():
			return nil
		default:
			remedy = p.remedyFor(s)
			if remedy != nil {
				return nil
			}
		}
		return errors.New(summary(s))
	})
	return remedy, s
}

// remedyFor does only what the message names, and only where the history has given cause for it.
func (p *player) remedyFor(s api.InstallationStatus) func() {
	says := func(text string) bool { return strings.Contains(s.Message, text) }
	blocked := s.Phase == api.PhaseBlocked
	// An uninstall that never got its approval has deleted nothing, so nobody should have to finish it.
	mayHaveDeleted := !p.catalog.confirmUninstall || p.uninstallApproved
	if at := slices.IndexFunc(p.takenNames, says); at >= 0 && (blocked || s.Phase == api.PhaseFailed) {
		return func() { p.freeName(at) }
	}
	switch {
	case len(s.Approvals) > 0:
		return p.approve
	case blocked && p.mayAdopt != (version{}) && (says("adopt") || says("older than the cluster")):
		return p.adopt
	case blocked && says("absent: true") && mayHaveDeleted && !p.entry.absent:
		return p.askAbsent
	case s.Phase != api.PhaseWaiting && says("hopwise retry"):
		return p.retry
	case blocked && s.Version == "" && p.Find(h.Deployments, "web") == nil && p.Find(h.Claims, "data") != nil:
		return p.installForKeptData(says)
	}
	return nil
}

// freeName has a stranger give up a name. The commit makes the agent look again without delay.
func (p *player) freeName(at int) {
	p.remove(object{resource: h.ConfigMaps, name: p.takenNames[at]})
	p.takenNames = slices.Delete(p.takenNames, at, at+1)
	p.commit()
}

// adopt is tried once for each damage to the record. The field then stays in the cluster file, as the manual allows.
func (p *player) adopt() {
	p.deleteInstallation()
	p.entry.adopt = p.mayAdopt
	p.mayAdopt = version{}
	p.commit()
}

// installForKeptData asks for the version that an uninstall left the data at: the lowest that the message names.
// Where it names none, but the kept CRD is in the way, it asks for a release that moves the storage version.
func (p *player) installForKeptData(says func(string) bool) func() {
	releases := p.catalog.releases
	at := slices.IndexFunc(releases, func(r *release) bool { return r.below(p.entry.version) && says(r.String()) })
	if at < 0 && says("lists v1alpha1 and stores v1") {
		at = slices.IndexFunc(releases, func(r *release) bool { return crdStages[r.crdStage][0] == "v1" })
	}
	if at < 0 {
		return nil
	}
	return func() {
		releases[at].withdrawn = false
		p.ask(releases[at].version)
	}
}

// checkWidget wants the user's object to be there, and to take a write: that fails if its managedFields name a version
// that is gone.
func (p *player) checkWidget() {
	p.until(func() error {
		p.addWidget()
		if p.widget == "" {
			return errors.New("the CRD is not served")
		}
		return nil
	})
	stored := crdStages[p.catalog.release(p.entry.version).crdStage][0]
	p.until(func() error {
		u := p.Find(h.Widgets(stored), "mine")
		uid := h.Field(u, "metadata.uid")
		size := h.Field(u, "spec.size")
		if uid != string(p.widget) || size != "7" {
			return fmt.Errorf("the user's Widget has the UID %q and the size %q, want %q and 7", uid, size, p.widget)
		}
		return nil
	})
	p.Create(h.Widget(stored, "mine", "{size: 7}"))
}
