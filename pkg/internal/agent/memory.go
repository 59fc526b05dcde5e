package agent

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// quiet is the most bytes that an agent at rest allocates in a second. garbage is how many allocated bytes make a
	// collection worthwhile.
	quiet   = 1 << 20
	garbage = 8 << 20
)

// trimMemory gives memory back to the system once work has ended. By itself, Go keeps as much as the busiest moment took.
func trimMemory(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var last, trimmed uint64
	for ; ctx.Err() == nil; sleep(ctx, time.Second, nil) {
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-last < quiet && now-trimmed > garbage {
			debug.FreeOSMemory()
			trimmed = now
		}
		last = now
	}
}
