package output

import (
	"fmt"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

const (
	// CommentLimit is the most characters that GitHub takes in a comment.
	CommentLimit = 65536
	// reserve is room for saying what was cut.
	reserve = 400
	// A diff is cut to diffBytes, and a workload's diff to workloadBytes, so that one large object does not take the
	// room of many.
	diffBytes, workloadBytes = 6000, 30_000
	// openHazards is how many of a group's hazards of one kind are not folded away, refusals aside.
	openHazards = 6
	// openItems is how many of the things that differ between clusters come before any diff.
	openItems = 10
)

// Ranks, from what is cut last. Hazards come before them all, by their gravity.
const (
	hopRank = 100 + iota
	stepRank
	clusterRank
	objectRank
	// A diff's length is added to its rank, so that the shortest diffs are shown first and most objects keep their
	// diff.
	workloadDiffRank
	detailRank     = workloadDiffRank + 2*workloadBytes
	hazardDiffRank = detailRank + 1
	diffRank       = hazardDiffRank + 2*diffBytes
	newDiffRank    = diffRank + 2*diffBytes
)

// Markdown returns the review within CommentLimit. It says what it has left out.
func Markdown(r *review.Review) string {
	root := &part{open: fmt.Sprintf("## Hopwise review\n\n**%s**\n%s\n", summary(r), r.Assumption)}
	if lists := hazardLists(r); len(lists) > 0 {
		hazards := root.add(&part{open: "\n### Hazards\n"})
		for _, list := range lists {
			addHazards(hazards, list)
		}
	}
	for _, g := range r.Groups {
		if hasBody(g) {
			addGroup(root, g)
		}
	}
	cut := root.fit(CommentLimit - reserve)
	var out strings.Builder
	root.write(&out)
	var counts []string
	for _, noun := range []string{"hazard", "group", "hop", "image", "note", "step", "remark", "cluster list", "object", "detail", "diff"} {
		if cut[noun] > 0 {
			counts = append(counts, terminal.Count(cut[noun], noun))
		}
	}
	if len(counts) > 0 {
		fmt.Fprintf(&out, "\n---\nCut to fit a comment: %s. `hopwise render --base REF` prints everything.\n", strings.Join(counts, ", "))
	}
	return out.String()
}

func addHazards(section *part, hazards hazardList) {
	g := hazards.group
	list := section.add(&part{rank: g.Hazards[0].Gravity(), open: "\n" + Prose(heading(g)) + ":\n\n"})
	add := func(to *part, h hazard.Hazard) {
		text := fmt.Sprintf("- **%s**: %s", label(g, h), Prose(h.Message+only(h.Clusters)))
		line := to.add(&part{rank: h.Gravity(), noun: "hazard", open: text, close: "\n"})
		if len(h.Details) > 0 && h.Topic != hazard.Deleted {
			line.add(&part{rank: detailRank, noun: "detail", minor: true, open: details(h.Details)})
		}
	}
	var folded []hazard.Hazard
	seen := map[hazard.Kind]int{}
	for _, h := range hazards.fresh {
		seen[h.Kind]++
		if h.Refused || seen[h.Kind] <= openHazards {
			add(list, h)
		} else {
			folded = append(folded, h)
		}
	}
	if len(hazards.repeated) > 0 {
		list.add(&part{rank: hazards.repeated[0].Gravity(), noun: "hazard", open: "- " + Prose(hazards.asAbove()) + "\n"})
	}
	if len(folded) > 0 {
		list = list.add(&part{rank: folded[0].Gravity(), open: "\n" +
			"<details><summary>More: " + kinds(folded) + "</summary>\n\n", close: "\n</details>\n"})
	}
	for _, h := range folded {
		add(list, h)
	}
}

// details returns a folded list of lines. It stays within its list item's line, where markdown is still read.
func details(lines []string) string {
	text := " <details><summary>In detail</summary>"
	for i, line := range lines {
		if len(text) > diffBytes {
			text += terminal.More(len(lines) - i)
			break
		}
		text += Prose(line) + "<br>"
	}
	return text + "</details>"
}

func addGroup(root *part, g *review.Group) {
	text := "\n### " + Prose(title(g)) + "\n"
	for _, remark := range g.Remarks {
		text += "\n" + Prose(remark) + "\n"
	}
	group := root.add(&part{rank: hopRank, noun: "group", open: text + path(g)})
	if len(g.Clusters) > 3 {
		names := clip(strings.Join(g.Clusters, ", "))
		group.add(&part{rank: clusterRank, noun: "cluster list", open: fmt.Sprintf("\n"+
			"<details><summary>%d clusters</summary>%s</details>\n", len(g.Clusters), Code(names))})
	}
	for i := range g.Hops {
		addHop(group, g, i)
	}
	for i, d := range g.Differences {
		p := &part{rank: stepRank, noun: "remark", open: "\n" + Prose("On "+some(d.Clusters)+": "+strings.Join(d.Remarks, " ")) + "\n"}
		if i >= openItems {
			p.rank = newDiffRank
			p.minor = true
		}
		group.add(p)
	}
}

func addHop(group *part, g *review.Group, i int) {
	hop := g.Hops[i]
	section := group.add(&part{rank: hopRank, noun: "hop", open: "\n#### " + hopTitle(g, i) + "\n\n"})
	for n, image := range hop.Images {
		p := &part{rank: hopRank, noun: "image", open: "- Image: " + Prose(imageLine(image)+only(image.Clusters)) + "\n"}
		if n >= openItems && image.Clusters != nil {
			p.rank = newDiffRank
			p.minor = true
		}
		section.add(p)
	}
	text := "Reason: " + Prose(hop.Reason) + "\n\n"
	if len(hop.Images) > 0 {
		text = "\n" + text
	}
	if hop.Revert != "" {
		text += Prose(hop.Revert) + "\n\n"
	}
	if hop.Notes != "" {
		text += "> " + Prose(hop.Notes) + "\n\n"
	}
	section.add(&part{rank: hopRank, open: text})
	for _, skipped := range hop.Skipped {
		note := "> **" + Prose(skipped.Version) + ", which is skipped:** " + Prose(skipped.Notes) + "\n\n"
		section.add(&part{rank: stepRank, noun: "note", open: note})
	}
	for n, step := range hop.Steps {
		section.add(&part{rank: stepRank, noun: "step", open: fmt.Sprintf("%d. %s\n", n+1, Prose(step))})
	}
	addObjects(section, hop, flagged(g))
}

// path draws the hops. Versions hold no character that Mermaid reads within quotes.
func path(g *review.Group) string {
	if len(g.Hops) == 0 || g.From == "" || g.To == "" || g.From == g.To {
		return ""
	}
	text := fmt.Sprintf("flowchart LR\n  v0[%q]", g.From)
	for i, hop := range g.Hops {
		text += fmt.Sprintf(" --> v%d[%q]", i+1, hop.Version)
	}
	return "\n" + fenced("mermaid", text+"\n")
}
