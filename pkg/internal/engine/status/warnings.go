package status

import (
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// Topic is what a warning of the whole process is about. The warning begins with its topic.
type Topic string

// The topics.
const (
	// AboutGit says why the newest commit is not acted on.
	AboutGit           Topic = "git"
	AboutNotifications Topic = "notify"
	AboutReports       Topic = "reports"
)

// Warnings are the warnings that every status shows. A topic is missing until it has been tried, and "" if all is well.
type Warnings map[Topic]string

// In returns a status with these warnings in the place of earlier warnings on the same topics, which another process
// may have written.
func (w Warnings) In(s api.InstallationStatus) api.InstallationStatus {
	messageIsWarnings := s.Phase == api.PhaseReady && s.Message == strings.Join(s.Warnings, "\n")
	for _, topic := range slices.Sorted(maps.Keys(w)) {
		s.Warnings = topic.Without(s.Warnings)
		if w[topic] != "" {
			s.Warnings = append(s.Warnings, string(topic)+": "+terminal.Clip(w[topic], maxMessage))
		}
	}
	if messageIsWarnings {
		s.Message = strings.Join(s.Warnings, "\n")
	}
	return s
}

// Without returns a copy of the warnings, without the warnings about the topic.
func (t Topic) Without(warnings []string) []string {
	return slices.DeleteFunc(slices.Clone(warnings), func(warning string) bool { return strings.HasPrefix(warning, string(t)+": ") })
}

// Among returns what some warnings say about the topic, or "".
func (t Topic) Among(warnings []string) string {
	for _, warning := range warnings {
		if text, isAbout := strings.CutPrefix(warning, string(t)+": "); isAbout {
			return text
		}
	}
	return ""
}
