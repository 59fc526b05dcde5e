package e2e

import (
	"errors"
	"testing"

	h "hopwise.dev/hopwise/test/internal/harness"
)

// unfinishedJob ends an install while its component's Job, which has a TTL, still runs.
func unfinishedJob(w *h.World, ttl string) {
	w.T.Helper()
	w.Release("shop/1.0.0", brief, h.Job("work", "runs-forever", "ttlSecondsAfterFinished: "+ttl))
	w.Want("shop: {version: 1.0.0}")
	w.Apply(1, "Failed")
}

func TestComponentJobGetsItsTTLLast(t *testing.T) {
	w := world(t)
	unfinishedJob(w, "3600")
	w.Has(h.Jobs, "work", "spec.ttlSecondsAfterFinished", "")
	uid := string(w.Get(h.Jobs, "work").GetUID())

	endPod(w, "Succeeded")
	w.Kubectl("wait", "job/work", "--for=condition=Complete", "--timeout=2m")
	w.Apply(0, "Ready at 1.0.0")
	w.Has(h.Jobs, "work", "metadata.uid", uid)
	w.Has(h.Jobs, "work", "spec.ttlSecondsAfterFinished", "3600")
	w.Mark()
	w.Apply(0)
	w.WroteNothing()
}

func TestComponentJobThatFailsUnseenIsNoSuccess(t *testing.T) {
	w := world(t)
	unfinishedJob(w, "0")
	endPod(w, "Failed")
	w.Eventually(func() error {
		job := w.Find(h.Jobs, "work")
		if h.Field(job, "spec.ttlSecondsAfterFinished") != "" || (job != nil && h.Field(job, "status.failed") == "") {
			return errors.New("the Job has neither expired, nor failed with no TTL")
		}
		return nil
	})
	w.Apply(1, "Failed")
	w.Took("shop")
}

func TestComponentJobThatIsDeletedUnseenIsNoSuccess(t *testing.T) {
	w := world(t)
	unfinishedJob(w, "3600")
	w.Delete(h.Jobs, "work")
	w.Apply(1, "Failed")
	w.Took("shop")
}
