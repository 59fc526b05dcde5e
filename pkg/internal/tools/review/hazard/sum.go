package hazard

import (
	"fmt"
	"slices"
	"strings"
)

// A Topic is what hazards of several objects have in common. It is the sentence that sums them up.
type Topic string

// The topics. Each follows a count of objects.
const (
	Deleted      Topic = "objects are deleted"
	Recreated    Topic = "objects are deleted and created again, as an immutable field changes"
	Redrawn      Topic = "Secrets get new random values"
	DropsVersion Topic = "CRDs drop versions"
	StopsServing Topic = "CRDs stop serving versions"
	DropsFields  Topic = "CRDs drop fields"
	Tightens     Topic = "CRDs tighten their validation"
	WiderRole    Topic = "roles allow more"
	NewRole      Topic = "roles are new"
	Binding      Topic = "bindings have new subjects"
	Restarts     Topic = "workloads restart their pods"
)

const (
	// many is the smallest number of hazards of one topic that are summed up.
	many = 3
	// maxNames limits the objects that a sum names in its message. Its details have all the objects.
	maxNames = 40
)

// Sum makes each hazard appear once. A hazard that several hops have names all those hops. Many hazards of one topic
// become one hazard, which names their objects and keeps their messages as its details.
func Sum(hazards []Hazard) []Hazard {
	type bucket struct {
		topic    Topic
		versions string
		partial  bool
		// alone keeps a hazard with no topic apart.
		alone int
	}
	hazards = withTheirRoles(acrossHops(hazards))
	var order []bucket
	buckets := map[bucket][]Hazard{}
	for i, h := range hazards {
		b := bucket{topic: h.Topic, versions: fmt.Sprint(h.Versions()), partial: h.Clusters != nil}
		if h.Topic == "" {
			b.alone = i
		}
		if buckets[b] == nil {
			order = append(order, b)
		}
		buckets[b] = append(buckets[b], h)
	}
	summed := []Hazard{}
	for _, b := range order {
		if alike := buckets[b]; len(alike) >= many || (len(alike) > 1 && b.topic == NewRole) {
			summed = append(summed, sum(alike))
		} else {
			summed = append(summed, alike...)
		}
	}
	Sort(summed)
	return summed
}

// acrossHops joins equal hazards of several hops, and the restarts of one workload.
func acrossHops(hazards []Hazard) (joined []Hazard) {
	places := map[string]int{}
	for _, h := range hazards {
		what := h.Message
		if h.Topic == Restarts {
			what = h.Object.String()
		}
		key := fmt.Sprint(h.Kind, h.Refused, h.Clusters, what, h.Details)
		at, seen := places[key]
		if !seen {
			places[key] = len(joined)
			joined = append(joined, h)
			continue
		}
		first := &joined[at]
		if !slices.Contains(first.Versions(), h.Version) {
			first.Again = append(slices.Clip(first.Again), h.Version)
		}
		if h.Topic == Restarts && h.Point != "" {
			first.Point = strings.TrimPrefix(first.Point+", then "+h.Point, ", then ")
			first.Message = restart(h.Object, first.Point).Message
		}
	}
	return joined
}

// withTheirRoles moves the bindings of new roles to the roles' topic.
func withTheirRoles(hazards []Hazard) []Hazard {
	fresh := map[string]bool{}
	for _, h := range hazards {
		if h.Topic == NewRole {
			fresh[h.Version+h.Object.String()] = true
		}
	}
	for i, h := range hazards {
		if h.Topic == Binding && fresh[h.Version+h.Point] {
			hazards[i].Topic = NewRole
		}
	}
	return hazards
}
