package agent

import (
	"context"
	"time"
)

// standTrial keeps a new revision of the agent from being ready until it has led for settle. So the pods of the last
// revision stay, and take over again if the new one crashes only as the leader.
func (a *agent) standTrial(ctx context.Context) {
	for pause := 100 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 2*time.Second) {
		since := a.leadingSince.Load()
		if since != nil && time.Since(*since) >= a.Engine.Settle && a.lease.PassTrial(ctx) == nil {
			break
		}
		// An error is one of the lease's, which the probe and the log tell of already.
		if onTrial, _ := a.lease.OnTrial(ctx, a.couldLead() == nil); !onTrial {
			break
		}
		sleep(ctx, pause, nil)
	}
	a.onTrial.Store(false)
}
