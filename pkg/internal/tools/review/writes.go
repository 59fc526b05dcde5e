package review

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/textdiff"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// A change is all that follows from an object's content before and after, whatever the cluster.
type change struct {
	diff, edits string
	metadata    []Key
	hazards     []hazard.Hazard
	immutable   []string
}

// compare returns the change between two contents of an object. For a new object, before is nil.
func (r *reviewer) compare(before, after *object.Object) change {
	key := [2]string{"", after.Hash}
	if before != nil {
		key[0] = before.Hash
	}
	c, _ := r.changes.Get(key, func() (c change, _ error) {
		var was *unstructured.Unstructured
		is := after.Content()
		if before != nil {
			was = before.Content()
			c.immutable = hazard.ImmutableFields(was, is)
		}
		c.diff = textdiff.Hunks(was, is, r.secrets.Hide)
		c.hazards = hazard.Of(was, is)
		c.edits = object.Digest([]byte(strings.Join(Edits(c.diff), "")))
		if before != nil && len(c.hazards) == 0 {
			c.metadata = onlyMetadata(was, is, r.secrets.Hide)
		}
		return c, nil
	})
	return c
}

// of returns the object as a review shows it.
func (c change) of(id object.ID) Object {
	return Object{ID: id, Diff: c.diff, Metadata: c.metadata, edits: c.edits}
}

// Edits returns the lines that a diff adds and removes.
func Edits(diff string) (lines []string) {
	for line := range strings.Lines(diff) {
		if line[0] == '+' || line[0] == '-' {
			lines = append(lines, line)
		}
	}
	return lines
}

// describeWrites describes the objects that the hop writes. It also finds the objects that seem unchanged, but get new
// random values.
func (m *move) describeWrites(ctx context.Context, writes []changeset.Write) {
	before := byID(m.Previous)
	for _, c := range m.Release.Components {
		r := m.redrawOf(c)
		for _, o := range c.Objects {
			isRedrawn := m.describeRedraw(r, before[o.ID], o)
			if len(writes) > 0 && writes[0].After == o {
				m.describeWrite(ctx, writes[0])
				writes = writes[1:]
			} else if isRedrawn {
				m.out.Changed = append(m.out.Changed, Object{ID: o.ID, Note: "only its random values"})
			}
		}
	}
}

func (m *move) describeWrite(ctx context.Context, write changeset.Write) {
	if write.Before == nil {
		m.describeAdded(write.After)
	} else {
		m.describeChanged(ctx, write.Before, write.After)
	}
}

func (m *move) describeAdded(o *object.Object) {
	c := m.compare(nil, o)
	shown := c.of(o.ID)
	shown.Note = m.ownerNote(o)
	m.out.Added = append(m.out.Added, shown)
	m.flag(c.hazards...)
	m.noteImages(nil, o)
	if otherOwner := m.site.newOwner(m.installation, o.ID); otherOwner != "" && !o.ID.Shared() && o.ID.GroupKind() != object.CRD {
		m.flag(hazard.Refusal(hazard.Conflict, "%s also belongs to %s\nkeep it in one of the two", o.ID, otherOwner))
	}
}

func (m *move) describeChanged(ctx context.Context, was, o *object.Object) {
	c := m.compare(was, o)
	shown := c.of(o.ID)
	shown.Note = m.ownerNote(o)
	if m.Kind == plan.Refresh {
		shown.Note = "only new fields are written, until a commit changes its chart or values"
	} else {
		m.flag(c.hazards...)
		m.noteImages(was, o)
		m.checkImmutable(ctx, o, c.immutable)
	}
	m.out.Changed = append(m.out.Changed, shown)
}

// ownerNote returns a note for an object of one of the cluster's own components, and "" for any other object.
func (m *move) ownerNote(o *object.Object) string {
	for _, c := range m.Release.Components {
		if slices.Contains(m.Release.FromCluster.Components, c.Name) && slices.Contains(c.Objects, o) {
			return "the cluster's"
		}
	}
	return ""
}
