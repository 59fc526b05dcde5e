package engine

import (
	"context"
	"errors"
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
)

// Inspection is what an entry's adopt would find. Its texts quote no secret.
type Inspection struct {
	adopt.Found
	Err error
}

// Inspect compares each selected entry with the live objects, even if a gate would refuse its adoption. It returns the
// inspections by the name of the entry.
func (e *Engine) Inspect(ctx context.Context, wanted Wanted) (map[string]Inspection, error) {
	if err := e.open(ctx, &wanted); err != nil {
		return nil, err
	}
	loops, err := e.selected(&wanted)
	inspections := map[string]Inspection{}
	for _, l := range loops {
		if entry := wanted.Entry(l.name); entry == nil || entry.Spec.Adopt == "" {
			continue
		}
		p := l.newPass()
		found, err := p.inspect(ctx)
		l.memory.checked = found.Release
		found.Differences = p.hide(found.Differences)
		if err != nil {
			err = errors.New(p.hide(err.Error()))
		}
		inspections[l.name] = Inspection{found, err}
	}
	return inspections, err
}

func (p *pass) inspect(ctx context.Context) (adopt.Found, error) {
	if err := p.mayPreview(ctx); err != nil {
		return adopt.Found{}, err
	}
	if p.work.Record.Installed != nil || p.work.Record.Journal.Hop != nil {
		return adopt.Found{}, fmt.Errorf("this cluster has an installation named %s already; see hopwise status", p.work.Name)
	}
	if p.planned.Planner == nil {
		return adopt.Found{}, p.planned.Err
	}
	return adopt.Claim{View: p.view, Desired: p.planned.Desired}.Inspect(ctx)
}
