package agent

import (
	"cmp"
	"errors"
	"regexp"
	"time"

	"hopwise.dev/hopwise/pkg/internal/agent/metrics"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// localAddress matches the local address in a network error. Its port differs each time, which would rewrite every status.
var localAddress = regexp.MustCompile(`\S+:\d+->`)

// pulled is the state after a pull. Its times are the times at which pulls began.
type pulled struct {
	metrics.Git
	tried time.Time
	// snapshot and wanted belong to the last good commit.
	snapshot *source.Snapshot
	wanted   *engine.Wanted
	// fault is why the last pull failed.
	fault string
	// clusterFileFault is why the commit does not fit the agent's arguments: the cluster file is missing or broken,
	// or lacks a product that the agent was given.
	clusterFileFault string
	// proven is set, and stays set, once a commit has had a cluster file that could be read.
	proven bool
}

// warning returns the warning about git for the statuses. It leaves out a cluster file that cannot be read, because
// that blocks every installation anyway.
func (p pulled) warning() string {
	if p.fault != "" || p.wanted == nil || p.wanted.Err != nil {
		return p.fault
	}
	return p.clusterFileFault
}

// after logs and counts a pull, and returns the new state.
func (p *puller) after(began time.Time, snapshot *source.Snapshot, err error) *pulled {
	a := p.agent
	next := p.latest()
	previousFault := next.fault
	next.tried = began
	next.fault = ""
	if err != nil {
		result := "failed"
		if errors.Is(err, trust.ErrUntrusted) {
			result = "untrusted"
			next.Untrusted = true
		}
		a.metrics.Pulled(result)
		next.fault = localAddress.ReplaceAllString(err.Error(), "")
		if next.fault != previousFault {
			a.Log.Error("cannot pull", "error", next.fault, "keeping", cmp.Or(next.Commit, "what is installed"))
		}
		return &next
	}
	a.metrics.Pulled("ok")
	next.Commit = snapshot.Commit
	next.Succeeded = began
	next.Untrusted = false
	if snapshot != next.snapshot || previousFault != "" {
		a.Log.Info("pulled", "commit", snapshot.Commit)
	}
	if snapshot != next.snapshot {
		p.read(&next, snapshot)
	}
	return &next
}

func (p *puller) read(next *pulled, snapshot *source.Snapshot) {
	wanted := &engine.Wanted{
		Repository: catalog.Open(snapshot.Files), Only: p.agent.Only,
		Commit: snapshot.Commit, Author: snapshot.Author, Edited: snapshot.Edited, Oldest: snapshot.Oldest,
	}
	wanted.Cluster, wanted.Err = wanted.Repository.ClusterToApply(p.agent.Cluster)
	err := wanted.Err
	if err == nil {
		next.proven = true
		_, err = wanted.Cluster.Select(wanted.Only)
	}
	next.snapshot = snapshot
	next.wanted = wanted
	next.clusterFileFault = ""
	next.Misnamed = err != nil
	if err != nil {
		next.clusterFileFault = err.Error()
		p.agent.Log.Error("the cluster file cannot be used", "commit", snapshot.Commit, "error", err)
	}
}
