package review

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// redraw is what a hop does to the random values of one chart. Its passwords are kept. Its certificates, and the random
// annotations of its pods, are drawn again if its output changes in anything else.
type redraw struct {
	// before and after have the chart's objects as a steady rendering has them. Both are nil if nothing is drawn again.
	before, after map[object.ID]*object.Object
	lookedUp      []object.ID
}

func (m *move) redrawOf(c render.Component) (r redraw) {
	if m.Previous == nil || m.Kind == plan.Refresh || c.Memo.Steady == nil {
		return r
	}
	var earlier []*object.Object
	for _, other := range m.Previous.Components {
		if other.Name == c.Name {
			earlier = other.Memo.Steady
		}
	}
	if earlier == nil || plan.Digest(earlier) == plan.Digest(c.Memo.Steady) {
		return r
	}
	return redraw{before: indexOf(earlier), after: indexOf(c.Memo.Steady), lookedUp: c.Memo.Observed.LookedUp}
}

// describeRenamed flags the random values of Secrets that a new version drops while it adds others.
func (m *move) describeRenamed() {
	if m.Previous == nil || m.From.Equal(m.To) {
		return
	}
	before := randomKeys(m.Previous)
	after := randomKeys(m.Release)
	lost := sets.List(before.Difference(after))
	if added := sets.List(after.Difference(before)); len(lost) > 0 && len(added) > 0 {
		m.flag(hazard.Warning(hazard.Random, "it drops the random values of %s, and draws %s\n"+
			"unless a password's new place is clear from its name, the hop waits for approval (%s)",
			hazard.Some(lost, ", "), hazard.Some(added, ", "), m.approval(m.out.Version, approval.Values)))
	}
}

// randomKeys names the keys of a masked release's Secrets that hold a random value.
func randomKeys(release *render.Release) sets.Set[string] {
	keys := sets.New[string]()
	for _, o := range release.Objects() {
		if o.ID.GroupKind() != object.Secret {
			continue
		}
		data, _ := o.Content().Object["data"].(map[string]any)
		for key, value := range data {
			if strings.Contains(secret.Decoded(value), offline.Random) {
				keys.Insert(o.ID.Name + "." + key)
			}
		}
	}
	return keys
}

// looksUp reports whether the chart asks for a Secret. With no name, it is any Secret. A chart is taken to keep what it finds.
func (r redraw) looksUp(name string) bool {
	return slices.ContainsFunc(r.lookedUp, func(id object.ID) bool {
		return id.Kind == object.Secret.Kind && (name == "" || id.Name == "" || id.Name == name)
	})
}

// certificates returns the keys of a Secret that get a new certificate, or the key to one.
func (r redraw) certificates(masked *object.Object) []string {
	id := masked.ID
	if id.GroupKind() != object.Secret || r.before[id] == nil || r.after[id] == nil || r.looksUp(id.Name) {
		return nil
	}
	before := r.before[id].Content()
	data, _ := r.after[id].Content().Object["data"].(map[string]any)
	if !strings.Contains(fmt.Sprint(secret.DataOf(r.after[id].Content().Object)), "-----BEGIN CERTIFICATE") {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(data)), func(key string) bool {
		_, had := object.Data(before, key)
		shown, _ := object.Data(masked.Content(), key)
		return !had || !strings.Contains(secret.Decoded(data[key]), "-----BEGIN") || !strings.Contains(string(shown), offline.Random)
	})
}

var checksum = regexp.MustCompile(`^[[:xdigit:]]{40,}$`)

// restarts reports whether a random annotation of a workload's pods changes. A checksum of a Secret that lookup keeps changes
// only with the rest of that Secret.
func (r redraw) restarts(masked *object.Object) bool {
	id := masked.ID
	if !hazard.Workload(id) || r.before[id] == nil || r.after[id] == nil {
		return false
	}
	before := podAnnotations(r.before[id])
	after := podAnnotations(r.after[id])
	for key, shown := range podAnnotations(masked) {
		staysPut := r.looksUp("") && checksum.MatchString(after[key]) && before[key] == after[key]
		if strings.Contains(shown, offline.Random) && !staysPut {
			return true
		}
	}
	return false
}

func podAnnotations(o *object.Object) map[string]string {
	annotations, _, _ := unstructured.NestedStringMap(o.Content().Object, "spec", "template", "metadata", "annotations")
	return annotations
}

// describeRedraw flags what happens to an object's random values, and reports whether any changes.
func (m *move) describeRedraw(r redraw, was, o *object.Object) bool {
	if keys := r.certificates(o); len(keys) > 0 {
		m.flag(hazard.Warning(hazard.Random, "%s gets new random values for %s\n"+
			"to keep them, give them in the chart's values", o.ID, hazard.Some(keys, ", ")).About(hazard.Redrawn, o.ID, ""))
		return true
	}
	if was == nil || !r.restarts(o) {
		return false
	}
	if isFlagged := len(m.compare(was, o).hazards) > 0; !isFlagged {
		m.flag(hazard.Restarted(o.Content())...)
	}
	return true
}
