package standin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// Habits are the ways of an operator of Widgets, each of which has a spec.version.
type Habits struct {
	// Reaction is how long it takes to notice a change. Until then, the status is that of the last version.
	Reaction time.Duration
	// Status returns the one to write, while it works and once it has finished. With none, it writes no status.
	Status func(Report) map[string]any
	// Workload gives each Widget a Deployment, which takes over a second to roll out.
	Workload bool
	// Follows names the operator's own Deployment. Its Widgets then get the tag of its image, whatever their spec says.
	Follows string
}

// Report is what an operator could tell in a status.
type Report struct {
	Busy       bool
	Running    string
	Generation int64
}

// Operator is a stand-in that drops its work on a version as soon as it notices the next, as real ones do.
type Operator struct {
	Habits
	cluster
	widget    kind
	namespace string
	work      map[types.UID]*work

	mu       sync.Mutex
	finished map[string][]string
}

// work is what an operator remembers of one Widget.
type work struct {
	wanted, running string
	noticed, begun  time.Time
}

// workTime is the least that an operator takes for a version.
const workTime = 500 * time.Millisecond

// Operate runs an operator for the Widgets of one API version in a namespace.
func Operate(t testing.TB, config *rest.Config, apiVersion, namespace string, habits Habits) *Operator {
	o := &Operator{
		Habits: habits, cluster: connect(config), widget: kind{apiVersion, "Widget"}, namespace: namespace,
		work: map[types.UID]*work{}, finished: map[string][]string{},
	}
	run(t, func(ctx context.Context) error {
		widgets, errs := o.list(ctx, o.widget)
		for i := range widgets {
			errs = errors.Join(errs, o.reconcile(ctx, &widgets[i]))
		}
		return errs
	})
	return o
}

// Finished returns the versions that a Widget has run, in order.
func (o *Operator) Finished(name string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.finished[name])
}

func (o *Operator) reconcile(ctx context.Context, u *unstructured.Unstructured) error {
	wanted, err := o.wanted(ctx, u)
	if err != nil {
		return err
	}
	if o.work[u.GetUID()] == nil {
		o.work[u.GetUID()] = &work{}
	}
	w := o.work[u.GetUID()]
	if wanted != w.wanted {
		*w = work{wanted: wanted, running: w.running, noticed: time.Now()}
	}
	if w.running == wanted || time.Since(w.noticed) < o.Reaction {
		return nil
	}
	if w.begun.IsZero() {
		if err := o.report(ctx, u, Report{Busy: true, Running: w.running}); err != nil {
			return err
		}
		w.begun = time.Now()
	}
	if ready, err := o.rollOut(ctx, u, wanted); !ready || (!o.Workload && time.Since(w.begun) < workTime) {
		return err
	}
	o.mu.Lock()
	o.finished[u.GetName()] = slices.Compact(append(o.finished[u.GetName()], wanted))
	o.mu.Unlock()
	err = o.report(ctx, u, Report{Running: wanted})
	if err == nil {
		w.running = wanted
	}
	return err
}

func (o *Operator) wanted(ctx context.Context, u *unstructured.Unstructured) (string, error) {
	if o.Follows == "" {
		return at[string](u.Object, "spec.version"), nil
	}
	own, err := o.in(deployment, o.namespace).Get(ctx, o.Follows, metav1.GetOptions{})
	if err != nil {
		return "", err
	}
	container := at[[]any](own.Object, "spec.template.spec.containers")[0].(fields)
	_, tag, _ := strings.Cut(at[string](container, "image"), ":")
	return tag, nil
}

func (o *Operator) report(ctx context.Context, u *unstructured.Unstructured, r Report) error {
	if o.Status == nil {
		return nil
	}
	r.Generation = u.GetGeneration()
	return o.setStatus(ctx, o.widget, u, o.Status(r))
}

// rollOut reports whether a Widget's Deployment, if it has one, has had a new pod for a moment.
func (o *Operator) rollOut(ctx context.Context, u *unstructured.Unstructured, version string) (bool, error) {
	if !o.Workload {
		return true, nil
	}
	labels := fields{"widget": u.GetName()}
	owner := fields{"apiVersion": u.GetAPIVersion(), "kind": u.GetKind(), "name": u.GetName(), "uid": string(u.GetUID()), "controller": true}
	wanted := deployment.object(fields{
		"metadata": fields{"name": "of-" + u.GetName(), "ownerReferences": []any{owner}},
		"spec": fields{"minReadySeconds": int64(2), "selector": fields{"matchLabels": labels}, "template": fields{
			"metadata": fields{"labels": labels},
			"spec":     fields{"containers": []any{fields{"name": "main", "image": fmt.Sprint("widget:", version)}}},
		}},
	})
	options := metav1.ApplyOptions{FieldManager: "operator", Force: true}
	live, err := o.in(deployment, u.GetNamespace()).Apply(ctx, wanted.GetName(), wanted, options)
	if err != nil {
		return false, err
	}
	seen := at[int64](live.Object, "status.observedGeneration") == live.GetGeneration()
	return seen && at[int64](live.Object, "status.updatedReplicas") == 1 && time.Since(o.work[u.GetUID()].begun) >= workTime, nil
}
