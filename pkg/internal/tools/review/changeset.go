package review

import (
	"context"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// previousRelease is the source of a change set where there is no cluster to ask.
type previousRelease struct {
	ctx     context.Context
	move    *move
	objects map[object.ID]*object.Object
}

func (m *move) changeSet(ctx context.Context) changeset.ChangeSet {
	set, _ := changeset.Of(m.Hop, m.Release.Objects(), previousRelease{ctx, m, byID(m.Previous)}) // This source has no errors.
	return set
}

func (p previousRelease) Present(o *object.Object) (changeset.Present, error) {
	return changeset.Present{Content: p.objects[o.ID]}, nil
}

func (p previousRelease) Existing() []*object.Object {
	if p.move.Previous == nil {
		return nil
	}
	return p.move.Previous.Objects()
}

func (p previousRelease) Leaving(o *object.Object) (rules.Leaving, error) {
	m := p.move
	return rules.Leaving{
		Rule: m.policy(p.ctx, m.Release, o).Prune, EarlierRule: m.policy(p.ctx, m.Previous, o).Prune,
		NewOwner: m.site.newOwner(m.installation, o.ID),
	}, nil
}
