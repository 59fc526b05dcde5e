package step

import (
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Job is a Job or hook of the hop under way that has not ended.
type Job struct {
	Key plan.Key
	ID  object.ID
	// Started is set if one of the Job's containers has started, or may have started.
	Started bool
	// Stuck is set if something keeps each of its pods from starting.
	Stuck bool
	// Stopping names a pod that still runs though the Job has ended, or is gone.
	Stopping string
	// Timeout is the timeout of the Job's step.
	Timeout time.Duration
}
