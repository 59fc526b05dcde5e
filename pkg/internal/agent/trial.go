package agent

import (
	"context"
	"time"
)

// awaitTrialEnd keeps a new revision of the agent from being ready until it has led for the settle time. So the pods of
// the last revision stay, and take over again if the new revision crashes only when it leads.
func (a *agent) awaitTrialEnd(ctx context.Context) {
	for pause := 100 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 2*time.Second) {
		// Any error here concerns the lease, and the probe and the log already report such errors.
		if onTrial, _ := a.lease.OnTrial(ctx, a.couldLead() == nil); !onTrial {
			break
		}
		sleep(ctx, pause, nil)
	}
	a.onTrial.Store(false)
}

// passTrial marks the leader's revision as able to lead, once it has led for the settle time. Its context ends when the
// agent stops leading.
func (a *agent) passTrial(ctx context.Context) {
	sleep(ctx, a.Engine.Settle, nil)
	for ctx.Err() == nil && a.lease.PassTrial(ctx) != nil {
		sleep(ctx, time.Second, nil)
	}
}
