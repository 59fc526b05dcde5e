package step

import "slices"

// maxWarnings keeps a status short.
const maxWarnings = 20

// Warnings collects what one pass finds worth knowing.
type Warnings []string

// Add adds warnings. It leaves out a warning that is empty, or was added before.
func (w *Warnings) Add(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" && !slices.Contains(*w, warning) && len(*w) < maxWarnings {
			*w = append(*w, warning)
		}
	}
}
