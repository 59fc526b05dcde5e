package health

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// condition is one item of a list of conditions. Its status is True, False or something else, however it was spelled.
type condition struct {
	kind, status, reason, message, updated string
	generation                             int64
}

func (c condition) String() string {
	return strings.Trim(c.reason+": "+c.message, ": ")
}

func (c condition) describe() string {
	return strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", c.kind, c.status, c), ": ")
}

func conditionOf(u *unstructured.Unstructured, kind string) condition {
	for _, c := range conditionsOf(statusOf(u)) {
		if c.kind == kind {
			return c
		}
	}
	return condition{}
}

var spellings = map[string]string{"true": "True", "false": "False"}

// conditionsOf reads the conditions of a status, or of a part of a status. A list in which a type comes twice is a
// history, of which only the last item holds now.
func conditionsOf(fields map[string]any) []condition {
	var all []condition
	kinds := map[string]bool{}
	for _, item := range object.Maps(fields, "conditions") {
		c := condition{
			kind: object.Text(item, "type"), reason: object.Text(item, "reason"), message: object.Text(item, "message"),
			updated: object.Text(item, "lastUpdateTime"), generation: generationOf(item),
		}
		if c.kind == "" || item["status"] == nil {
			continue
		}
		status := fmt.Sprint(item["status"])
		c.status = cmp.Or(spellings[strings.ToLower(status)], status)
		// Strimzi gives each of its warnings a condition of the same type.
		if c.kind != "Warning" {
			kinds[c.kind] = true
			all = append(all, c)
		}
	}
	if len(kinds) < len(all) {
		return all[len(all)-1:]
	}
	return all
}

// part is a piece of a status that has conditions of its own, such as a route's parent or a gateway's listener.
type part struct {
	name, controller string
	conditions       []condition
}

// partsOf returns the parts of an object's status. It leaves out a part that its controller left behind when it wrote a
// later generation.
func partsOf(u *unstructured.Unstructured) []part {
	status := statusOf(u)
	var parts []part
	newest := map[string]int64{}
	for _, key := range slices.Sorted(maps.Keys(status)) {
		if key == "conditions" || isAboutAnotherTime(key) {
			continue
		}
		for i, item := range object.Maps(status, key) {
			if _, has := item["conditions"]; has {
				p := part{fmt.Sprintf("%s[%d]", key, i), object.Text(item, "controllerName"), conditionsOf(item)}
				newest[p.controller] = max(newest[p.controller], newestGeneration(p.conditions))
				parts = append(parts, p)
			}
		}
	}
	return slices.DeleteFunc(parts, func(p part) bool {
		generation := newestGeneration(p.conditions)
		return generation > 0 && generation < newest[p.controller]
	})
}

// essential has the conditions that must be true even where Ready is.
var essential = map[string]bool{
	"Ready": true, "Available": true, "Healthy": true, "Synced": true, "Reconciled": true,
	"Accepted": true, "Programmed": true, "ResolvedRefs": true,
}

// informative has the last words of the condition types that are no trouble, whether they are true or false.
var informative = strings.Fields(`paused suspended stopped hibernated active idle limited disabled enabled drifted
	remediated deprecated deprecation warning warnings info migratable upgradeable consolidatable required requested`)

// underWay has the condition types that mean work under way, though their last word does not say so.
var underWay = []string{"RollingOut", "RollingUpdate", "ScalingUp", "ScalingDown"}

// polarity says which status of a condition is good.
type polarity int

const (
	eitherIsGood polarity = iota
	trueIsGood
	falseIsGood
)

func (c condition) polarity() polarity {
	words := wordsOf(c.kind)
	if len(words) == 0 {
		return eitherIsGood
	}
	last := words[len(words)-1]
	switch whole := meaningOf(c.kind); {
	case whole >= meansTrouble:
		return falseIsGood
	case slices.Contains(informative, last), c.kind == "UpgradeAvailable", c.kind == "UpdateAvailable":
		return eitherIsGood
	case whole == meansBusy && meaningOfWord(last) == meansBusy, slices.Contains(underWay, c.kind):
		return falseIsGood
	}
	return trueIsGood
}

// judgeConditions adds what a list of conditions says to the signs. Place is "" for the status's own conditions.
func (s *signs) judgeConditions(place string, conditions []condition) {
	isTrue := func(kinds ...string) bool {
		return slices.ContainsFunc(conditions, func(c condition) bool { return c.status == "True" && slices.Contains(kinds, c.kind) })
	}
	ready := isTrue("Ready", "ready", "Succeeded", "Complete", "Completed")
	available := ready || isTrue("Available", "Healthy")
	for _, c := range conditions {
		if c.showsTrouble(ready, available) {
			s.trouble(place + c.describe())
		} else if c.polarity() != eitherIsGood && c.status != "Unknown" {
			s.well = true
		}
	}
}

// showsTrouble reports whether a condition shows trouble, or work under way. If another condition says that the whole
// object is ready or available, a minor condition that is false often only means that a feature is off.
func (c condition) showsTrouble(ready, available bool) bool {
	reason := meaningOf(c.reason)
	switch polarity := c.polarity(); {
	case polarity == eitherIsGood:
		return false
	case c.kind == "Progressing" && c.status == "True":
		// As on a Deployment, this condition may stay true once the rollout has ended.
		ended := c.reason == "NewReplicaSetAvailable" || reason == meansEnded || (ready && reason == meansWell)
		return !ended
	case c.kind == "Progressing":
		return reason == meansFailure
	case polarity == falseIsGood:
		return c.status == "True"
	case c.status == "True":
		return reason == meansFailure && meaningOf(c.kind) == meansEnded
	case essential[c.kind], reason == meansFailure:
		return true
	case ready:
		return false
	case available:
		return reason == meansBusy || strings.HasSuffix(c.kind, "Ready") || strings.HasSuffix(c.kind, "Available")
	}
	return true
}
