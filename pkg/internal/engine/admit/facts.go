package admit

import (
	"context"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/engine/peers"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/model/window"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/changeset"
	"hopwise.dev/hopwise/pkg/internal/plan/render"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
)

// Facts are all that a gate may know.
type Facts struct {
	// Name is the name of the installation.
	Name   string
	Record *record.Record
	Entry  api.Entry
	// Approvals has Hopwise's own approvals. ApprovedInSpec has the lines that hopwise approve has added.
	Approvals      step.Approvals
	ApprovedInSpec []string
	Calendar       window.Calendar
	Now            time.Time
	// Hopwise is this program's version.
	Hopwise version.Version
	// Memory is how many bytes of heap all the installations may take together. It is 0 if there is no limit.
	Memory int64
	// FreshPlan is set if the decision's plan was made in this pass.
	FreshPlan bool
	// Jobs has the Jobs and hooks of the hop under way that have not ended.
	Jobs    []step.Job
	Others  peers.Others
	Cluster Cluster
}

// Cluster answers the gates' questions about the live cluster. No question writes.
type Cluster interface {
	// Served returns the APIs that the cluster serves now.
	Served(context.Context) (*cluster.Served, error)
	// Installed looks for the release that the entry's adopt names.
	Installed(context.Context) (adopt.Found, error)
	// Stragglers looks at the units that a catch-up would move. See rollout.Stragglers.
	Stragglers(ctx context.Context, catchUp plan.Hop, next version.Version) (why step.Outcome, startable bool, err error)
	// KeptData returns the existing objects in which a release would find data, each with the mark of its version or "".
	KeptData(context.Context, *render.Release) (marks map[object.ID]string, warnings []string, err error)
	// Losses returns the data that a hop, with its remaining steps, would delete or leave behind.
	Losses(context.Context, plan.Hop, []plan.Step) ([]changeset.Loss, error)
	// DroppedValues returns the entry's values that lose their effect in a hop.
	DroppedValues(plan.Hop) []reads.Path
	// RenamedTooEarly returns the keys that have left the entry, and that a hop still needs.
	RenamedTooEarly(plan.Hop) []reads.Path
	// Preflight tests a hop's remaining steps, and its checks, against the cluster.
	Preflight(context.Context, plan.Hop, []plan.Step, []api.Check) (warnings []string, err error)
}
