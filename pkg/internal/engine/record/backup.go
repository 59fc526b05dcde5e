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

// backupNoteInterval is how often the record notes that a backup still runs.
const backupNoteInterval = 10 * time.Minute

// Backup is what the actions with when: [irreversible] have done for a hop.
type Backup struct {
	Steps []plan.Key `json:"steps"`
	// Running is when the backup was last seen to run. Its age counts from then, as nobody may have watched it end.
	Running time.Time `json:"running"`
	// Delayed is set if the hop has waited, failed or been paused since the steps were done.
	Delayed bool `json:"delayed,omitempty"`
	// Used is set once the hop has come to its point of no return. It then takes no other backup.
	Used bool `json:"used,omitempty"`
}

// BeginBackup notes the steps that guard the hop's point of no return, before each run of one. Passed says whether the
// hop is beyond that point already.
func (h *HopProgress) BeginBackup(steps []plan.Key, passed bool, now time.Time) {
	if h.Backup == nil {
		h.Backup = &Backup{Running: now}
		if begun := h.Steps[steps[0]]; begun != nil {
			h.Backup.Running = begun.Started
			h.Backup.Used = passed
		}
	}
	h.Backup.Steps = steps
}

// NoteBackupRuns notes that a step of the backup is not done yet.
func (h *HopProgress) NoteBackupRuns(now time.Time) {
	if now.Sub(h.Backup.Running) > backupNoteInterval {
		h.Backup.Running = now
	}
}

// hasUnusedBackup reports whether the backup is done, and the hop has yet to come to its point of no return.
func (h *HopProgress) hasUnusedBackup() bool {
	return h.Backup != nil && !h.Backup.Used && !slices.ContainsFunc(h.Backup.Steps, func(key plan.Key) bool { return !h.Done(key) })
}

// NoteDelay notes that the hop stands still, so that a backup that it has not yet used is getting old.
func (h *HopProgress) NoteDelay() {
	if h.hasUnusedBackup() {
		h.Backup.Delayed = true
	}
}

// UseBackup is called at the point of no return, and reports whether the hop may go on. If the backup is not fresh, it
// makes the backup's steps run again.
func (h *HopProgress) UseBackup(now time.Time) bool {
	backup := h.Backup
	if !h.hasUnusedBackup() {
		return true
	}
	if !backup.Delayed && now.Sub(backup.Running) <= backupMaxAge {
		backup.Used = true
		return true
	}
	maps.DeleteFunc(h.Steps, func(key plan.Key, _ *Step) bool { return slices.Contains(backup.Steps, key.Step()) })
	h.ID = object.DigestOf([]any{h.ID, backup.Running})[:12] // So that a Job gets another name.
	h.Backup = nil
	return false
}
