package agent

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// maxIdleAllocation is the most bytes that an agent at rest allocates in a second.
	maxIdleAllocation = 1 << 20
	// minGarbage is how many allocated bytes make a collection worthwhile.
	minGarbage = 8 << 20
)

// trimMemory gives memory back to the system once work has ended. By itself, Go keeps as much as the busiest moment took.
func trimMemory(ctx context.Context) {
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var last, trimmed uint64
	for ; ctx.Err() == nil; sleep(ctx, time.Second, nil) {
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-last < maxIdleAllocation && now-trimmed > minGarbage {
			debug.FreeOSMemory()
			trimmed = now
		}
		last = now
	}
}
