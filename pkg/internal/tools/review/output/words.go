// Package output writes a review for people: as text for a terminal, and as
// markdown for a pull request's comment.
package output

import (
	"fmt"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/tools/review"
	"hopwise.dev/hopwise/pkg/internal/tools/review/hazard"
)

func summary(r *review.Review) string {
	touched := map[string]bool{}
	refused := map[string]bool{}
	hazards := 0
	for _, list := range hazardLists(r) {
		hazards += len(list.fresh)
	}
	for _, g := range r.Groups {
		for _, name := range g.Clusters {
			touched[name] = true
			if g.Refused() {
				refused[name] = true
			}
		}
	}
	if len(touched) == 0 {
		return fmt.Sprintf("This changes nothing on %s.", terminal.Count(r.Clusters, "cluster"))
	}
	text := fmt.Sprintf("This touches %d of %s, with %s.",
		len(touched), terminal.Count(r.Clusters, "cluster"), terminal.Count(hazards, "hazard"))
	if len(refused) > 0 {
		text += fmt.Sprintf(" It would be refused on %s.", terminal.Count(len(refused), "cluster"))
	}
	return text
}

// title returns a text such as "shop 1.0.0 → 2.0.0 on eu-1, eu-2".
func title(g *review.Group) string {
	clusters := strings.Join(g.Clusters, ", ")
	if len(g.Clusters) > 3 {
		clusters = fmt.Sprintf("%s and %d more clusters", g.Clusters[0], len(g.Clusters)-1)
	}
	name := g.Name
	switch {
	case name == "":
		return "The file of " + clusters
	case g.Product != name:
		name += " (" + g.Product + ")"
	}
	versions := g.From + " → " + g.To
	if g.From == g.To || g.To == "" {
		versions = g.From
	}
	return strings.Join(strings.Fields(name+" "+versions), " ") + " on " + clusters
}

func hopTitle(g *review.Group, i int) string {
	hop := g.Hops[i]
	preposition := map[plan.Kind]string{plan.Upgrade: "to", plan.Downgrade: "to", plan.Change: "at"}[hop.Kind]
	return strings.Join(strings.Fields(fmt.Sprintf("Hop %d of %d: %s %s %s", i+1, len(g.Hops), hop.Kind, preposition, hop.Version)), " ")
}

// heading is the title with the versions on the way.
func heading(g *review.Group) string {
	var stops []string
	for _, hop := range g.Hops[:max(len(g.Hops)-1, 0)] {
		stops = append(stops, hop.Version)
	}
	if len(stops) == 0 {
		return title(g)
	}
	return title(g) + ", by way of " + hazard.Some(stops, ", ")
}

// label returns a text such as "refused: no-path", or with several hops "restart, in 2.0.0".
func label(g *review.Group, h hazard.Hazard) string {
	text := string(h.Kind)
	if h.Refused {
		text = "refused: " + text
	}
	if len(g.Hops) > 1 && h.Version != "" {
		separator := " and "
		if len(h.Versions()) > 2 {
			separator = ", "
		}
		text += ", in " + hazard.Some(h.Versions(), separator)
	}
	return text
}

// only returns a text such as " (only on eu-1, eu-2)", or "" for no clusters.
func only(clusters []string) string {
	if len(clusters) == 0 {
		return ""
	}
	return " (only on " + some(clusters) + ")"
}

func some(clusters []string) string { return terminal.Line(hazard.Some(clusters, ", ")) }

func imageLine(i review.Image) string {
	switch {
	case i.From == "":
		return i.To + " is new"
	case i.To == "":
		return i.From + " goes"
	}
	return i.From + " → " + i.To
}

func tally(hop review.HopChanges) string {
	text := fmt.Sprintf("%d added, %d changed, %d removed", len(hop.Added), len(hop.Changed), len(hop.Removed))
	if len(hop.Kept) > 0 {
		text += fmt.Sprintf(", %d kept", len(hop.Kept))
	}
	if len(hop.Hooks) > 0 {
		text += ", and changes to " + terminal.Count(len(hop.Hooks), "hook")
	}
	return text
}

// nameOf returns one line with an object's name, its note, and the clusters that it is limited to.
func nameOf(o review.Object) string {
	name := terminal.Line(o.String())
	if o.Note != "" {
		name += " (" + terminal.Line(o.Note) + ")"
	}
	return name + only(o.Clusters)
}
