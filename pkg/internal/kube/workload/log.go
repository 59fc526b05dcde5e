package workload

import (
	"context"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/model/podstate"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

const (
	// These limits keep the end of a log well within the size of a status's message.
	shownLines     = 10
	lineLength     = 180
	lastLineLength = 800
	// readLines is more lines than are shown, so that a secret of several lines is found whole.
	readLines = 100
	maxLog    = 4 << 20
	// logTimeout keeps a kubelet that does not answer from holding up the pass.
	logTimeout = 5 * time.Second
)

// hider returns a function that takes out of a text all the secrets that a pod can read, whoever made them.
func (e Explainer) hider(ctx context.Context, pod *corev1.Pod) (func(string) string, error) {
	var secrets secret.Set
	secrets.AddPublic(pod.Namespace)
	for name, needed := range podstate.Secrets(pod) {
		secret, err := e.Observer.Core().Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsForbidden(err) { // An agent with few rights may have fewer than the installation.
			secret, err = e.Client.Core().Secrets(pod.Namespace).Get(ctx, name, metav1.GetOptions{})
		}
		// A pod that has started has read each Secret that it needs, even if that Secret is gone by now.
		if apierrors.IsNotFound(err) && (!podstate.Started(pod) || !needed) {
			continue
		}
		if err != nil {
			return nil, err
		}
		secrets.AddPublic(name)
		for _, value := range secret.Data {
			secrets.AddValues(string(value))
		}
	}
	return func(text string) string {
		if e.Hide != nil {
			text = e.Hide(text)
		}
		return secrets.Hide(text)
	}, nil
}

// logTail returns the end of the log that a cause names, as text to append to a message. It returns "" if no log is
// available.
func (e Explainer) logTail(ctx context.Context, pod *corev1.Pod, cause podstate.Cause, hide func(string) string) string {
	if cause.Log == "" {
		return ""
	}
	// The server's limit in bytes cuts off the end of the log, which is the part that matters. So fewer lines are asked
	// for instead.
	for _, count := range []int64{readLines, shownLines, 1} {
		log, err := e.readLog(ctx, pod, &corev1.PodLogOptions{Container: cause.Log, Previous: cause.Previous, TailLines: &count})
		if err != nil {
			return ""
		}
		if len(log) < maxLog {
			return lastLines(hide(log))
		}
	}
	return ""
}

func (e Explainer) readLog(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	stream, err := e.Client.Core().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer stream.Close()
	log, err := io.ReadAll(io.LimitReader(stream, maxLog))
	return string(log), err
}

// lastLines returns the end of a log. The log's secrets must already be hidden, so that no cut can leave a part of a
// secret.
func lastLines(log string) string {
	log = strings.TrimSpace(log)
	// The kubelet answers with this text, and no error, for a container that it has just cleaned up.
	if log == "" || strings.HasPrefix(log, "unable to retrieve container logs") {
		return ""
	}
	lines := strings.Split(strings.ReplaceAll(log, "\r\n", "\n"), "\n")
	text := "\nits log ends:"
	last := len(lines) - 1
	for _, line := range lines[max(len(lines)-shownLines, 0):last] {
		text += "\n  " + terminal.Clip(terminal.Text(line), lineLength)
	}
	return text + "\n  " + terminal.Clip(terminal.Text(lines[last]), lastLineLength)
}
