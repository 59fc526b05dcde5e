package data

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/timeline"
)

// consent is an approval of Hopwise's own, as the person who gave it understood it.
type consent struct {
	name string
	// to is the commit that it was given for.
	to wish
	// shown is what the status said. It is empty for an approval in git.
	shown string
}

// names reports whether a consent is to what happens to a claim.
func (c consent) names(claim string) bool { return c.shown == "" || strings.Contains(c.shown, claim) }

// oracle goes through a timeline, and notes each loss that nobody has consented to.
type oracle struct {
	namespace     string
	releases      map[int]release
	story, faults []string
	// claims has the claims that exist. A claim is true, and counts as data, from the next commit on: no program can see a
	// claim that comes between its look and its write.
	claims map[string]bool
	// lost has the claims that are deleted, or whose Widget is.
	lost map[string]bool
	// migrated is the highest version whose Job has run.
	migrated int
	sinceRest
}

// sinceRest is what has happened since both products were last at rest. No consent outlasts that.
type sinceRest struct {
	// wishes starts with the wish at that rest. It is empty before the first rest.
	wishes   []wish
	consents []consent
	// backups counts them. confirmed has the count at the time of each version's approval.
	backups    int
	confirmed  map[int]int
	migrations int
}

// judge ends the test if a promise has been broken so far.
func (p *player) judge() {
	p.T.Helper()
	p.noteOrphans()
	o := &oracle{namespace: p.NS, releases: p.releases, claims: map[string]bool{}, lost: map[string]bool{}}
	o.confirmed = map[int]int{}
	for _, c := range p.timeline.UpToNow() {
		if c.Object != nil {
			o.see(c)
			continue
		}
		if c.Text != "" {
			o.story = append(o.story, "  "+c.Text)
		}
		if c.Tell != nil {
			c.Tell(o)
		}
	}
	p.story = strings.Join(o.story, "\n")
	if len(o.faults) > 0 {
		p.T.Fatal("broken promise: " + strings.Join(o.faults, "\nbroken promise: "))
	}
}

func (o *oracle) fault(format string, args ...any) {
	o.faults = append(o.faults, fmt.Sprintf(format, args...))
	o.story = append(o.story, "      BROKEN: "+fmt.Sprintf(format, args...))
}

func (o *oracle) committed(w wish) {
	o.wishes = append(o.wishes, w)
	for claim := range o.claims {
		o.claims[claim] = true
	}
}

func (o *oracle) approved(c consent) {
	o.consents = append(o.consents, c)
	if c.name == "confirm" {
		var v int
		_, _ = fmt.Sscanf(c.shown[strings.Index(c.shown, "approve shop "):], "approve shop %d", &v)
		o.confirmed[v] = o.backups
	}
}

func (o *oracle) rested() {
	o.sinceRest = sinceRest{wishes: o.wishes[len(o.wishes)-1:], confirmed: map[int]int{}}
}

func (o *oracle) consented(name string, covers func(consent) bool) bool {
	return slices.ContainsFunc(o.consents, func(c consent) bool { return c.name == name && covers(c) })
}

func (o *oracle) always(holds func(wish) bool) bool {
	return !slices.ContainsFunc(o.wishes, func(w wish) bool { return !holds(w) })
}

func (o *oracle) namespaceOf(w wish) string {
	return strings.Replace(w.namespace(), "$NS", o.namespace, 1)
}

func (o *oracle) see(c timeline.Change[*oracle]) {
	u := c.Object
	name := u.GetNamespace() + "/" + u.GetName()
	added := c.Verb == watch.Added
	deleted := c.Verb == watch.Deleted || u.GetDeletionTimestamp() != nil
	if (added || c.Verb == watch.Deleted) && !strings.HasPrefix(u.GetName(), "tenant-") {
		o.story = append(o.story, fmt.Sprintf("      %s %s is %s", u.GetKind(), name, strings.ToLower(string(c.Verb))))
	}
	switch {
	case c.Resource == h.Claims && added:
		o.claims[name] = false
	case c.Resource == h.Claims && deleted:
		o.seeClaimLost(u)
	case c.Resource == statefulSets && added:
		o.seeSetAdded(u)
	case c.Resource == h.Secrets && deleted:
		o.fault("the generated Secret %s was deleted", name)
	case c.Resource == h.ConfigMaps && deleted:
		o.seeConfigMapDeleted(u)
	case c.Resource == h.ConfigMaps && added && strings.HasPrefix(u.GetName(), "backup"):
		o.backups++
	case c.Resource == h.Jobs && added:
		o.seeMigration(u)
	case u.GetName() == "web" && !deleted:
		o.seeWeb(versionOf(u))
	}
}

func versionOf(workload *unstructured.Unstructured) int {
	_, tag, _ := strings.Cut(h.Field(workload, h.Image), ":")
	v, _ := strconv.Atoi(tag)
	return v
}

// seeClaimLost wants consent to an uninstall, for a Widget's claim. No other claim may ever go.
func (o *oracle) seeClaimLost(u *unstructured.Unstructured) {
	claim := u.GetNamespace() + "/" + u.GetName()
	uninstall := func(c consent) bool { return c.to.Absent && c.names(claim) }
	consented := len(u.GetOwnerReferences()) > 0 && o.consented("data", uninstall)
	if o.claims[claim] && !o.lost[claim] && !consented {
		o.fault("the claim %s is lost", claim)
	}
	o.lost[claim] = true
}

// seeSetAdded wants consent to a start on an empty claim.
func (o *oracle) seeSetAdded(u *unstructured.Unstructured) {
	claimOf := func(w wish) string { return fmt.Sprintf("%s/data-set-%d-0", o.namespaceOf(w), w.Set) }
	claim := u.GetNamespace() + "/data-" + u.GetName() + "-0"
	_, exists := o.claims[claim]
	atRest := o.wishes[0]
	if exists || !o.claims[claimOf(atRest)] || !o.always(func(w wish) bool { return !w.Absent }) {
		return
	}
	// A hop may have ended since the rest, so the claim that is left behind may be that of any commit.
	leavesBehind := func(c consent) bool {
		return slices.ContainsFunc(o.wishes, func(w wish) bool { return claimOf(w) != claimOf(c.to) && c.names(claimOf(w)) })
	}
	if !o.consented("data", leavesBehind) {
		o.fault("%s starts on an empty claim, and %s is left behind", u.GetName(), claimOf(atRest))
	}
}

func (o *oracle) seeConfigMapDeleted(u *unstructured.Unstructured) {
	if !o.always(func(w wish) bool { return !w.Absent }) {
		return
	}
	has := func(w wish) bool {
		return u.GetNamespace() == o.namespaceOf(w) && strings.HasPrefix(u.GetName(), fmt.Sprintf("tenant-%d-", w.Tenants))
	}
	switch {
	case u.GetName() == "ledger":
		o.fault("the ledger was deleted, though every commit has it")
	case has(o.wishes[0]) && !o.consented("prune", func(c consent) bool { return !has(c.to) }):
		o.fault("%s was pruned, with all the other tenants", u.GetName())
	}
}

// seeMigration wants a backup, which for the first migration must be from after the approval of its hop.
func (o *oracle) seeMigration(job *unstructured.Unstructured) {
	v := versionOf(job)
	if strings.HasPrefix(job.GetName(), "migrate") {
		o.migrated = max(o.migrated, v)
	}
	if o.backups == 0 || (o.migrations == 0 && o.backups == o.confirmed[v]) {
		o.fault("%s of version %d runs with no fresh backup", job.GetName(), v)
	}
	o.migrations++
}

func (o *oracle) seeWeb(v int) {
	switch {
	case v < o.migrated-1, v < o.migrated && v < o.wishes[0].Shop:
		o.fault("version %d runs on data that version %d has migrated", v, o.migrated)
	case v < o.wishes[0].Shop && !o.consented("downgrade", func(c consent) bool { return c.to.Shop <= v }):
		o.fault("shop went down from %d to %d", o.wishes[0].Shop, v)
	}
}
