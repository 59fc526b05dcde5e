package action

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/engine/step"
	"hopwise.dev/hopwise/pkg/internal/model/health"
	"hopwise.dev/hopwise/pkg/internal/plan"
)

// Review reads each Job and hook that the hop has begun, whichever step the hop is at. It marks the Jobs and hooks that
// have succeeded as done, and returns those that still run. It writes nothing to the cluster.
func (r Runner) Review(ctx context.Context) ([]step.Job, error) {
	var running []step.Job
	for key, s := range r.Progress.Steps {
		created, err := r.createdAndRunning(ctx, key, s)
		if err != nil {
			return nil, err
		}
		running = append(running, created...)
		if s.Token == "" || s.Done || !s.Targets[0].Runs() {
			continue
		}
		run, err := r.readRun(ctx, key, s)
		if err != nil {
			return nil, err
		}
		job := step.Job{Key: key, ID: s.Targets[0].ID, Started: run.started, Stuck: run.stuck(), Timeout: r.timeoutOf(key)}
		switch {
		case run.current != nil && !health.Finished(run.current):
			running = append(running, job)
		case run.runningPod() != "":
			job.Stopping = run.runningPod()
			running = append(running, job)
		case run.current != nil && health.Ending(run.current).State == health.Healthy:
			s.Finish()
		}
	}
	slices.SortFunc(running, func(a, b step.Job) int { return a.ID.Compare(b.ID) })
	return running, nil
}

// createdAndRunning returns the Jobs and Pods that a create action has made, and that have not ended. They count as
// started, because Hopwise never deletes what such an action has made.
func (r Runner) createdAndRunning(ctx context.Context, key plan.Key, s *record.Step) (running []step.Job, err error) {
	if s.Token != "" || s.Done {
		return nil, nil
	}
	for _, t := range s.Targets {
		if !t.Runs() || t.Done {
			continue
		}
		current, err := r.Pass.Client.Read(ctx, t.ID, t.Version)
		if err != nil {
			return nil, err
		}
		createdByHop := current != nil && r.createdByAction(current) && (t.UID == "" || slices.Contains(r.Progress.Created, t.String()))
		if createdByHop && !health.Finished(current) {
			running = append(running, step.Job{Key: key, ID: t.ID, Started: true, Timeout: r.timeoutOf(key)})
		}
	}
	return running, nil
}

// Stop deletes Jobs and hooks that have not started, so that they never do. Review tells when they are gone, and
// whether any of them has started after all.
func (r Runner) Stop(ctx context.Context, jobs []step.Job) error {
	for _, job := range jobs {
		s := r.Progress.Steps[job.Key]
		current, err := r.read(ctx, s.Targets[0])
		if err != nil {
			return err
		}
		if current == nil || current.GetDeletionTimestamp() != nil {
			continue
		}
		s.Stop(job.Stuck)
		if err := r.Pass.Save(ctx); err != nil {
			return err
		}
		if err := r.Pass.Client.Delete(ctx, current, metav1.DeletePropagationForeground); err != nil {
			return err
		}
	}
	return nil
}

func (r Runner) timeoutOf(key plan.Key) time.Duration {
	for _, c := range r.Hop.Release.Components {
		if key.Kind != plan.ActionStep && c.Name == key.Name {
			return c.Timeout
		}
	}
	for _, a := range r.Hop.Release.Actions {
		if a.Name == key.Name {
			return step.Timeout(a.Timeout)
		}
	}
	return step.DefaultTimeout
}
