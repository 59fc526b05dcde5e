package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// endConditions has the conditions by which a piece of work says that it has ended.
var endConditions = []string{"Complete", "Completed", "Succeeded", "Finished", "Done"}

// Created judges an object that stands for a piece of work, such as a backup. It is healthy only on a sign that the
// work has ended well, and any failure is final.
func Created(u *unstructured.Unstructured) Result {
	if id := object.IDOf(u); id.Runs() {
		return Ending(u)
	} else if !id.Custom() {
		return Of(u, time.Time{})
	}
	status := statusOf(u)
	if len(status) == 0 {
		return progressing("has no status yet")
	}
	word := cmp.Or(object.Text(status, "phase"), object.Text(status, "state"), object.Text(status, "status"))
	if meaningOf(word) == meansFailure {
		cause := cmp.Or(object.Text(status, "failureReason"), object.Text(status, "error"),
			object.Text(status, "error", "message"), object.Text(status, "message"))
		return failed(strings.TrimSuffix("is "+word+": "+cause, ": "))
	}
	conditions := conditionsOf(status)
	if at := slices.IndexFunc(conditions, condition.endedBadly); at >= 0 {
		return failed(conditions[at].describe())
	}
	if word != "" && !endedWell(word) {
		return progressing("is %s", word)
	}
	if result := Of(u, time.Time{}); result.State == Progressing || result.State == Failed {
		return result
	}
	ended := word != "" || status["readyToUse"] == true || conditionOf(u, "Ready").status == "True"
	for _, c := range conditions {
		if slices.Contains(endConditions, c.kind) && c.status != "True" {
			return progressing("%s", c.describe())
		}
		ended = ended || slices.Contains(endConditions, c.kind)
	}
	if !ended {
		return progressing("its status has no sign that it has ended well; if it says so in another way, give the action an until")
	}
	return Result{}
}

// endedWell reports whether a phase says that the work has ended well. The last word must say so, as a phase such as
// ReadyToStart names an earlier stage.
func endedWell(phase string) bool {
	words := wordsOf(phase)
	return meaningOf(phase) == meansEnded && meaningOfWord(words[len(words)-1]) == meansEnded
}

func (c condition) endedBadly() bool {
	if slices.Contains(endConditions, c.kind) {
		return c.status != "Unknown" && meaningOf(c.reason) == meansFailure
	}
	return c.status == "True" && c.kind == "Failed"
}
