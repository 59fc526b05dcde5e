package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	h "hopwise.dev/hopwise/test/internal/harness"
)

type reviewedObject struct{ Kind, Namespace, Name string }

// reviewed commits the repository, bumps it, and returns what the review says that the hops will write, once for each time.
func reviewed(w *h.World, entry string) []string {
	w.T.Helper()
	w.Commit()
	w.Want(entry)
	var review struct {
		Groups []struct {
			Hops []struct{ Added, Changed, Removed []reviewedObject }
		}
	}
	w.Must(json.Unmarshal([]byte(w.Run("render", "--base", "HEAD", "-o", "json").Want(0).Out), &review))
	var objects []string
	for _, hop := range review.Groups[0].Hops {
		for _, o := range slices.Concat(hop.Added, hop.Changed, hop.Removed) {
			objects = append(objects, plural(o.Kind)+" "+o.Namespace+"/"+o.Name)
		}
	}
	w.Mark()
	return objects
}

func plural(kind string) string {
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return resource.Resource
}

// wroteAsReviewed holds the review against the audit log. Aside picks out hooks and clock-derived values.
func wroteAsReviewed(w *h.World, review []string, aside func(object string) bool) {
	w.T.Helper()
	var written []string
	deleted := map[string]bool{}
	applied := map[string]bool{}
	for _, r := range w.Requests() {
		object := r.Resource + " " + r.Namespace + "/" + r.Name
		if r.Resource == "namespaces" {
			object = "namespaces /" + r.Name
		}
		// A Job that is deleted to be created again is one change, and so is one that gets its TTL once it has ended.
		byAction := strings.Contains(r.URI, "fieldManager=hopwise-action")
		sameChange := r.Resource == "jobs" && (deleted[object] || (applied[object] && byAction))
		// Updates are the rewriting of stored objects.
		if r.IsWrite() && r.Code < 300 && r.Namespace != w.State && r.Verb != "update" && r.Resource != "events" && !sameChange {
			written = append(written, object)
		}
		if r.IsWrite() && r.Code < 300 {
			deleted[object] = r.Verb == "delete"
			applied[object] = r.Verb == "patch" && !byAction
		}
	}
	if aside != nil {
		written = slices.DeleteFunc(written, aside)
		review = slices.DeleteFunc(review, aside)
	}
	slices.Sort(written)
	slices.Sort(review)
	if len(review) == 0 || !slices.Equal(written, review) {
		w.T.Errorf("the review lists\n%s\nbut these were written:\n%s", strings.Join(review, "\n"), strings.Join(written, "\n"))
	}
}

func TestReviewListsWhatIsWritten(t *testing.T) {
	w := world(t)
	shop(w)
	w.Apply(0)
	review := reviewed(w, "shop: {version: 3.0.0}")
	w.Apply(0)
	wroteAsReviewed(w, review, nil)
}
