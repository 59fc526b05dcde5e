package agent

import (
	"context"
	"time"
)

// standTrial keeps a new revision of the agent from being ready until it has led for settle. So the pods of the last
// revision stay, and take over again if the new one crashes only as the leader.
func (a *agent) standTrial(ctx context.Context) {
	for pause := 100 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 2*time.Second) {
		// An error is one of the lease's, which the probe and the log tell of already.
		if onTrial, _ := a.lease.OnTrial(ctx, a.couldLead() == nil); !onTrial {
			break
		}
		sleep(ctx, pause, nil)
	}
	a.onTrial.Store(false)
}

// passTrial is for the leader. Its context ends when the lead does.
func (a *agent) passTrial(ctx context.Context) {
	sleep(ctx, a.Engine.Settle, nil)
	for ctx.Err() == nil && a.lease.PassTrial(ctx) != nil {
		sleep(ctx, time.Second, nil)
	}
}
