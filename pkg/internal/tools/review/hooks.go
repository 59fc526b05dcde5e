package review

import (
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
)

// A hookID identifies a hook. Unlike an object.ID, it tells apart the hooks that have only a generateName.
type hookID struct {
	object.ID
	generated string
}

func hookIDOf(o *object.Object) hookID {
	if o.ID.Name != "" {
		return hookID{ID: o.ID}
	}
	return hookID{o.ID, o.Content().GetGenerateName()}
}

func hooksOf(release *render.Release) (hooks []render.Hook) {
	for _, c := range release.Components {
		hooks = append(hooks, c.Hooks...)
	}
	return hooks
}

// describeHooks shows each hook that is new, gone, or has other content than it had as a hook or as an ordinary object.
func (m *move) describeHooks() {
	if m.Previous == nil || m.Kind == plan.Refresh {
		return
	}
	before := map[hookID]*object.Object{}
	seen := map[hookID]bool{}
	for _, o := range withHooks(m.Previous) {
		before[hookIDOf(o)] = o
	}
	for _, h := range hooksOf(m.Release) {
		id := hookIDOf(h.Object)
		if was := before[id]; !seen[id] && (was == nil || was.Hash != h.Object.Hash) {
			m.describeHook(was, h)
		}
		seen[id] = true
	}
	staying := plan.IDs(m.Release)
	for _, h := range hooksOf(m.Previous) {
		if id := hookIDOf(h.Object); !seen[id] && !staying[id.ID] {
			m.out.Hooks = append(m.out.Hooks, Object{ID: id.ID, Note: "no longer a hook: " + events(h), generated: id.generated})
		}
	}
}

func (m *move) describeHook(was *object.Object, h render.Hook) {
	o := h.Object
	shown := m.compare(was, o).of(o.ID)
	shown.generated = hookIDOf(o).generated
	runs := slices.ContainsFunc(m.hooks, func(running render.Hook) bool { return running.Object == o })
	if runs {
		m.noteImages(was, o)
	}
	// A hook counts among the objects too if it stays in the cluster, or if the hop is only a change of values.
	staysInCluster := was != nil && !o.ID.Runs()
	if runs && (m.Kind == plan.Change || staysInCluster) {
		shown.Note = "a hook"
		if was == nil {
			m.out.Added = append(m.out.Added, shown)
		} else {
			m.out.Changed = append(m.out.Changed, shown)
		}
		return
	}
	shown.Note = "changed: " + events(h)
	if was == nil {
		shown.Note = "new: " + events(h)
	}
	if !runs {
		shown.Note += "; it does not run in this hop"
	}
	m.out.Hooks = append(m.out.Hooks, shown)
}

func events(h render.Hook) string { return strings.Join(h.Events, ", ") }
