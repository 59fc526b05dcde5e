package adopt

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// comparison is how live objects differ from a release. An object that is missing says nothing, as anyone may have deleted it.
type comparison struct {
	// contradictions show that another version runs, or that another installation has the objects. No approval lifts them.
	contradictions []string
	// differences has a line for each field that the release sets, and whose live value is different.
	differences []string
	differing   map[object.ID]bool
}

func (c comparison) fits() bool { return len(c.contradictions)+len(c.differences) == 0 }

// compare asks the server what an apply would change, so that defaults and webhooks are allowed for.
// The set fitting has the hashes of content that is known to fit.
func (c Claim) compare(ctx context.Context, release candidate, fitting map[string]bool) (comparison, error) {
	found := comparison{differing: map[object.ID]bool{}}
	var present []*object.Object
	for _, o := range release.Objects() {
		switch u := release.current[o.ID]; {
		case u == nil, o.ID.Shared(), fitting[o.Hash], o.ID.GroupKind() == object.CRD && c.owner(u) != "":
		case c.owner(u) != "":
			found.contradict("%s belongs to the installation %s, until that Installation is deleted", o.ID, c.owner(u))
		default:
			present = append(present, o)
		}
	}
	for _, entry := range release.leftovers {
		if entry.Reason == "" {
			found.contradict("%s was written by Hopwise, and is not in this version", entry.Object.ID)
		}
	}
	changes, err := c.View.Changes(ctx, release.Release, present...)
	if err != nil {
		return found, err
	}
	results, err := c.View.Applier.DryRun(ctx, changes)
	for _, r := range results {
		if cluster.Transient(r.Err) && !r.Policy.NoDryRun {
			return found, r.Err
		}
		found.add(r, release.current[r.Object.ID], release.volatile[r.Object.ID])
	}
	slices.Sort(found.contradictions)
	slices.Sort(found.differences)
	return found, err
}

func (c *comparison) contradict(format string, args ...any) {
	c.contradictions = append(c.contradictions, fmt.Sprintf(format, args...))
}

func (c *comparison) add(r applier.Result, current *unstructured.Unstructured, volatile bool) {
	id := r.Object.ID
	var lines []string
	switch {
	case r.Err != nil && r.Policy.NoDryRun:
		return
	case r.Err != nil && id.GroupKind() != object.Secret:
		lines = []string{fmt.Sprintf("%s cannot be given the release's content: %s", id, terminal.Cause(applier.Explain(r.Object, r.Err)))}
	case r.Err != nil, r.Recreates:
		lines = []string{id.String() + " differs in a field that cannot be changed"}
	default:
		lines = differingFields(r.Answer, current)
	}
	c.differences = append(c.differences, lines...)
	if len(lines) > 0 {
		c.differing[id] = true
	}
	// Other tools add fields of their own, but what Hopwise wrote can be compared in full.
	if writtenByHopwise(current) && !volatile && (r.Err != nil || !sameContent(r.Answer, current)) {
		c.contradict("%s was last written by Hopwise, with other content", id)
	}
}

// sameContent compares two objects. It ignores a Job's TTL, which is applied only once the Job has ended.
func sameContent(applied, current *unstructured.Unstructured) bool {
	if object.IDOf(current).GroupKind() == object.Job {
		fields.Drop(applied, []string{object.TTLPointer})
		fields.Drop(current, []string{object.TTLPointer})
	}
	return fields.SameContent(applied, current)
}

// differingFields returns a line for each field that differs. A line shows the value only if it is an image, a number
// or a boolean, because any other live text may be a password.
func differingFields(applied, current *unstructured.Unstructured) (lines []string) {
	id := object.IDOf(current)
	missing := ""
	for _, path := range fields.Written(applied, object.Manager) {
		wanted := path.In(applied.Object)
		live := path.In(current.Object)
		name := path[len(path)-1]
		item := path.MissingItem(current.Object)
		switch {
		case equality.Semantic.DeepEqual(wanted, live), path[0] == "f:status", isMark(path, current):
		case item != nil:
			if item.String() != missing {
				missing = item.String()
				lines = append(lines, fmt.Sprintf("%s lacks %s", id, missing))
			}
		case live == nil:
			lines = append(lines, fmt.Sprintf("%s lacks %s", id, path))
		case name == "f:image" && id.GroupKind() != object.Secret && isText(live):
			lines = append(lines, fmt.Sprintf("%s runs %q, not %q", id, live, wanted))
		case isNumberOrBool(live) && isNumberOrBool(wanted):
			lines = append(lines, fmt.Sprintf("%s has %s: %v, not %v", id, path, live, wanted))
		default:
			lines = append(lines, fmt.Sprintf("%s has another value in %s", id, path))
		}
	}
	return lines
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}

func isNumberOrBool(value any) bool {
	switch value.(type) {
	case int64, float64, bool:
		return true
	}
	return false
}

// isMark reports whether a field is a label or annotation that says which tool manages the object.
func isMark(path fields.Path, current *unstructured.Unstructured) bool {
	if len(path) != 3 || path[0] != "f:metadata" {
		return false
	}
	key := strings.TrimPrefix(path[2], "f:")
	if object.IsToolMark(key) {
		return true
	}
	byArgoCD := func(e metav1.ManagedFieldsEntry) bool { return strings.HasPrefix(e.Manager, "argocd") }
	return key == gitops.InstanceLabel && slices.ContainsFunc(current.GetManagedFields(), byArgoCD)
}
