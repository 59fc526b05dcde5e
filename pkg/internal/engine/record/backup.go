package record

import (
	"maps"
	"slices"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// backupMaxAge is the age at which a backup is taken again even if the hop has not waited, as after an outage.
const backupMaxAge = time.Hour

// Backup is what the actions with when: [irreversible] have done for a hop.
type Backup struct {
	Steps []plan.Key `json:"steps"`
	Ended time.Time  `json:"ended"`
	// Delayed is set if the hop has waited, failed or been paused since then.
	Delayed bool `json:"delayed,omitempty"`
	// Used is set once the hop has come to its point of no return. It then takes no other backup.
	Used bool `json:"used,omitempty"`
}

// NoteBackup notes that the steps that guard the hop's point of no return are done.
func (h *HopProgress) NoteBackup(steps []plan.Key, now time.Time) {
	if h.Backup == nil {
		h.Backup = &Backup{Steps: steps, Ended: now}
	}
}

// NoteDelay notes that the hop stands still, so that a backup that it has not yet used is getting old.
func (h *HopProgress) NoteDelay() {
	if h.Backup != nil && !h.Backup.Used {
		h.Backup.Delayed = true
	}
}

// UseBackup is called at the point of no return, and reports whether the hop may go on. If the backup is not fresh, it
// makes the backup's steps run again.
func (h *HopProgress) UseBackup(now time.Time) bool {
	backup := h.Backup
	if backup == nil || backup.Used {
		return true
	}
	if !backup.Delayed && now.Sub(backup.Ended) <= backupMaxAge {
		backup.Used = true
		return true
	}
	maps.DeleteFunc(h.Steps, func(key plan.Key, _ *Step) bool { return slices.Contains(backup.Steps, key.Step()) })
	h.ID = object.DigestOf([]any{h.ID, backup.Ended})[:12] // So that a Job gets another name.
	h.Backup = nil
	return false
}
