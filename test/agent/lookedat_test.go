package agent

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	h "hopwise.dev/hopwise/test/internal/harness"
	"hopwise.dev/hopwise/test/internal/rig"
)

const (
	leases       = "coordination.k8s.io/v1/leases"
	staleWarning = "no agent has looked"
)

// ageLease stands in for an hour with no renewal, and returns the time of the last one.
func ageLease(r *rig.Rig) time.Time {
	r.T.Helper()
	renewed := time.Now().UTC().Add(-time.Hour).Truncate(time.Second)
	r.Patch(leases, r.State+"/hopwise", "spec: {renewTime: '"+renewed.Format("2006-01-02T15:04:05.000000Z")+"'}")
	return renewed
}

func lookedAt(r *rig.Rig) time.Time {
	r.T.Helper()
	var status struct {
		Products []map[string]json.RawMessage
	}
	out := r.Run("status", "-o", "json").Want(0).Out
	r.Must(json.Unmarshal([]byte(out), &status))
	if len(status.Products) != 1 || status.Products[0]["lookedAt"] == nil {
		r.T.Fatalf("there is no lookedAt in:\n%s", out)
	}
	var at time.Time
	r.Must(json.Unmarshal(status.Products[0]["lookedAt"], &at))
	return at
}

func noStaleWarning(r *rig.Rig) {
	r.T.Helper()
	if result := r.Run("status").Want(0); strings.Contains(result.Out+result.Err, staleWarning) {
		r.T.Fatalf("status warns:\n%s%s", result.Err, result.Out)
	}
}

func TestStatusSaysWhenAnAgentLastLooked(t *testing.T) {
	r := shop(t)
	started := time.Now().Truncate(time.Second)
	r.Push()
	agent := r.Launch()
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	if at := lookedAt(r); at.Before(started) || at.After(time.Now()) {
		t.Errorf("lookedAt is %s, and the agent has run since %s", at, started)
	}
	agent.Kill()
	renewed := ageLease(r)
	at := lookedAt(r)
	if !at.Equal(renewed) {
		t.Errorf("lookedAt is %s, and the lease was renewed at %s", at, renewed)
	}
}

func TestStatusWarnsOfADeadAgent(t *testing.T) {
	r := shop(t)
	r.Push()
	agent := r.Launch()
	r.AwaitStatus("shop", api.PhaseReady, "1.0.0")
	noStaleWarning(r)
	agent.Kill()
	r.Delete(h.ConfigMaps, "a")
	ageLease(r)
	r.Run("status").Want(0, staleWarning)

	// One that was evicted, or scaled to zero, releases its lease, and is just as gone.
	r.FreeLease()
	agent = r.Launch()
	r.AwaitField(h.ConfigMaps, "a", "data.v", "1")
	noStaleWarning(r)
	agent.Signal(syscall.SIGTERM).Want(0)
	r.Run("status").Want(0, staleWarning)

	// A cluster that is run by apply has no agent to miss.
	r.Apply(0)
	ageLease(r)
	noStaleWarning(r)
}
