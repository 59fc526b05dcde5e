package hazard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// sum makes one hazard of several that have the same topic.
func sum(alike []Hazard) Hazard {
	first := alike[0]
	total := Hazard{Kind: first.Kind, Version: first.Version, Again: first.Again, Topic: first.Topic}
	var named []Hazard
	for _, h := range alike {
		detail := h.Message
		if h.Clusters != nil {
			detail += " (on " + strings.Join(h.Clusters, ", ") + ")"
		}
		total.Details = append(total.Details, detail)
		total.Clusters = append(total.Clusters, h.Clusters...)
		if h.Topic != NewRole || !strings.HasSuffix(h.Object.Kind, "Binding") {
			named = append(named, h)
		}
	}
	total.Clusters = slices.Compact(slices.Sorted(slices.Values(total.Clusters)))
	count, list := names(named)
	total.Message = fmt.Sprintf("%d %s", count, first.Topic)
	switch bindings := len(alike) - len(named); {
	case first.Topic == NewRole && count == 1:
		total.Message = "1 role is new"
		fallthrough
	case first.Topic == NewRole:
		if bindings > 0 {
			total.Message += ", with " + terminal.Count(bindings, "binding")
		}
	case count == 1 && total.Clusters != nil:
		total.Message = fmt.Sprintf("%s on %s, and it differs on others", first.Message, Some(first.Clusters, ", "))
		return total
	case count == 1:
		total.Message = strings.Join(total.Details, "; ")
		return total
	}
	total.Message += cmp.Or(risks(named), ": "+list)
	return total
}

// names counts the objects, and lists them by kind, each with the versions that it drops.
func names(hazards []Hazard) (count int, list string) {
	var kinds []string
	byKind := map[string][]string{}
	points := map[string][]string{}
	for _, h := range hazards {
		kind, name, _ := strings.Cut(h.Object.String(), " ")
		key := kind + " " + name
		if _, seen := points[key]; !seen {
			count++
			if byKind[kind] == nil && count <= maxNames {
				kinds = append(kinds, kind)
			}
			points[key] = nil
			if count <= maxNames {
				byKind[kind] = append(byKind[kind], name)
			}
		}
		if (h.Topic == DropsVersion || h.Topic == StopsServing) && !slices.Contains(points[key], h.Point) {
			points[key] = append(points[key], h.Point)
		}
	}
	var parts []string
	for _, kind := range kinds {
		for i, name := range byKind[kind] {
			if p := points[kind+" "+name]; p != nil {
				byKind[kind][i] += " (" + strings.Join(p, ", ") + ")"
			}
		}
		parts = append(parts, strings.TrimPrefix(kind+" ", "CustomResourceDefinition ")+strings.Join(byKind[kind], ", "))
	}
	if count > maxNames {
		parts = append(parts, terminal.More(count-maxNames))
	}
	return count, strings.Join(parts, "; ")
}

// risks names the roles that have each dangerous right. It returns "" if no role has such a right.
func risks(roles []Hazard) string {
	var text string
	for _, risk := range allRisks {
		var having []string
		for _, h := range roles {
			if slices.Contains(h.Risks, risk) && !slices.Contains(having, h.Object.Name) {
				having = append(having, h.Object.Name)
			}
		}
		if len(having) > 0 {
			text += fmt.Sprintf(". With %s: %s", risk, strings.Join(having, ", "))
		}
	}
	return text
}
