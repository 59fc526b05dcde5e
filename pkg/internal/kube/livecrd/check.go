package livecrd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// maxNamed is how many harmed objects an error names.
const maxNamed = 10

// CheckShape refuses the changes to a CRD that no stored object could follow: dropping the storage version, and
// changing the scope.
func CheckShape(ctx context.Context, client *cluster.Client, live, next crd.Definition) error {
	where := fmt.Sprintf("%s: %s", next.Object.Source, next.Object.ID)
	if !slices.Contains(next.Versions, live.Storage) {
		return fmt.Errorf("%s drops %s, in which the cluster stores its objects\n"+
			"go through a release that lists %[2]s and stores %s", where, live.Storage, next.Storage)
	}
	if live.Scope == next.Scope {
		return nil
	}
	harmed, err := listFaults(ctx, client, live, func(*unstructured.Unstructured) string { return "would be lost" })
	if err != nil {
		return err
	}
	remedy := "give the new CRD another name and kind"
	if harmed == "" {
		remedy += " or, if no cluster has objects of the old one, delete it with an action"
	}
	return fmt.Errorf("%s changes its scope from %s to %s, and a CRD is never recreated%s\n%s",
		where, live.Scope, next.Scope, harmed, remedy)
}

// Future is what a hop does to an existing object.
type Future int

// What a hop can do to an existing object.
const (
	// Stays means that the object keeps all its content.
	Stays Future = iota
	// Rewritten means that the object keeps only the fields that others have set.
	Rewritten
	// Pruned means that the object is deleted.
	Pruned
)

// ErrHarm matches the refusal of a schema that existing objects do not fit.
var ErrHarm = errors.New("does not fit objects that exist")

// CheckObjects refuses a schema that would drop fields of existing objects, or make them invalid. Dropping a field
// under status, or a default that nobody changed, does not count as a loss.
func CheckObjects(ctx context.Context, client *cluster.Client, live, next crd.Definition, future func(object.ID) Future) error {
	checker := schemaChecker{live: live, next: next}
	harmed, err := listFaults(ctx, client, live, func(u *unstructured.Unstructured) string {
		switch future(object.IDOf(u)) {
		case Stays:
			return checker.fault(ctx, u.Object, true)
		case Rewritten:
			return checker.fault(ctx, fields.WithoutOwn(u), false)
		}
		return ""
	})
	if err != nil || checker.err != nil || harmed == "" {
		return cmp.Or(err, checker.err)
	}
	return fmt.Errorf("%s: the new schema of %s %w%s\n"+
		"change them first, by hand or with a patch action, or keep the fields in the schema",
		next.Object.Source, next.Object.ID, ErrHarm, harmed)
}

// listFaults lists the objects for which fault returns a text, with one line for each object.
func listFaults(ctx context.Context, client *cluster.Client, live crd.Definition, fault func(*unstructured.Unstructured) string) (string, error) {
	version, ok := live.Readable()
	if !ok {
		return "", nil
	}
	var lines strings.Builder
	count := 0
	err := client.Pages(ctx, live.Kind.WithVersion(version), "", "", func(page []unstructured.Unstructured) error {
		for i := range page {
			if text := fault(&page[i]); text != "" {
				count++
				if count <= maxNamed {
					fmt.Fprintf(&lines, "\n%s: %s", object.IDOf(&page[i]), text)
				}
			}
		}
		return nil
	})
	if count > maxNamed {
		lines.WriteString("\n" + terminal.More(count-maxNamed))
	}
	return lines.String(), err
}

// schemaChecker checks existing objects against a CRD's new schemas. It builds the schemas only when it gets the first
// object, as most CRDs have no objects.
type schemaChecker struct {
	live, next crd.Definition
	loaded     bool
	before     *versionSchema
	after      []*versionSchema
	err        error
}

// load builds the new schema of the version that objects are read in. Without a webhook, a conversion changes only an
// object's apiVersion, so the schema of the new storage version must fit too.
func (c *schemaChecker) load() {
	c.loaded = true
	version, _ := c.live.Readable()
	before := sourceOf(c.live, version)
	if before == nil {
		return
	}
	versions := []string{version}
	if !c.next.Converts && c.next.Storage != version {
		versions = append(versions, c.next.Storage)
	}
	for _, v := range versions {
		if source := sourceOf(c.next, v); source != nil && !bytes.Equal(source, before) {
			after, err := schemaOf(c.next, source)
			c.after = append(c.after, after)
			c.err = cmp.Or(c.err, err)
		}
	}
	if len(c.after) > 0 && c.err == nil {
		c.before, c.err = schemaOf(c.live, before)
	}
	if c.err != nil {
		c.after = nil
	}
}

// fault returns the first fault that an object has under the new schemas and does not already have, or "". If content
// is not the whole object, it is checked only for dropped fields.
func (c *schemaChecker) fault(ctx context.Context, content map[string]any, whole bool) string {
	if !c.loaded {
		c.load()
	}
	for _, after := range c.after {
		chosen := runtime.DeepCopyJSON(content)
		delete(chosen, "status")
		dropDefaults(chosen, c.before.structural)
		faults := newOnly(after.dropped(chosen), func() []string { return c.before.dropped(chosen) })
		if whole && len(faults) == 0 {
			faults = newOnly(after.invalid(ctx, content), func() []string { return c.before.invalid(ctx, content) })
		}
		if len(faults) > 0 {
			return faults[0]
		}
	}
	return ""
}

func newOnly(faults []string, before func() []string) []string {
	if len(faults) == 0 {
		return nil
	}
	old := before()
	return slices.DeleteFunc(faults, func(fault string) bool { return slices.Contains(old, fault) })
}
