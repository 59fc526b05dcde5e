package output

import (
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

// A listing is the objects of a hop that share a fate.
type listing struct {
	fate    string
	objects []review.Object
}

// A relabelling is the objects in which the same labels and annotations change, and nothing else.
type relabelling struct {
	keys  []review.Key
	names []string
}

// listings sorts a hop's objects by their fate. Among the objects that change, workloads come first and CRDs last.
func listings(hop review.HopChanges) (listed []listing, relabelled []*relabelling) {
	var workloads, others, crds []review.Object
	byKeys := map[string]*relabelling{}
	for _, o := range hop.Changed {
		switch {
		case o.Metadata != nil:
			var key string
			for _, k := range o.Metadata {
				key += k.Field + " " + k.Key + "\n"
			}
			r := byKeys[key]
			if r == nil {
				r = &relabelling{keys: o.Metadata}
				byKeys[key] = r
				relabelled = append(relabelled, r)
			}
			r.keys = review.CommonKeys(r.keys, o.Metadata)
			r.names = append(r.names, nameOf(o))
		case hazard.Workload(o.ID):
			workloads = append(workloads, o)
		case o.GroupKind() == object.CRD:
			crds = append(crds, o)
		default:
			others = append(others, o)
		}
	}
	changed := slices.Concat(workloads, others, crds)
	return []listing{
		{"removed", hop.Removed}, {"kept", hop.Kept}, {"changed", changed}, {"hook", hop.Hooks}, {"added", hop.Added},
	}, relabelled
}

// line returns a text such as "14 objects changed only in label version (1.0 → 2.0)".
func (r relabelling) line() string {
	var keys []string
	for _, k := range r.keys {
		text := k.Field + " " + k.Key
		if k.Change != "" {
			text += " (" + k.Change + ")"
		}
		keys = append(keys, text)
	}
	return terminal.Count(len(r.names), "object") + " changed only in " + strings.Join(keys, ", ")
}

// variants gives, for at most limit of an object's variants, the lines that not all of them have.
func variants(o review.Object, limit int) string {
	if len(o.Variants) == 0 {
		return ""
	}
	having := map[string]int{}
	for _, v := range o.Variants {
		for _, line := range slices.Compact(slices.Sorted(slices.Values(review.Edits(v.Diff)))) {
			having[line]++
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "@@ that is the diff on %s; only these lines differ between clusters @@\n", some(o.Variants[0].Clusters))
	for _, v := range o.Variants[:min(limit, len(o.Variants))] {
		own := slices.DeleteFunc(review.Edits(v.Diff), func(line string) bool { return having[line] == len(o.Variants) })
		if len(own) == 0 {
			fmt.Fprintf(&out, "@@ on %s: none of them @@\n", some(v.Clusters))
		} else {
			fmt.Fprintf(&out, "@@ on %s @@\n%s", some(v.Clusters), strings.Join(own, ""))
		}
	}
	if more := len(o.Variants) - limit; more > 0 {
		fmt.Fprintf(&out, "@@ and %s @@\n", terminal.Count(more, "more variant"))
	}
	return out.String()
}

// shownVariants is how many of an object's variants a comment shows.
const shownVariants = 4

func addObjects(section *part, hop review.HopChanges, flagged map[string]bool) {
	list := section.add(&part{rank: stepRank, open: "\n<details><summary>Objects: " + tally(hop) + "</summary>\n" +
		"<blockquote>\n", close: "</blockquote>\n</details>\n"})
	listed, relabelled := listings(hop)
	for _, r := range relabelled {
		text := "<details><summary>" + Code(clip(r.line())) + "</summary>" + Code(shortList(r.names)) + "</details>\n"
		list.add(&part{rank: objectRank, noun: "object", open: text})
	}
	for _, l := range listed {
		for _, o := range l.objects {
			name := l.fate + " " + Code(nameOf(o))
			line := list.add(&part{rank: objectRank, noun: "object", open: "<p>" + name + "</p>\n"})
			if o.Diff == "" {
				continue
			}
			limit := diffBytes
			rank := diffRank
			switch {
			case l.fate == "changed" && hazard.Workload(o.ID):
				limit = workloadBytes
				rank = workloadDiffRank
			case l.fate == "added":
				rank = newDiffRank
			case flagged[o.String()]:
				rank = hazardDiffRank
			}
			diff := shorten(o.Diff, limit) + shorten(variants(o, shownVariants), diffBytes/2)
			text := "<details><summary>" + name + "</summary>\n\n" + fenced("diff", diff) + "\n</details>\n"
			line.add(&part{rank: rank + len(diff), noun: "diff", expanded: true, open: text})
		}
	}
}

// shortList joins as many names as a diff has room for.
func shortList(names []string) string {
	size := 0
	for i, name := range names {
		size += len(name)
		if size > diffBytes {
			return terminal.Some(names, i)
		}
	}
	return strings.Join(names, ", ")
}

func shorten(diff string, limit int) string {
	if len(diff) <= limit {
		return diff
	}
	end := strings.LastIndexByte(diff[:limit], '\n') + 1
	return diff[:end] + "@@ cut: " + terminal.Count(strings.Count(diff[end:], "\n"), "more line") + " @@\n"
}
