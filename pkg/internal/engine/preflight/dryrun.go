package preflight

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/internal/kube/applier"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/livecrd"
	"hopwise.dev/hopwise/pkg/internal/model/crd"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
)

func (h *HopCheck) findRedefined() map[schema.GroupKind]int {
	steps := map[schema.GroupKind]int{}
	for _, c := range h.changes {
		if c.Object.ID.GroupKind() == object.CRD {
			steps[crd.Read(c.Object).Kind] = c.step
		}
	}
	return steps
}

// everyObjectUpTo is the size of a first install above which only one object of each shape has a dry run. A dry run of
// every object would double the time of the install.
const everyObjectUpTo = 200

// dryRun does a dry run of the hop's writes. It skips an object if an earlier action of the hop would change the
// answer. If the hop changes an object's CRD, the object is checked against the new CRD instead.
func (h *HopCheck) dryRun(ctx context.Context) error {
	steps := map[object.ID]int{}
	shapes := map[string]bool{}
	ofOwnKinds := map[schema.GroupKind][]*object.Object{}
	var changes []applier.Change
	var errs []error
	for _, c := range h.changes {
		id := c.Object.ID
		switch _, redefined := h.redefined[id.GroupKind()]; {
		case c.Policy.NoDryRun, h.blocked[id], h.updates[id].isAccepted:
		case redefined:
			ofOwnKinds[id.GroupKind()] = append(ofOwnKinds[id.GroupKind()], c.Object)
		case h.touchedBefore(ctx, c.step, id, false):
		case h.Fresh() && len(h.changes) > everyObjectUpTo && !firstOfShape(shapes, c.Object):
			errs = append(errs, explainFor(c.Object, applier.CheckValues(c.Object)))
		default:
			changes = append(changes, c.Change)
			steps[id] = c.step
		}
	}
	return refusal(append(errs, h.misfits(ofOwnKinds), h.askServer(ctx, changes, steps), h.dryRunHooks(ctx))...)
}

func (h *HopCheck) askServer(ctx context.Context, changes []applier.Change, steps map[object.ID]int) error {
	results, err := h.Applier.Validate(ctx, changes)
	if err != nil {
		return err
	}
	answers, err := parallel.Map(ctx, h.Applier.Client.Concurrency, results, func(ctx context.Context, r applier.Result) (error, error) {
		if apierrors.IsNotFound(r.Err) && strings.HasPrefix(r.Err.Error(), "namespaces ") {
			return h.Applier.TryElsewhere(ctx, r.Object), nil
		}
		return r.Err, nil
	})
	errs := []error{err}
	var recreated []object.ID
	for i, r := range results {
		if r.Recreates {
			recreated = append(recreated, r.Object.ID)
		}
		for _, field := range r.Clears {
			h.warnings = append(h.warnings,
				fmt.Sprintf("%s: %s is removed, as it cannot stand beside what the release sets", r.Object.ID, field.Path))
		}
		errs = append(errs, explainFor(r.Object, h.realRefusal(ctx, answers[i], steps[r.Object.ID], r.Object.ID)))
	}
	return refusal(append(errs, h.mayRecreate(ctx, recreated))...)
}

// explainFor adds the object's file, its ID and a remedy to an error. It returns nil if the error is nil.
func explainFor(o *object.Object, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s: %w", o.Source, o.ID, applier.Explain(o, err))
}

func (h *HopCheck) misfits(objects map[schema.GroupKind][]*object.Object) error {
	var errs []error
	for _, c := range h.changes {
		if c.Object.ID.GroupKind() != object.CRD || len(objects) == 0 {
			continue
		}
		definition := crd.Read(c.Object)
		for _, m := range livecrd.Misfits(definition, objects[definition.Kind]) {
			if m.Unknown != "" {
				m.Err = applier.UnknownField(m.Object, m.Unknown)
			}
			errs = append(errs, explainFor(m.Object, m.Err))
		}
	}
	return refusal(errs...)
}

// firstOfShape reports whether no earlier object had the same kind, namespace and fields, with values of the same types.
func firstOfShape(seen map[string]bool, o *object.Object) bool {
	content := o.Content().Object
	delete(content, "data") // Its keys are the user's own.
	shape := object.DigestOf([]any{o.GVK(), o.ID.Namespace, shapeOf(content)})
	first := !seen[shape]
	seen[shape] = true
	return first
}

func shapeOf(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = shapeOf(item)
		}
		return value
	case []any:
		for i, item := range value {
			value[i] = shapeOf(item)
		}
		return value
	case string:
		return ""
	case int64, float64:
		return 0
	}
	return value
}

var (
	unreachableWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"`)
	denyingWebhook     = regexp.MustCompile(`admission webhook "([^"]+)" denied`)
)

// realRefusal returns the server's refusal of a dry run, unless the real run will not meet it.
func (h *HopCheck) realRefusal(ctx context.Context, err error, step int, id object.ID) error {
	switch {
	case err == nil, cluster.Absent(err): // The hop will create the object's namespace or role.
		return nil
	case livecrd.AwaitsRewrite(err):
		return nil
	case id.GroupKind() == object.Pod && apierrors.IsForbidden(err) && strings.HasSuffix(err.Error(), " found"):
		return nil
	}
	if match := unreachableWebhook.FindStringSubmatch(err.Error()); match != nil {
		if h.Fresh() { // The webhook may belong to a product that is being installed at the same time.
			h.warnings = append(h.warnings,
				fmt.Sprintf("the webhook %s cannot be reached, so what it guards had no dry run", match[1]))
			return nil
		}
		if h.ownWebhook(match[1]) == nil {
			return errors.New(err.Error()) // Drop the status, so that the error never counts as transient.
		}
		h.warnings = append(h.warnings,
			fmt.Sprintf("the product's webhook %s cannot be reached, so what it guards had no dry run", match[1]))
		return nil
	}
	if match := denyingWebhook.FindStringSubmatch(err.Error()); match != nil {
		if webhook := h.ownWebhook(match[1]); webhook != nil && h.touchedBefore(ctx, step, webhook.ID, false) {
			return nil
		}
	}
	if policy := h.changedPolicy(step, id, err); policy != nil {
		h.warnings = append(h.warnings,
			fmt.Sprintf("%s is refused for now by %s, which the hop changes first: %v", id, policy.ID, err))
		return nil
	}
	return err
}

// ownWebhook returns the product's webhook configuration that has the named webhook, or nil.
func (h *HopCheck) ownWebhook(name string) *object.Object {
	for entry := range h.Inventory.All() {
		if strings.HasSuffix(entry.Object.ID.Kind, "WebhookConfiguration") &&
			slices.ContainsFunc(
				object.Maps(entry.Object.Content().Object, "webhooks"),
				func(hook map[string]any) bool { return hook["name"] == name },
			) {
			return entry.Object
		}
	}
	return nil
}
