package data

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/timeline"
)

const statefulSets = "apps/v1/statefulsets"

var widgets = h.Widgets("v1")

// player is everyone but Hopwise and the operator: the people who commit and approve.
type player struct {
	*h.World
	releases map[int]release
	wish     wish
	// wishes has the wish of each commit, and shownFor has the wish of each commit's hash.
	wishes   []wish
	shownFor map[string]wish
	head     string
	// approved has the lines in git. None is ever taken out.
	approved []string
	agents   []*h.Process
	timeline *timeline.Timeline[*oracle]
	story    string
}

func newPlayer(w *h.World, releases map[int]release) *player {
	w.Create("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}", "{apiVersion: v1, kind: Namespace, metadata: {name: $NS-b}}", sharedCRD(1))
	w.AwaitServed(h.WidgetCRD[1:])
	w.T.Cleanup(func() { // Hundreds of histories share a server.
		w.Delete(h.CRDs, h.WidgetCRD)
		for _, namespace := range []string{"$NS", "$NS-b", w.State} {
			w.Delete(h.Namespaces, "/"+namespace)
		}
	})
	writeCatalog(w, releases)
	watched := []string{h.ConfigMaps, h.Secrets, h.Deployments, h.Jobs, h.Claims, statefulSets}
	return &player{
		World: w, releases: releases, wish: wish{Shop: 1, DB: 1}, shownFor: map[string]wish{},
		timeline: timeline.Watch[*oracle](w, watched, "$NS", "$NS-b"),
	}
}

// commit tells the oracle first, as the agent may act on the commit at once. The first one starts the agent.
func (p *player) commit() {
	asked := p.wish
	p.noteOrphans()
	p.timeline.Note(fmt.Sprintf("commit %+v, approved %v", asked, p.approved), func(o *oracle) { o.committed(asked) })
	asked.write(p.World, p.approved)
	p.head = p.Commit()
	p.wishes = append(p.wishes, asked)
	p.shownFor[p.head] = asked
	if len(p.agents) == 0 {
		p.startAgent()
	}
}

// noteOrphans tells the oracle of each claim whose Widget is gone. Widgets cannot be watched, as a change of their CRD ends
// the watch, and the garbage collector may take half a minute to learn of a new kind.
func (p *player) noteOrphans() {
	claims := p.List(h.Claims)
	owners := p.List(widgets)
	for _, claim := range claims {
		ownsClaim := func(widget unstructured.Unstructured) bool { return metav1.IsControlledBy(&claim, &widget) }
		if len(claim.GetOwnerReferences()) > 0 && !slices.ContainsFunc(owners, ownsClaim) {
			p.timeline.Note("", func(o *oracle) { o.seeClaimLost(&claim) })
		}
	}
}

// approveInGit adds a new line to the next commit. It is consent to all that this commit asks for.
func (p *player) approveInGit(name string) {
	asked := p.wish
	p.approved = append(p.approved, fmt.Sprintf("%d.0.0/%s@%d", asked.Shop, name, len(p.approved)))
	p.timeline.Note("", func(o *oracle) { o.consents = append(o.consents, consent{name: name, to: asked}) })
}

// approve gives an approval by the command. If the status asks for it, that is consent to what the status shows.
func (p *player) approve(product, id string) {
	s := p.Status(product)
	if !s.Offers([]string{"hopwise", "approve", product, id}) {
		p.Run("approve", product, id).Want(1, "is for one change")
		return
	}
	given := consent{name: path.Base(id), to: p.shownFor[s.Commit], shown: s.Message + "\n" + strings.Join(s.Warnings, "\n")}
	p.timeline.Note("approve "+id+" of "+product+": "+s.Message, func(o *oracle) { o.approved(given) })
	p.Run("approve", product, id).Want(0)
}

// approveWhileStill approves while the agent is down, so that the status cannot change between the look and the command.
func (p *player) approveWhileStill(product, id string) {
	p.whileDown(func() { p.approve(product, id) })
}

func (p *player) approveAwaited(product string) {
	for _, id := range p.Status(product).Approvals {
		p.approve(product, id)
	}
}

func (p *player) startAgent() {
	p.agents = append(p.agents, p.Start("hopwise", "agent", "--interval=100ms"))
}

// whileDown kills the agent, does something, and starts another.
func (p *player) whileDown(do func()) {
	p.agents[len(p.agents)-1].Kill()
	p.Requests() // It returns when the server has answered all that the agent sent.
	p.FreeLease()
	do()
	p.startAgent()
}

// answers returns the statuses, or an error unless each is the agent's last word on the newest commit and command.
func (p *player) answers() (map[string]api.InstallationStatus, error) {
	statuses := map[string]api.InstallationStatus{}
	for _, name := range []string{"db", "shop"} {
		var installation api.Installation
		if u := p.Find(h.Installations, p.State+"/"+name); u != nil {
			p.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, &installation))
		}
		s := installation.Status
		statuses[name] = s
		if s.Commit != p.head || s.ObservedGeneration != installation.Generation || s.Phase == api.PhaseUpgrading {
			return nil, fmt.Errorf("%s has not answered; it is %s at %q: %s", name, s.Phase, s.Version, s.Message)
		}
	}
	return statuses, nil
}

func (p *player) awaitAnswer() {
	p.until(func() error {
		_, err := p.answers()
		return err
	})
}

// awaitWrite waits until the agent has written to a product, or has answered.
func (p *player) awaitWrite() {
	before := len(p.Writes())
	p.until(func() error {
		_, err := p.answers()
		if len(p.Writes()) > before {
			return nil
		}
		return err
	})
}

func (p *player) until(check func() error) {
	p.T.Helper()
	if err := timeline.Until(*patience, check); err != nil {
		p.judge() // A broken promise is the likelier cause.
		p.T.Fatalf("stuck: %v", err)
	}
}

// maxRemedies is far more than any history needs. Remedies that lead in a circle reach it.
const maxRemedies = 25

// rest makes a good commit, and follows the remedies until both products are as git wants them.
func (p *player) rest() {
	p.wish.Broken = false
	p.commit()
	for range maxRemedies {
		remedy := p.awaitRemedy()
		p.judge()
		if remedy == nil {
			p.checkAtRest()
			return
		}
		remedy()
	}
	p.T.Fatalf("the remedies lead nowhere: %s; %s", p.Status("shop").Message, p.Status("db").Message)
}

var namedVersion = regexp.MustCompile(`set the version to (\d)|no downgrade from (\d)`)

// awaitRemedy returns what the statuses say to do next, or nil once both are at rest.
func (p *player) awaitRemedy() (remedy func()) {
	p.until(func() error {
		statuses, err := p.answers()
		if err != nil {
			return err
		}
		shop := statuses["shop"]
		db := statuses["db"]
		switch named := namedVersion.FindStringSubmatch(shop.Message); {
		case shop.Phase.AtRest() && db.Phase.AtRest():
		case len(shop.Approvals) > 0:
			remedy = func() { p.whileDown(func() { p.approveAwaited("shop") }) }
		case len(db.Approvals) > 0:
			remedy = func() { p.whileDown(func() { p.approveAwaited("db") }) }
		case shop.Phase == api.PhaseBlocked && named != nil:
			remedy = func() {
				p.wish.Shop, _ = strconv.Atoi(named[1] + named[2])
				p.commit()
			}
		default:
			return fmt.Errorf("shop is %s: %s; db is %s: %s", shop.Phase, shop.Message, db.Phase, db.Message)
		}
		return nil
	})
	return remedy
}

// checkAtRest wants the claims to be there, the shared CRD to suit both products, and no approval to be left over.
func (p *player) checkAtRest() {
	needed := p.wish.DB
	if !p.wish.Absent {
		needed = max(needed, p.wish.Shop)
		claim := fmt.Sprintf("%s/data-set-%d-0", p.wish.namespace(), p.wish.Set)
		p.AwaitField(h.Claims, claim, "kind", "PersistentVolumeClaim")
	}
	p.Has(h.CRDs, h.WidgetCRD, fmt.Sprintf("spec.versions.0.schema.openAPIV3Schema.properties.spec.properties.f%d.type", needed), "string")
	if given := p.Status("shop").Given; len(given) > 0 {
		p.T.Fatalf("at rest, %v is still given", given)
	}
	p.timeline.Note("both are at rest", (*oracle).rested)
}
