package owned

import (
	"context"
	"fmt"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/rules"
)

// ObjectHealth is the health of one of an installation's objects.
type ObjectHealth struct {
	ID object.ID
	health.Result
}

// Verdicts judges each object that the installation has now, as a step would.
func (v *View) Verdicts(ctx context.Context) ([]ObjectHealth, error) {
	entries := v.Pass.Record.Inventory.Where(func(e *record.Entry) bool { return e.Settled() })
	v.Warm(ctx, record.Objects(entries))
	var custom []object.ID
	for _, entry := range entries {
		if entry.Object.ID.Custom() {
			custom = append(custom, entry.Object.ID)
		}
	}
	var results []ObjectHealth
	for _, entry := range entries {
		id := entry.Object.ID
		j, err := v.health(ctx, entry)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", id, err)
		}
		switch {
		case j.item == nil:
		case id.Custom() && j.evidence != rules.NoStatus:
			survey, err := v.Pass.Survey(ctx, workload.Scope(custom))
			if err != nil {
				return nil, err
			}
			j.result = survey.Judge(j.item.Unstructured, j.result)
		case j.unhealthy() && id.HasPods():
			j.result.Message += v.Pass.Explainer().Workload(ctx, j.item.Unstructured)
		}
		results = append(results, ObjectHealth{id, j.result})
	}
	return results, nil
}
