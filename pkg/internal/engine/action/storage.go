package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/expr"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// storagePropagationDelay is how long the other API servers of a cluster are given to learn of a CRD's new storage
// version.
const storagePropagationDelay = time.Second

// Storing returns the live CRDs that a storageVersion action selects, and that serve the action's version.
func Storing(ctx context.Context, client *cluster.Client, a api.Action, vars expr.Vars) ([]crd.Definition, error) {
	selected, err := Select(ctx, client, plan.Selector(a, ""), vars)
	var definitions []crd.Definition
	for _, u := range selected {
		o, fault := object.New(u, "the cluster")
		if fault != nil {
			return nil, fault
		}
		if d := crd.Read(o); slices.Contains(d.Served, a.StorageVersion.To) {
			definitions = append(definitions, d)
		}
	}
	if err == nil && len(definitions) == 0 && !a.Optional {
		err = fmt.Errorf("its selector matches no CRD that serves %s\ncorrect it, or add optional: true", a.StorageVersion.To)
	}
	return definitions, err
}

// CheckStorage refuses to store objects in a version whose schema would drop a part of them.
func CheckStorage(ctx context.Context, client *cluster.Client, definitions []crd.Definition, to string) error {
	for _, live := range definitions {
		next, err := livecrd.WithStorage(live, to)
		if err == nil && live.Storage != to {
			err = livecrd.CheckObjects(ctx, client, live, next, func(object.ID) livecrd.Future { return livecrd.Stays })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// AllowLoss takes an error which says that a CRD would harm existing objects, and turns it into a refusal that an
// approval can lift. It returns any other error unchanged.
func AllowLoss(err error, installation string, hop plan.Hop) error {
	if !errors.Is(err, livecrd.ErrHarm) {
		return err
	}
	request := hop.Request(approval.CRDs)
	return &problem.Problem{Cause: err, Approval: request.ID(), Remedies: []problem.Remedy{request.Remedy(installation, "to accept the loss")}}
}

// storageVersion runs a storageVersion action. It records no progress of its own: the CRDs show how far the action has
// come, and each part of it can be repeated.
func (c call) storageVersion(ctx context.Context) (step.Outcome, error) {
	to := c.action.StorageVersion.To
	settling := c.key.String() + " settles"
	definitions, err := Storing(ctx, c.Pass.Client, c.action, c.vars())
	if err != nil {
		return step.Outcome{}, err
	}
	definitions = slices.DeleteFunc(definitions,
		func(d crd.Definition) bool { return d.Storage == to && slices.Equal(d.Stored, []string{to}) })
	if len(definitions) == 0 {
		c.Begin(c.key)
		return step.Outcome{}, nil
	}
	if slices.ContainsFunc(definitions, func(d crd.Definition) bool { return d.Storage != to }) {
		c.Pass.Timer.Stop(settling)
		if err := c.switchStorage(ctx, definitions, to); err != nil {
			return step.Outcome{}, err
		}
	}
	waiting := c.Pass.Timer.Limit(settling, storagePropagationDelay, step.Is(step.Working, "waiting for the server to store %s", to))
	if waiting.State == step.Working {
		return waiting, nil
	}
	if err := c.beginStorage(ctx, definitions); err != nil {
		return step.Outcome{}, err
	}
	for _, live := range definitions {
		if inEffect, err := livecrd.StorageInEffect(ctx, c.Pass.Client, live); !inEffect {
			return step.Is(step.Working, "waiting for the server to store %s as %s", live.Kind.Kind, to).Polled(), err
		}
		if err := livecrd.Retire(
			ctx,
			c.Pass.Client,
			live,
			slices.DeleteFunc(slices.Clone(live.Stored), func(v string) bool { return v == to }),
		); err != nil {
			return step.Outcome{}, err
		}
	}
	return step.Outcome{}, nil
}

func (c call) switchStorage(ctx context.Context, definitions []crd.Definition, to string) error {
	if !c.Pass.Approvals().Has(c.Hop.Request(approval.CRDs)) {
		if err := CheckStorage(ctx, c.Pass.Client, definitions, to); err != nil {
			return AllowLoss(err, c.Pass.Name, c.Hop)
		}
	}
	err := c.beginStorage(ctx, definitions)
	for _, live := range definitions {
		if err == nil && live.Storage != to {
			err = livecrd.SetStorage(ctx, c.Pass.Client, live, to)
		}
	}
	return err
}

// beginStorage stores that the action has begun, before it writes.
func (c call) beginStorage(ctx context.Context, definitions []crd.Definition) error {
	c.Begin(c.key)
	for _, live := range definitions {
		c.noteWrites([]record.Target{{ID: live.Object.ID}})
	}
	return c.Pass.Save(ctx)
}
