package execute

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/engine/work"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/podstate"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
)

// schedulingTime is the least time that a pull's pod is given to find a node.
const schedulingTime = 10 * time.Second

// pull is what an attempt knows of the pods that pull the hop's images.
type pull struct {
	// wanted is worked out once, and hash is its digest.
	wanted []plan.Pull
	hash   string
	// created has the names of the pods that this attempt has created. finished has the names of the pods whose pull
	// needs no more work.
	created, finished map[string]bool
}

// pullImages is called at a hop's point of no return, with the steps from that point on. It is done once nodes have
// pulled the images of those steps. A pod whose command does not exist pulls them, so no code of the images runs, and
// the node's own credentials are used.
func (e *Executor) pullImages(ctx context.Context, run *work.Run, steps []plan.Step) step.Outcome {
	// Once the point of no return is passed, it is too late for a failed pull to prevent any harm.
	first := steps[0]
	onlyGuards := first.Guards
	changeBegun := run.Progress.Steps[first.Key] != nil && !onlyGuards && run.Progress.Unproven == nil
	if run.Progress.Barrier() != "" || changeBegun {
		return step.Outcome{}
	}
	p := &e.attempt.pull
	if p.hash == "" {
		wanted := run.Hop.Pulls(ctx, steps)
		*p = pull{wanted: wanted, hash: object.DigestOf(wanted), created: map[string]bool{}, finished: map[string]bool{}}
	}
	if len(p.wanted) == 0 || run.Progress.Steps[plan.Images].Finished(p.hash) {
		return step.Outcome{}
	}
	outcome := work.OutcomeFromError(e.pass.Timer.Throttle(plan.Images.String(), func() (step.Outcome, error) { return e.awaitPulls(ctx, run) }))
	timeout := step.DefaultTimeout
	for _, s := range steps {
		timeout = max(timeout, s.Timeout)
	}
	outcome = run.Limit(plan.Images, timeout, outcome)
	if outcome.State == step.Failed {
		request := run.Hop.Request(approval.Images)
		outcome = outcome.With(request.Remedy(e.pass.Name, "correct the image or its pull secret; to go on without it"))
		outcome.Approvals = []string{request.ID()}
	}
	if outcome.Done() {
		run.Begin(plan.Images).FinishWith(p.hash)
	}
	return outcome
}

func (e *Executor) awaitPulls(ctx context.Context, run *work.Run) (step.Outcome, error) {
	p := &e.attempt.pull
	if e.pass.Approvals().Has(run.Hop.Request(approval.Images)) {
		e.pass.Record.NoteUnchecked("was approved to go on without pulling its images first")
		return step.Outcome{}, nil
	}
	pods := make([]*corev1.Pod, len(p.wanted))
	for i, wanted := range p.wanted {
		pods[i] = pullPod(wanted, e.pass.Name, run.Progress.ID)
		run.Progress.Leave(record.Target{ID: podID(pods[i]), Version: "v1"})
	}
	// The pods are stored first, so that the end of the hop deletes any pod that is left if the process is killed.
	if len(p.created)+len(p.finished) == 0 {
		e.pass.Announce(plan.Images.String())
		run.Begin(plan.Images).Unfinish()
		if err := e.pass.Save(ctx); err != nil {
			return step.Outcome{}, err
		}
	}
	var all, failed step.Outcome
	for i, pod := range pods {
		if p.finished[pod.Name] {
			continue
		}
		outcome, err := e.awaitPull(ctx, p.wanted[i], pod)
		if err == nil && outcome.Done() {
			err = e.deletePod(ctx, pod)
			p.finished[pod.Name] = err == nil
		}
		if err != nil {
			return step.Outcome{}, err
		}
		if outcome.State == step.Failed {
			failed = failed.And(outcome)
		}
		all = all.And(outcome)
	}
	if !failed.Done() {
		return failed, nil
	}
	return all, nil
}

func (e *Executor) awaitPull(ctx context.Context, wanted plan.Pull, pod *corev1.Pod) (step.Outcome, error) {
	var images []string
	for _, container := range pod.Spec.Containers {
		images = append(images, container.Image)
	}
	skipPull := func(why string) (step.Outcome, error) {
		e.pass.Record.NoteUnchecked(fmt.Sprintf("could not try to pull %s first: %s", terminal.Some(images, 3), why))
		return step.Outcome{}, nil
	}
	live, err := e.ensurePod(ctx, pod)
	switch {
	case apierrors.IsAlreadyExists(err):
		return step.Is(step.Working, "the pod %s of an earlier pull is still stopping", pod.Name), nil
	case cluster.Transient(err):
		return step.Outcome{}, err
	case err != nil:
		return skipPull("its pod was refused: " + err.Error())
	}
	switch state := podstate.PullOf(live); {
	case len(state.Failed) > 0 && wanted.Awaits != "":
		return skipPull("the pull secret " + wanted.Awaits + " comes later in the hop")
	case len(state.Failed) > 0:
		return step.Is(step.Failed, "nothing that cannot be undone has begun, as the node %s cannot pull %s",
			live.Spec.NodeName, terminal.Some(state.Failed, 3)), nil
	case len(state.Pending) == 0:
		return step.Outcome{}, nil
	case state.Unplaced == "":
		return step.Is(step.Working, "the node %s is pulling %s", live.Spec.NodeName, terminal.Some(state.Pending, 3)), nil
	case podstate.Ended(live), e.pass.Timer.Now().Sub(e.pass.Timer.Since("scheduling of "+pod.Name)) > max(e.pass.Settle(), schedulingTime):
		return skipPull(state.Unplaced)
	}
	return step.Is(step.Working, "waiting for a node to pull %s", terminal.Some(images, 3)), nil
}

// ensurePod returns the live pod, and creates it if needed. A pod that an earlier attempt has left is replaced, as its
// failure may be out of date.
func (e *Executor) ensurePod(ctx context.Context, pod *corev1.Pod) (*corev1.Pod, error) {
	if e.attempt.pull.created[pod.Name] {
		live, err := e.pass.Observer.Core().Pods(pod.Namespace).Get(ctx, pod.Name, metav1.GetOptions{})
		if !apierrors.IsNotFound(err) {
			return live, err
		}
	}
	create := func() (*corev1.Pod, error) {
		return e.pass.Client.Core().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{FieldManager: object.ActionManager})
	}
	live, err := create()
	if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "serviceaccount") && strings.HasSuffix(err.Error(), "not found") {
		pod.Spec.ServiceAccountName = "" // The hop will create the ServiceAccount later.
		live, err = create()
	}
	if apierrors.IsForbidden(err) { // A quota or a policy may ask for limits.
		small := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("32Mi")}
		for i := range pod.Spec.Containers {
			pod.Spec.Containers[i].Resources = corev1.ResourceRequirements{Requests: small, Limits: small}
		}
		live, err = create()
	}
	if apierrors.IsAlreadyExists(err) {
		if err := e.deletePod(ctx, pod); err != nil {
			return nil, err
		}
		live, err = create()
	}
	if err == nil {
		e.attempt.pull.created[pod.Name] = true
	}
	return live, err
}

// deletePod deletes a pull's pod. It is no error if the account may not delete pods, because that pod runs nothing.
func (e *Executor) deletePod(ctx context.Context, pod *corev1.Pod) error {
	err := e.pass.Client.Core().Pods(pod.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

func podID(pod *corev1.Pod) object.ID {
	return object.ID{Kind: object.Pod.Kind, Namespace: pod.Namespace, Name: pod.Name}
}

// pullPod returns a pod that meets the restricted Pod Security Standard, and that no Service or mesh takes for its own.
func pullPod(wanted plan.Pull, installation, hopID string) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:        "hopwise-pull-" + object.DigestOf([]any{hopID, wanted})[:12],
			Namespace:   wanted.Namespace,
			Labels:      map[string]string{object.InstallationLabel: installation, "sidecar.istio.io/inject": "false"},
			Annotations: map[string]string{object.RunAnnotation: hopID, "linkerd.io/inject": "disabled"},
		},
		Spec: *wanted.Pod.DeepCopy(),
	}
	pod.Spec.RestartPolicy = corev1.RestartPolicyNever
	pod.Spec.AutomountServiceAccountToken = new(false)
	pod.Spec.TerminationGracePeriodSeconds = new(int64(0))
	pod.Spec.SecurityContext = &corev1.PodSecurityContext{
		RunAsNonRoot:   new(true),
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	for i := range pod.Spec.Containers {
		container := &pod.Spec.Containers[i]
		container.Name = fmt.Sprint("image-", i+1)
		container.Command = []string{"/hopwise-only-pulls-this-image"}
		container.SecurityContext = &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		}
	}
	return pod
}
