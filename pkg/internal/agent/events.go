package agent

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/record"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
)

// maxEventMessage is the longest message of an Event that the events.k8s.io API accepts.
const maxEventMessage = 1024

// events sends Kubernetes Events on a best-effort basis: an Event never holds up work, and may be lost.
type events struct {
	store *store.Store
	sink  record.EventSink
	queue chan event
}

type event struct {
	// installation is empty for an event about git or a receiver, which goes to the lease.
	installation          string
	kind, reason, message string
}

func newEvents(client *cluster.Client, namespace string) (*events, error) {
	core, err := typedcorev1.NewForConfigAndClient(client.Config, client.HTTP)
	if err != nil {
		return nil, err
	}
	records, err := store.New(client, namespace)
	return &events{records, &typedcorev1.EventSinkImpl{Interface: core.Events("")}, make(chan event, 256)}, err
}

func (e *events) add(installation, kind, reason, message string) {
	select {
	case e.queue <- event{installation, kind, reason, strings.ToValidUTF8(message[:min(len(message), maxEventMessage)], "")}:
	default:
	}
}

func (e *events) warnOfGit(reason, message string) {
	e.add("", corev1.EventTypeWarning, reason, message)
}

// send records the queued Events until ctx ends.
func (e *events) send(ctx context.Context) {
	// Each reason has its own rate limit, so that many repairs cannot silence a failure.
	byReason := func(e *corev1.Event) string {
		return e.InvolvedObject.Kind + "/" + e.InvolvedObject.Name + "/" + e.Reason
	}
	broadcaster := record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{SpamKeyFunc: byReason}))
	defer broadcaster.Shutdown()
	broadcaster.StartRecordingToSink(e.sink)
	recorder := broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "hopwise"})
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-e.queue:
			recorder.Event(e.subject(ctx, next.installation), next.kind, next.reason, next.message)
		}
	}
}

// subject returns the object that an Event is about. It looks up the Installation's UID, by which kubectl describe
// finds the Events.
func (e *events) subject(ctx context.Context, name string) *corev1.ObjectReference {
	if name == "" {
		return &corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: e.store.Namespace, Name: "hopwise"}
	}
	subject := &corev1.ObjectReference{APIVersion: api.APIVersion, Kind: "Installation", Namespace: e.store.Namespace, Name: name}
	if installation, _ := e.store.Get(ctx, name); installation != nil {
		subject.UID = installation.UID
	}
	return subject
}
