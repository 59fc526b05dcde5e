package health

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/version"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// signs collects what the parts of a status say.
type signs struct {
	// firstTrouble is the first sign of trouble, or of work under way.
	firstTrouble string
	// well is set by any sign that all is well.
	well bool
}

func (s *signs) trouble(message string) {
	s.firstTrouble = cmp.Or(s.firstTrouble, message)
}

// byConvention judges a custom resource of any kind. One sign of trouble outweighs all other signs, and the resource
// needs at least one good sign to be healthy. Only Stalled is final, as operators recover from most of what they call a
// failure.
func byConvention(u *unstructured.Unstructured) Result {
	status := statusOf(u)
	if len(status) == 0 {
		return Result{State: Unknown, Message: "has no status"}
	}
	if c := conditionOf(u, "Stalled"); c.status == "True" {
		return failed(c.describe())
	}
	s := signs{well: NamesGeneration(u)}
	s.judgeConditions("", conditionsOf(status))
	for _, p := range partsOf(u) {
		s.judgeConditions(p.name+": ", p.conditions)
	}
	s.judgeFields(status)
	s.judgeCounts(u)
	s.judgeVersion(u)
	switch {
	case s.firstTrouble != "":
		return progressing("%s", s.firstTrouble)
	case status["observedGeneration"] == int64(0) && u.GetGeneration() > 0 && !s.well:
		return progressing("its controller has not seen it")
	case s.well:
		return Result{}
	}
	return Result{State: Unknown, Message: "its status says nothing about its health"}
}

var (
	namesState   = regexp.MustCompile(`(?i)(phase|state|status|health)$`)
	namesPast    = regexp.MustCompile(`^(last|prev|old|initial|desired|target)|(?i:history)`)
	namesFailure = regexp.MustCompile(`^(errors?|error(Message|Reason)|failure(Message|Reason)|validationErrors)$`)
	namesSuccess = regexp.MustCompile(`^last(Sync|Resync|Success)`)
	namesReady   = regexp.MustCompile(`^(ready|isReady|readyToUse|healthy|available|synced|succeeded)$`)
)

// isAboutAnotherTime reports whether a field of a status is about another time than now.
func isAboutAnotherTime(key string) bool { return namesPast.MatchString(key) }

// judgeFields reads the words and flags of a status, and the words one level down, such as health.status or
// ceph.health.
func (s *signs) judgeFields(status map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(status)) {
		if isAboutAnotherTime(key) {
			s.well = s.well || (namesSuccess.MatchString(key) && !isEmpty(status[key]))
			continue
		}
		switch value := status[key]; {
		case namesFailure.MatchString(key) && !isEmpty(value):
			s.trouble(fmt.Sprintf("its %s is %s", key, terminal.Clip(cmp.Or(object.Text(status, key, "message"), fmt.Sprint(value)), 300)))
		case namesReady.MatchString(key) && value == false:
			s.trouble("its " + key + " is false")
		case namesReady.MatchString(key) && value == true:
			s.well = true
		case value == true && len(wordsOf(key)) == 1 && meaningOf(key) >= meansTrouble:
			s.trouble("it is " + key)
		case namesState.MatchString(key):
			s.judgeWord(key, object.Text(status, key), explanation(status))
		}
		inner, _ := status[key].(map[string]any)
		for _, name := range []string{"phase", "state", "status", "health"} {
			if namesState.MatchString(key) || name == "health" {
				s.judgeWord(key+"."+name, object.Text(inner, name), explanation(inner))
			}
		}
	}
}

func isEmpty(value any) bool {
	return slices.Contains([]string{"", "<nil>", "0", "false", "[]", "map[]", "none", "None"}, fmt.Sprint(value))
}

func explanation(fields map[string]any) string {
	return cmp.Or(object.Text(fields, "message"), object.Text(fields, "phaseReason"), object.Text(fields, "reason"))
}

func (s *signs) judgeWord(field, word, why string) {
	switch m := meaningOf(word); {
	case m >= meansBusy:
		s.trouble(strings.TrimSuffix(fmt.Sprintf("its %s is %s: %s", field, word, why), ": "))
	case m != meansNothing:
		s.well = true
	}
}

// counts has the fields that count what is ready or updated, with the fields that say how many there should be.
var counts = []struct{ got, inSpec, inStatus []string }{
	{
		got:    []string{"readyReplicas", "availableReplicas", "updatedReplicas", "upToDateReplicas", "updatedReadyReplicas"},
		inSpec: []string{"replicas"}, inStatus: []string{"replicas", "desiredReplicas"},
	},
	{got: []string{"readyInstances"}, inSpec: []string{"instances"}, inStatus: []string{"instances"}},
	{got: []string{"ready"}, inStatus: []string{"size", "desired", "total"}},
	{got: []string{"numberReady", "numberAvailable", "updatedNumberScheduled"}, inStatus: []string{"desiredNumberScheduled"}},
	{got: []string{"currentHealthy"}, inStatus: []string{"desiredHealthy", "expectedMachines"}},
}

var (
	namesFraction = regexp.MustCompile(`(?i)ready|replicas`)
	fraction      = regexp.MustCompile(`^(\d+)/(\d+)$`)
)

func (s *signs) judgeCounts(u *unstructured.Unstructured) {
	status := statusOf(u)
	for _, count := range counts {
		var wanted int64
		for _, field := range count.inSpec {
			wanted = max(wanted, object.Number(u.Object, "spec", field))
		}
		for _, field := range count.inStatus {
			wanted = max(wanted, object.Number(status, field))
		}
		for _, field := range count.got {
			if got, counted := status[field].(int64); counted && wanted > 0 {
				s.judgeCount(field, got, wanted)
			}
		}
	}
	if unavailable := object.Number(status, "unavailableReplicas"); unavailable > 0 {
		s.trouble(fmt.Sprintf("unavailableReplicas: %d", unavailable))
	}
	scale, _ := status["scale"].(map[string]any)
	for _, fields := range []map[string]any{status, scale} {
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if match := fraction.FindStringSubmatch(object.Text(fields, key)); match != nil && namesFraction.MatchString(key) {
				got, _ := strconv.ParseInt(match[1], 10, 64)
				wanted, _ := strconv.ParseInt(match[2], 10, 64)
				s.judgeCount(key, got, wanted)
			}
		}
	}
}

func (s *signs) judgeCount(field string, got, wanted int64) {
	if got < wanted {
		s.trouble(fmt.Sprintf("%s: %d/%d", field, got, wanted))
	} else {
		s.well = true
	}
}

// versions returns the version that a status says is running, and the version that the spec wants. Both are nil unless
// both are plain numbers. They are nil too if the running version is higher, as the two fields may then describe
// different things.
func versions(u *unstructured.Unstructured) (running, wanted *version.Version) {
	status := statusOf(u)
	named := cmp.Or(object.Text(status, "currentVersion"), object.Text(status, "runningVersion"), object.Text(status, "version"))
	running, _ = version.ParseGeneric(named)
	wanted, _ = version.ParseGeneric(object.Text(u.Object, "spec", "version"))
	if running == nil || wanted == nil {
		return nil, nil
	}
	// A spec may give 1.2 for any 1.2.x, and a status may too.
	shared := min(len(running.Components()), len(wanted.Components()))
	switch slices.Compare(running.Components()[:shared], wanted.Components()[:shared]) {
	case 0:
		return wanted, wanted
	case -1:
		return running, wanted
	}
	return nil, nil
}

// NamesVersion reports whether u's status names its running version in a usual field, and its spec names the wanted
// version.
func NamesVersion(u *unstructured.Unstructured) bool {
	running, _ := versions(u)
	return running != nil
}

func (s *signs) judgeVersion(u *unstructured.Unstructured) {
	if running, wanted := versions(u); running != wanted {
		s.trouble(fmt.Sprintf("runs version %s, and not yet %s", running, wanted))
	}
}
