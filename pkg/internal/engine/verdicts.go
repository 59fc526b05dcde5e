package engine

import (
	"context"
	"errors"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/owned"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
)

// Verdicts returns the health of each of an installation's objects, by the rules in its record. It writes nothing.
func (e *Engine) Verdicts(ctx context.Context, installation *api.Installation) ([]owned.ObjectHealth, error) {
	e.registry.Join(installation.Name, record.Position{})
	l := newLoop(e, installation.Name)
	if err := l.open(ctx, installation); err != nil {
		return nil, err
	}
	if l.memory.stored.unusable != nil {
		return nil, l.memory.stored.unusable
	}
	if l.memory.stored.record.Inventory.Len() == 0 {
		return nil, nil
	}
	p := l.newPass()
	healths, err := p.view.Verdicts(ctx)
	if err != nil {
		return nil, errors.New(p.hide(err.Error()))
	}
	for i := range healths {
		healths[i].Message = p.hide(healths[i].Message)
	}
	return healths, nil
}
