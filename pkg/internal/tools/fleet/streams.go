package fleet

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
)

// Stream is a file that clusters take their versions from.
type Stream struct {
	File string
	// Clusters counts those that extend it.
	Clusters int
	Entries  []*catalog.Entry
	// Promotion is nil for a stream that follows no other. Decisions says what promote would do now.
	Promotion *catalog.Promotion
	Decisions []promote.Decision
}

// Streams returns each file that is promoted to, after the one that it follows. It then returns the other files that give
// versions to the clusters that extend them.
func Streams(repository *catalog.Repository, decisions []promote.Decision) (streams []Stream) {
	clusters, _, _ := Load(repository) // Status shows the files that cannot be read.
	followers := map[string]int{}
	var extended []string
	for _, c := range clusters {
		for _, file := range c.Files {
			if followers[file]++; file != c.File {
				extended = append(extended, file)
			}
		}
	}
	slices.Sort(extended)

	var files []string
	promotions := map[string]*catalog.Promotion{}
	for _, p := range promote.EarliestFirst(repository.Promotions()) {
		promotions[p.File] = p
		files = append(files, p.From, p.File)
	}
	for _, file := range append(files, slices.Compact(extended)...) {
		entries, _ := repository.EntriesOf(file)
		entries = slices.DeleteFunc(slices.Clone(entries), func(e *catalog.Entry) bool { return e.Spec.Absent || e.Spec.Version == "" })
		isListed := slices.ContainsFunc(streams, func(s Stream) bool { return s.File == file })
		if isListed || (len(entries) == 0 && promotions[file] == nil) {
			continue
		}
		streams = append(streams, Stream{
			File: file, Clusters: followers[file], Entries: entries, Promotion: promotions[file],
			Decisions: slices.DeleteFunc(slices.Clone(decisions), func(d promote.Decision) bool { return d.File != file }),
		})
	}
	return streams
}
