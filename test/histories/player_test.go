package histories

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/timeline"
	"hopwise.dev/hopwise/test/sandbox"
)

// entry is the product's in the cluster file.
type entry struct {
	version, adopt version
	size           int
	absent         bool
}

// player is everyone but Hopwise: the people who commit and run commands, and those who disturb the cluster.
type player struct {
	*h.World
	catalog *catalog
	entry   entry
	// committed is the entry at the commit head.
	committed entry
	head      string
	agents    []*h.Process
	timeline  *timeline.Timeline[*oracle]
	// removedByHand and strangers have the objects that the player has deleted, and has created as someone else.
	removedByHand, strangers map[types.UID]bool
	// played counts the events that are over, and story is the oracle's account of them.
	played int
	story  string

	backup *backup
	// mayAdopt is the version that ran when the record was damaged, until the product is at rest again.
	mayAdopt version
	// uninstallApproved is set from such an approval until the product is at rest again.
	uninstallApproved bool
	// takenNames has the ConfigMaps of strangers whose names a release has too.
	takenNames []string
	widget     types.UID
	// freshInstalls has the picture of each entry that was installed for comparison.
	freshInstalls map[entry][]string
}

type change = timeline.Change[*oracle]

var watched = []string{h.ConfigMaps, h.Secrets, h.Deployments, h.Jobs, h.Claims}

func newPlayer(w *h.World, c *catalog) *player {
	prepare(w)
	p := &player{World: w, catalog: c, entry: entry{size: 1}, timeline: timeline.Watch[*oracle](w, watched, w.NS)}
	p.removedByHand = map[types.UID]bool{}
	p.strangers = map[types.UID]bool{}
	p.freshInstalls = map[entry][]string{}
	p.createAsStranger("stranger")
	return p
}

// prepare gives a world its namespace and storage class. Hundreds of histories share a server, so it also cleans up.
func prepare(w *h.World) {
	w.Create("{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}",
		`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $NS},
  provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}`)
	w.T.Cleanup(func() {
		for resource, name := range map[string]string{h.CRDs: h.WidgetCRD, h.Deployments: "web"} {
			if w.Find(resource, name) != nil {
				w.Delete(resource, name)
			}
		}
	})
}

func (e entry) write(w *h.World, c *catalog) {
	text := fmt.Sprintf("version: %s, values: {size: %d}, absent: %t", e.version, e.size, e.absent)
	if e.adopt != (version{}) {
		text += ", adopt: " + e.adopt.String()
	}
	if c.rollback {
		text += ", onFailure: rollback"
	}
	c.write(w)
	w.Want("shop: {" + text + "}")
}

// commit tells the oracle first, as the agent may act on the commit at once. The first one starts the agent.
func (p *player) commit() {
	back := p.entry.absent || p.entry.version.below(p.committed.version)
	absent := p.entry.absent
	p.timeline.Note("", func(o *oracle) { o.committed(back, absent) })
	p.entry.write(p.World, p.catalog)
	p.head = p.Commit()
	p.committed = p.entry
	if len(p.agents) == 0 {
		p.startAgent()
	}
}

func (p *player) ask(v version) {
	p.entry.version = v
	p.entry.absent = false
	p.commit()
}

func (p *player) askAbsent() {
	p.entry.absent = true
	p.entry.adopt = version{}
	p.commit()
}

func (p *player) fixUpTo(v version) {
	for _, r := range p.catalog.releases {
		if !v.below(r.version) {
			r.broken = ""
		}
	}
}

func (p *player) approve() {
	for _, id := range p.Status("shop").Approvals {
		p.timeline.Note("approve "+id, func(o *oracle) { o.approved[id] = true })
		p.Run("approve", "shop", id).Want(0)
		p.uninstallApproved = p.uninstallApproved || strings.HasSuffix(id, "/sure")
	}
}

func (p *player) retry() {
	if p.installation() != nil {
		p.timeline.Note("", (*oracle).retried)
		p.Run("retry", "shop").Want(0)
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

func (p *player) logTail() string {
	var log string
	for _, agent := range p.agents {
		log += agent.Output()
	}
	lines := strings.SplitAfter(log, "\n")
	return strings.Join(lines[max(len(lines)-20, 0):], "")
}

func (p *player) installation() *api.Installation {
	u := p.Find(h.Installations, p.State+"/shop")
	if u == nil {
		return nil
	}
	installation := &api.Installation{}
	p.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, installation))
	return installation
}

// answer returns the status, and whether it is the agent's last word on the newest commit and command.
func (p *player) answer() (api.InstallationStatus, bool) {
	i := p.installation()
	if i == nil {
		return api.InstallationStatus{}, p.entry.absent
	}
	s := i.Status
	return s, s.Commit == p.head && s.ObservedGeneration == i.Generation && s.Phase != api.PhaseUpgrading
}

func (p *player) await(m moment) {
	if m == atOnce {
		return
	}
	before := p.writes()
	p.until(func() error {
		if s, answered := p.answer(); !answered && (m == whenAnswered || p.writes() < before+int(m)) {
			return fmt.Errorf("the agent has not answered; %s", summary(s))
		}
		return nil
	})
}

func (p *player) writes() int {
	other := func(r sandbox.Request) bool { return !r.IsWrite() || r.Resource == "leases" || r.Resource == "events" }
	return len(slices.DeleteFunc(p.Requests(), other))
}

func summary(s api.InstallationStatus) string {
	return strings.TrimSuffix(fmt.Sprintf("it is %s at %q: %s", s.Phase, s.Version, s.Message), ": ")
}

// until waits for check to return nil. It gives up when the error has stayed the same for too long.
func (p *player) until(check func() error) {
	p.T.Helper()
	if err := timeline.Until(*patience, check); err != nil {
		p.judge() // A broken promise is the likelier cause.
		p.T.Fatalf("stuck: %v", err)
	}
}
