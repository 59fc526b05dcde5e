package child

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	maxStack  = 32 << 20
	maxMemory = 1 << 30
	// slowAfter is how long a task runs before other tasks stop waiting for it.
	slowAfter = time.Second
	// idleFor is how long a child is kept for another task.
	idleFor = 3 * time.Second
)

// ErrLimit matches the error of a task that exceeded a limit or crashed, and would do so again.
var ErrLimit = errors.New("a limit of rendering was passed")

// limitError is an error that matches ErrLimit.
type limitError struct {
	place, cause string
	memory       bool
}

func (e *limitError) Error() string        { return e.place + ": " + e.cause }
func (e *limitError) Is(target error) bool { return target == ErrLimit }

// headroom is the part of GOMEMLIMIT that LeaveHeadroom has set aside.
var headroom int64

// LeaveHeadroom has garbage collected while a quarter of GOMEMLIMIT is still free. The agent's GOMEMLIMIT is its container's
// limit, which also counts the program's own pages and its children. Call it once, before any task runs.
func LeaveHeadroom() {
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		headroom = limit / 4
		debug.SetMemoryLimit(limit - headroom)
	}
}

// HeapLimit returns how large this process's heap may get, or 0 if GOMEMLIMIT is not set.
func HeapLimit() int64 {
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		return limit
	}
	return 0
}

// CheckHeap ends a large rendering, which has made so many bytes until now, when this process is about to run out of memory.
// A small rendering goes on, as it is not the cause.
func CheckHeap(place string, made int64) error {
	limit := HeapLimit()
	if limit == 0 || made < limit/64 {
		return nil
	}
	// What is allocated during a collection counts as live, and on a busy machine that is much. So a high reading must last.
	for range confirmations {
		if liveHeap()+made < limit { // Turning the documents into objects takes their size again.
			return nil
		}
		runtime.GC()
	}
	cause := fmt.Sprintf("rendering does not fit into Hopwise's %d MiB of memory; raise the agent's memory limit, or GOMEMLIMIT", (limit+headroom)>>20)
	return &limitError{place: place, cause: cause}
}

// confirmations is how many readings in a row must show a full heap.
const confirmations = 4

func liveHeap() int64 {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	return int64(live[0].Value.Uint64())
}

// memoryLimit leaves the parent half of GOMEMLIMIT, since both are in one container.
func memoryLimit() int64 { return min(maxMemory, (debug.SetMemoryLimit(-1)+headroom)/2) }

// outOfMemory is what a child prints when it exceeds its memory limit. The Go runtime's own report has the same words.
const outOfMemory = "out of memory"

// stderrScanner reads a child's stderr to find why the child ended. The text is never shown, as it may quote a secret.
type stderrScanner struct{ memory, stack bool }

func (w *stderrScanner) Write(p []byte) (int, error) {
	has := func(text string) bool { return bytes.Contains(p, []byte(text)) }
	w.memory = w.memory || has(outOfMemory) || has("cannot allocate memory")
	w.stack = w.stack || has("stack overflow")
	return len(p), nil
}

// explain says why a child has ended by itself.
func (w *stderrScanner) explain(place string, state *os.ProcessState, memory int64) error {
	e := &limitError{place: place}
	switch {
	case w.stack:
		e.cause = "rendering exceeds the limit of nested calls; end the recursion, or remove the value that holds itself"
	case w.memory:
		e.memory = true
		e.cause = fmt.Sprintf("rendering exceeds the limit of %d MiB of memory; make it produce less", memory>>20)
	case !state.Exited():
		e.cause = "rendering exceeds a limit that the system sets on time or memory; make it do less"
	default:
		e.cause = "the renderer cannot handle this input; look for a field of the wrong type, or an empty key"
	}
	return e
}
