package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/promote"
	"hopwise.dev/hopwise/pkg/internal/tools/review/output"
)

// These bound the clusters and the paths that are named under one promotion.
const (
	mostSoaks = 10
	mostPaths = 50
)

// printPromotionMarkdown prints the text for a commit or a pull request. Its first line is the subject.
func printPromotionMarkdown(w io.Writer, decisions []promote.Decision) {
	var promoted, held []promote.Decision
	var subjects []string
	for _, d := range decisions {
		switch d.State {
		case promote.Promoted:
			promoted = append(promoted, d)
			subjects = append(subjects, d.Name+" "+d.To)
		case promote.Waiting, promote.Failed:
			held = append(held, d)
		}
	}
	if len(promoted) == 0 {
		fmt.Fprintln(w, "Nothing is promoted")
	} else {
		fmt.Fprintln(w, output.Prose("Promote "+terminal.Some(slices.Compact(subjects), 3)))
	}
	for _, d := range promoted {
		printMarkdownDecision(w, d, describeSoaks(d.Soaked))
	}
	if len(held) > 0 && len(promoted) > 0 {
		fmt.Fprintln(w, "\nThese are not promoted yet:")
	}
	for _, d := range held {
		printMarkdownDecision(w, d, nil)
	}
}

func printMarkdownDecision(w io.Writer, d promote.Decision, details []string) {
	fmt.Fprintf(w, "\n- **%s** in %s: %s\n", output.Prose(d.Name), output.Prose(d.File), output.Prose(d.Message))
	if len(d.Removed) > 0 {
		details = slices.Insert(details, 0, "what is removed: "+terminal.Some(d.Removed, mostPaths))
	}
	if written := slices.DeleteFunc(slices.Clone(d.Changes), sets.New(d.Removed...).Has); len(written) > 0 {
		details = slices.Insert(details, 0, "what moves: "+terminal.Some(written, mostPaths))
	}
	for _, line := range append(details, detailsOf(d)...) {
		fmt.Fprintln(w, "  - "+output.Prose(line))
	}
}

// describeSoaks says where a promotion has soaked and for how long, the shortest first.
func describeSoaks(soaks []promote.Soak) (lines []string) {
	length := func(s promote.Soak) time.Duration { return s.Until.Sub(s.Since) }
	for _, s := range slices.SortedStableFunc(slices.Values(soaks), func(a, b promote.Soak) int { return cmp.Compare(length(a), length(b)) }) {
		lines = append(lines, fmt.Sprintf("soaked on %s for %s, from %s", s.Name, terminal.Duration(length(s)), s.Since.Format(time.DateOnly)))
	}
	if len(lines) > mostSoaks {
		return append(lines[:mostSoaks], terminal.More(len(lines)-mostSoaks)+", each for at least as long")
	}
	return lines
}
