package workload

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// maxQuote is the most bytes of an Event or of a container's last message that are shown.
const maxQuote = 500

// Explainer says why a workload is not healthy. Its answers only explain, so a request that fails leaves a part out.
type Explainer struct {
	// Observer reads pods, Events and the Secrets whose values must be hidden. Client reads logs, and has the
	// installation's rights.
	Observer, Client *cluster.Client
	// Hide takes the installation's own secrets out of a text. It may be nil.
	Hide func(string) string
}

// Workload returns the cause of a workload's or a claim's trouble, as the end of a sentence, or "".
func (e Explainer) Workload(ctx context.Context, u *unstructured.Unstructured) string {
	for _, c := range object.Maps(u.Object, "status", "conditions") {
		if c["type"] == "ReplicaFailure" && c["status"] == "True" {
			return "; " + object.Text(c, "reason") + ": " + object.Text(c, "message")
		}
	}
	var pods []*corev1.Pod
	if object.IDOf(u).HasPods() {
		pods, _ = e.Observer.Pods(ctx, u)
	}
	if cause := e.Pods(ctx, pods); cause != "" {
		return cause
	}
	wanted := podstate.Cause{Events: []string{"FailedCreate", "ProvisioningFailed", "FailedBinding"}}
	if event := e.latestEvent(ctx, u.GetNamespace(), u.GetUID(), wanted); event != "" {
		return "; " + terminal.Clip(event, maxQuote)
	}
	return ""
}

// Pods returns the cause of the first pod that shows a problem, as the end of a sentence, or "".
func (e Explainer) Pods(ctx context.Context, pods []*corev1.Pod) string {
	for _, pod := range pods {
		if cause := podstate.CauseOf(pod); cause.Text != "" && pod.DeletionTimestamp == nil {
			return "; pod " + pod.Name + ": " + e.describe(ctx, pod, cause)
		}
	}
	return ""
}

// Crash returns why a pod has last restarted, as the end of a sentence, or "".
func (e Explainer) Crash(ctx context.Context, namespace, name string) string {
	pod, err := e.Observer.Core().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return ""
	}
	cause := podstate.CauseOf(pod)
	if cause.Log == "" {
		cause = podstate.CrashOf(pod)
	}
	if cause.Text == "" {
		return ""
	}
	return ": " + e.describe(ctx, pod, cause)
}

func (e Explainer) describe(ctx context.Context, pod *corev1.Pod, cause podstate.Cause) string {
	event := e.latestEvent(ctx, pod.Namespace, pod.UID, cause)
	if strings.Contains(cause.Text, strings.TrimPrefix(event, "Error: ")) {
		event = ""
	}
	hide, err := e.hider(ctx, pod)
	if err != nil {
		// Until a container has started, all the text comes from the kubelet.
		if !podstate.Started(pod) {
			return strings.TrimSuffix(cause.Text+": "+terminal.Clip(event, maxQuote), ": ")
		}
		return cause.Text + "; what it has printed is not shown, as its Secrets cannot be read in order to hide them"
	}
	// The first line goes into reports, so text from a container comes after that line.
	quote := func(label, words string) string {
		if words = terminal.Line(hide(words)); words == "" {
			return ""
		}
		return label + terminal.Clip(words, maxQuote)
	}
	label := ": "
	if slices.Contains(cause.Events, "Unhealthy") || strings.Contains(event, "probe") {
		label = "\nits latest Event:\n  "
	}
	text := hide(cause.Text) + quote(label, event) + quote("\nits last message:\n  ", cause.Said)
	return text + e.logTail(ctx, pod, cause, hide)
}

// latestEvent returns the message of an object's newest Event among the Events that a cause asks for, or "".
func (e Explainer) latestEvent(ctx context.Context, namespace string, uid types.UID, cause podstate.Cause) string {
	events, err := e.Observer.Core().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(uid)})
	if err != nil {
		return ""
	}
	var message string
	var latest time.Time
	for _, event := range events.Items {
		usefulWarning := event.Type == corev1.EventTypeWarning && event.Reason != "FailedScheduling"
		wanted := slices.Contains(cause.Events, event.Reason) || (cause.AnyEvent && usefulWarning)
		// After the Event that has the cause of a failed pull, the kubelet sends two Events that only name the state.
		onlyNamesState := event.Message == "Error: ErrImagePull" || event.Message == "Error: ImagePullBackOff"
		at := cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
		if wanted && !onlyNamesState && !at.Before(latest) {
			message = event.Message
			latest = at
		}
	}
	return message
}
