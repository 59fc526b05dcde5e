// Package hook reads the annotations by which Helm and Argo CD make an object a hook.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
)

// The delete policies, by Helm's names.
const (
	BeforeCreation = "before-hook-creation"
	Succeeded      = "hook-succeeded"
	Failed         = "hook-failed"
)

// Hook is an object that is written at some events, and is no part of the release otherwise.
type Hook struct {
	// Events has Helm's names, such as pre-upgrade. It is empty for a hook that never runs.
	Events, DeletePolicies []string
	Doc                    *manifest.Doc
	// AfterWave is set for a hook that runs between two sync waves. It is the earlier of them.
	AfterWave *int

	weight int
	// byArgo is set if Argo CD's annotations made the object a hook.
	byArgo bool
}

// Split separates the hooks from the ordinary objects, and returns the hooks in the order in which they run. Hooks that
// never run, such as tests, are left out. In a chart, Argo CD's annotation counts only
// where it makes a hook of an object that is none for Helm. Its Skip does not, as it would drop what Helm has installed.
func Split(docs []*manifest.Doc, isChart bool) (ordinary []*manifest.Doc, hooks []Hook, err error) {
	var forArgo []*manifest.Doc
	for _, doc := range docs {
		h, isHook := fromHelm(doc)
		helmCounts := isChart && (isHook || slices.Equal(words(doc, argoHook), []string{"Skip"}))
		if _, found := doc.Annotation(argoHook); found && !helmCounts {
			forArgo = append(forArgo, doc)
		} else if isHook {
			hooks = append(hooks, h)
		} else {
			ordinary = append(ordinary, doc)
		}
	}
	for _, doc := range forArgo {
		h, fault := fromArgo(doc, ordinary)
		hooks = append(hooks, h)
		err = errors.Join(err, fault)
	}
	hooks = slices.DeleteFunc(hooks, func(h Hook) bool { return len(h.Events) == 0 })
	slices.SortStableFunc(hooks, func(a, b Hook) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(a.Doc.GetName(), b.Doc.GetName()))
	})
	return ordinary, hooks, err
}

// rank puts a Job after the rest of its wave, which Argo CD applies together with it.
func (h Hook) rank() int {
	if h.byArgo && object.IDOf(&h.Doc.Unstructured).Runs() {
		return 1
	}
	return 0
}

// words returns an annotation's list.
func words(doc *manifest.Doc, annotation string) []string {
	value, _ := doc.Annotation(annotation)
	text, _ := value.(string)
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

// number returns an annotation's number. It is 0 for an annotation that is not a number, as in Helm and Argo CD.
func number(doc *manifest.Doc, annotation string) int {
	value, _ := doc.Annotation(annotation)
	n, _ := strconv.Atoi(fmt.Sprint(value))
	return n
}
