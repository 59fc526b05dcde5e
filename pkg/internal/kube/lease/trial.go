package lease

import (
	"context"
	"regexp"
	"strings"
	"time"

	coordination "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// trialAnnotation has the revision of the agent that last took the lease in order to prove itself, and the time at
// which it did. The annotation is removed when that revision has passed its trial.
const trialAnnotation = "hopwise.dev/trial"

// provenAnnotation has the last revision that has held the lease for long enough.
const provenAnnotation = "hopwise.dev/proven"

// retrialDelay is how long a revision that has not passed its trial leaves the lease alone, so that the other agents
// can repair it.
const retrialDelay = 5 * time.Minute

// podAgent matches an agent whose host is a Deployment's pod: the Deployment, the hash of its template, and a suffix.
var podAgent = regexp.MustCompile(`^` + Agent + `@(.+)-([b-z2-9]{5,10})-[b-z2-9]{5}/`)

// revisionOrder says whether an agent's revision needs a trial, given the revision that holds the lease.
type revisionOrder int

const (
	// undecided means that the agent waits for the lease to have a holder, or for the end of a trial.
	undecided revisionOrder = iota
	// proven means that the agent needs no trial: its own revision leads already, or the holder is not an agent of the
	// same Deployment.
	proven
	// untried means that the agent has to take the lease for a trial.
	untried
)

func revisionOf(identity string) (deployment, revision string) {
	if match := podAgent.FindStringSubmatch(identity); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

func revisionOrderOf(identity, holder, trial, lastProven string, now time.Time) revisionOrder {
	deployment, revision := revisionOf(identity)
	holderDeployment, holderRevision := revisionOf(holder)
	onTrial, since, _ := strings.Cut(trial, " ")
	began, _ := time.Parse(time.RFC3339, since)
	noOtherProven := lastProven == "" || lastProven == revision
	eitherOnTrial := onTrial == revision || onTrial == holderRevision
	switch {
	case revision == "":
		return proven
	case holder == "":
		return undecided
	case holderDeployment != deployment:
		return proven
	case holderRevision == revision && onTrial != revision && noOtherProven:
		return proven
	case holderRevision == revision:
		return undecided
	case eitherOnTrial && now.Sub(began) < retrialDelay:
		return undecided
	}
	return untried
}

// OnTrial reports whether this agent's revision has yet to show that it can lead. If another revision of its Deployment
// holds the lease, and mayLead is set, OnTrial takes the lease from that revision.
func (l *Lease) OnTrial(ctx context.Context, mayLead bool) (bool, error) {
	if _, revision := revisionOf(l.Identity()); revision == "" {
		return false, nil
	}
	found, err := l.leases.Get(ctx, leaseName, metav1.GetOptions{})
	if err != nil {
		return true, err
	}
	var holder string
	if found.Spec.HolderIdentity != nil {
		holder = *found.Spec.HolderIdentity
	}
	order := revisionOrderOf(l.Identity(), holder, found.Annotations[trialAnnotation], found.Annotations[provenAnnotation], time.Now())
	if order == untried && mayLead {
		err = l.seize(ctx, found)
	}
	return order != proven, err
}

// seize takes the lease from a holder that has not given it up, and that may run a release which knows nothing of
// trials. That holder stops writing when its last renewal runs out, so Hold waits that long before it starts the work.
func (l *Lease) seize(ctx context.Context, found *coordination.Lease) error {
	l.seizing.Lock()
	defer l.seizing.Unlock()
	now := metav1.NowMicro()
	_, revision := revisionOf(l.Identity())
	metav1.SetMetaDataAnnotation(&found.ObjectMeta, trialAnnotation, revision+" "+now.UTC().Format(time.RFC3339))
	found.Spec.HolderIdentity = new(l.Identity())
	found.Spec.AcquireTime = &now
	found.Spec.RenewTime = &now
	_, err := l.leases.Update(ctx, found, metav1.UpdateOptions{})
	l.clearAt = time.Now().Add(leaseDuration) // Also after an error, as the write may have arrived.
	return err
}

func (l *Lease) untilClear() time.Duration {
	l.seizing.Lock()
	defer l.seizing.Unlock()
	return time.Until(l.clearAt)
}

// PassTrial notes that the holder's revision can lead.
func (l *Lease) PassTrial(ctx context.Context) error {
	_, revision := revisionOf(l.Identity())
	if revision == "" {
		return nil
	}
	found, err := l.leases.Get(ctx, leaseName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if strings.HasPrefix(found.Annotations[trialAnnotation], revision+" ") {
		delete(found.Annotations, trialAnnotation)
	}
	metav1.SetMetaDataAnnotation(&found.ObjectMeta, provenAnnotation, revision)
	_, err = l.leases.Update(ctx, found, metav1.UpdateOptions{})
	return err
}
