package review

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
)

// previousRelease is the source of a change set where there is no cluster to ask.
type previousRelease struct {
	ctx     context.Context
	move    *move
	objects map[object.ID]*object.Object
	keys    sets.Set[object.ID]
}

func (m *move) changeSet(ctx context.Context) changeset.ChangeSet {
	source := previousRelease{ctx, m, byID(m.Previous), changeset.Keys(ctx, m.Previous)}
	set, _ := changeset.Of(m.Hop, m.Release.Objects(), source) // This source has no errors.
	return set
}

func (p previousRelease) Present(o *object.Object) (changeset.Present, error) {
	return changeset.Present{Content: p.objects[o.ID]}, nil
}

func (p previousRelease) Existing() []*object.Object { return p.move.previousObjects() }

func (p previousRelease) Leaving(o *object.Object) (rules.Leaving, error) {
	m := p.move
	return rules.Leaving{
		Rule: m.policy(p.ctx, m.Release, o).Prune, EarlierRule: m.policy(p.ctx, m.Previous, o).Prune,
		NewOwner: m.site.newOwner(m.installation, o.ID), Holdings: rules.Declared(o), Key: p.keys.Has(o.ID),
	}, nil
}

func (p previousRelease) InUse(id object.ID) *object.Object { return p.objects[id] }

// Claims lets a template of the previous release stand for its claims.
func (p previousRelease) Claims(template object.ID) ([]object.ID, error) {
	if slices.ContainsFunc(p.Existing(), func(o *object.Object) bool { return slices.Contains(o.ClaimTemplates(), template) }) {
		return []object.ID{template}, nil
	}
	return nil, nil
}

// Exists takes it that someone else has made a claim which the release only names.
func (p previousRelease) Exists(id object.ID) (bool, error) {
	return !slices.ContainsFunc(p.move.Release.Objects(), func(o *object.Object) bool { return o.ID == id }), nil
}
