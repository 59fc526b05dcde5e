package work

import (
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/workload"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// Survey returns the workloads and pods of a scope. The pass keeps the answer until Wrote is called.
func (p *Pass) Survey(ctx context.Context, scope []string) (*workload.Survey, error) {
	key := strings.Join(scope, " ")
	if survey := p.surveys[key]; survey != nil {
		return survey, nil
	}
	survey, err := workload.Take(ctx, p.Observer, scope, p.Timer.Now())
	if apierrors.IsForbidden(err) && key == "" {
		p.Warnings.Add("Hopwise may not list the whole cluster's workloads, so it sees only those in the product's namespace")
		survey, err = p.Survey(ctx, []string{p.Record.Release().Scope.Namespace})
	}
	if p.mayNotSeePods(err) {
		survey = &workload.Survey{}
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if p.surveys == nil {
		p.surveys = map[string]*workload.Survey{}
	}
	p.surveys[key] = survey
	return survey, nil
}

// Wrote makes the next Survey and ReaderOf ask the server again.
func (p *Pass) Wrote() {
	p.surveys = nil
	p.readers = nil
}

// ReaderOf returns a pod or Job that has not ended, and that needs a ConfigMap or Secret. It is zero if there is none.
func (p *Pass) ReaderOf(ctx context.Context, id object.ID) (object.ID, error) {
	if id.GroupKind() != object.Secret && id.GroupKind() != object.ConfigMap {
		return object.ID{}, nil
	}
	readers, known := p.readers[id.Namespace]
	if !known {
		var err error
		if readers, err = workload.Readers(ctx, p.Observer, id.Namespace); err != nil && !p.mayNotSeePods(err) {
			return object.ID{}, err
		}
		if p.readers == nil {
			p.readers = map[string]map[object.ID]object.ID{}
		}
		p.readers[id.Namespace] = readers
	}
	return readers[id], nil
}

// Pods returns the pods in the namespaces of some workloads.
func (p *Pass) Pods(ctx context.Context, workloads []object.ID) (workload.Pods, error) {
	pods, err := workload.ListPods(ctx, p.Observer, workload.Scope(workloads), p.Timer.Now())
	if p.mayNotSeePods(err) {
		return nil, nil
	}
	return pods, err
}

// mayNotSeePods reports whether an error is Forbidden, and adds a warning if it is. The agent has every right, but a
// person who runs apply may not.
func (p *Pass) mayNotSeePods(err error) bool {
	if apierrors.IsForbidden(err) {
		p.Warnings.Add("old pods, restarts and operators' workloads are not waited for: " + err.Error())
	}
	return apierrors.IsForbidden(err)
}

// Explainer returns an explainer that hides the installation's secrets.
func (p *Pass) Explainer() workload.Explainer {
	return workload.Explainer{Observer: p.Observer, Client: p.Client, Hide: p.Hide}
}

// Causes has the explanations of the objects that were lately waited for.
type Causes map[types.UID]cause

type cause struct {
	generation int64
	since, due time.Time
	text       string
}

const (
	// explainDelay is how long a workload may be unhealthy before anyone asks why.
	explainDelay = 500 * time.Millisecond
	maxCauses    = 256
)

// Explain returns why a workload is not healthy, as the end of a sentence, and when to ask again. That takes several
// requests, so it asks only after explainDelay, unless urgent is set, and then less and less often.
func (p *Pass) Explain(ctx context.Context, u *unstructured.Unstructured, urgent bool) (string, time.Time) {
	now := p.Timer.Now()
	c, known := p.Causes[u.GetUID()]
	if !known || c.generation != u.GetGeneration() || now.Sub(c.due) > time.Minute {
		c = cause{generation: u.GetGeneration(), since: now, due: now.Add(explainDelay)}
	}
	if !now.Before(c.due) || (urgent && c.text == "") {
		c.text = p.Explainer().Workload(ctx, u)
		c.due = now.Add(min(max(now.Sub(c.since)/4, explainDelay), time.Minute))
	}
	if len(p.Causes) >= maxCauses {
		clear(p.Causes)
	}
	p.Causes[u.GetUID()] = c
	return c.text, c.due
}
