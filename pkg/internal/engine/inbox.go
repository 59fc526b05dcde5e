package engine

import (
	"cmp"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/api"
)

// signal says why a loop is woken. Its zero value is a change to a live object, or to a warning.
type signal struct {
	// installation is set if the Installation may have changed. inputs is set if its valuesFrom or the keys for SOPS
	// may have changed.
	installation, inputs bool
	// peers is set if another installation has moved.
	peers bool
	// deleted names the Secrets of the record that were deleted.
	deleted []string
}

// isNews reports whether the signal could change a decision that was refused.
func (s signal) isNews() bool { return s.installation || s.inputs || s.peers }

// inbox is the only part of a loop that other goroutines touch.
type inbox struct {
	wake chan struct{}
	// paused is the Installation's spec.paused, as last noticed. It stops writes in the middle of a pass.
	paused atomic.Bool

	mu         sync.Mutex
	pending    signal
	uid        types.UID
	generation int64
}

func (i *inbox) send(s signal) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.pending.installation = i.pending.installation || s.installation
	i.pending.inputs = i.pending.inputs || s.inputs
	i.pending.peers = i.pending.peers || s.peers
	i.pending.deleted = append(i.pending.deleted, s.deleted...)
	select {
	case i.wake <- struct{}{}:
	default:
	}
}

// take returns all that was sent since the last call.
func (i *inbox) take() signal {
	i.mu.Lock()
	defer i.mu.Unlock()
	s := i.pending
	i.pending = signal{}
	return s
}

// notice reports whether the Installation's spec has changed since the last call. The Installation is nil if it does
// not exist.
func (i *inbox) notice(installation *api.Installation) bool {
	installation = cmp.Or(installation, &api.Installation{})
	i.paused.Store(installation.Spec.Paused)
	i.mu.Lock()
	defer i.mu.Unlock()
	changed := i.uid != installation.UID || i.generation != installation.Generation
	i.uid = installation.UID
	i.generation = installation.Generation
	return changed
}

// knowsInstallation reports whether the Installation existed at the last call of notice.
func (i *inbox) knowsInstallation() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.uid != ""
}
