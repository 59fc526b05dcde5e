package applier

import "iter"

// An object that is being written is in memory several times over, so only this much is written at once.
const (
	batchObjects = 2000
	batchBytes   = 16 << 20
)

// Batches splits changes into parts that are small enough for one call of Apply or DryRun.
func Batches(changes []Change) iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		start := 0
		size := 0
		for i, change := range changes {
			size += len(change.Object.JSON)
			isFull := i+1-start == batchObjects || size >= batchBytes
			if !isFull && i+1 < len(changes) {
				continue
			}
			if !yield(changes[start : i+1]) {
				return
			}
			start = i + 1
			size = 0
		}
	}
}
