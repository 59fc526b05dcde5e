// Package fleet reads the clusters' reports from the status repositories, and works out the state of the fleet.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/source/trust"
)

// Reader fetches reports.
type Reader struct {
	// Login gives the credentials for a status repository, with the keys of a git Secret, or nil.
	Login func(url string) map[string][]byte
	Now   func() time.Time
}

// Load returns, in order, every cluster whose file can be read. It also returns the other clusters' faults, by name.
func Load(repository *catalog.Repository) (clusters []*catalog.Cluster, faults map[string]error, err error) {
	names, err := repository.ClusterNames()
	loaded := make([]*catalog.Cluster, len(names))
	errs := make([]error, len(names))
	inParallel(len(names), func(i int) { loaded[i], errs[i] = repository.Cluster(names[i]) })
	faults = map[string]error{}
	for i, name := range names {
		if errs[i] != nil {
			faults[name] = errs[i]
		} else {
			clusters = append(clusters, loaded[i])
		}
	}
	return clusters, faults, err
}

// Read calls use for each cluster, from one goroutine at a time, so that a caller may keep only what it needs. It makes
// one fetch for each status repository. A repository that is down is not an error: the readings of its clusters say so.
func (r Reader) Read(ctx context.Context, clusters []*catalog.Cluster, use func(*catalog.Cluster, report.Reading)) error {
	byRepo := map[string][]*catalog.Cluster{}
	for _, c := range clusters {
		if c.Reports == nil {
			use(c, report.Reading{State: report.Off, Fault: "its cluster file has no reports"})
		} else {
			byRepo[c.Reports.Repo] = append(byRepo[c.Reports.Repo], c)
		}
	}
	var mu sync.Mutex
	var fetching sync.WaitGroup
	slots := make(chan struct{}, 8)
	for url, members := range byRepo {
		slots <- struct{}{}
		fetching.Go(func() {
			defer func() { <-slots }()
			r.readRepo(ctx, url, members, func(c *catalog.Cluster, reading report.Reading) {
				mu.Lock()
				defer mu.Unlock()
				reading.Fault = terminal.Clip(terminal.Text(reading.Fault), 1000)
				use(c, reading)
			})
		})
	}
	fetching.Wait()
	return ctx.Err()
}

func (r Reader) readRepo(ctx context.Context, url string, clusters []*catalog.Cluster, use func(*catalog.Cluster, report.Reading)) {
	tips, err := r.fetch(ctx, url, clusters)
	if err != nil {
		for _, c := range clusters {
			use(c, report.Reading{State: report.Unreachable, Fault: "the status repository cannot be read: " + err.Error()})
		}
		return
	}
	defer tips.Close()
	now := r.Now()
	inParallel(len(clusters), func(i int) { use(clusters[i], readOne(tips, clusters[i], now)) })
}

func (r Reader) fetch(ctx context.Context, url string, clusters []*catalog.Cluster) (*source.Tips, error) {
	branches, err := source.OpenBranches(url, r.Login(url))
	if err != nil {
		return nil, err
	}
	defer branches.Close()
	names := make([]string, len(clusters))
	for i, c := range clusters {
		names[i] = report.Branch(c.Name)
	}
	return branches.Tips(ctx, names)
}

func readOne(tips *source.Tips, c *catalog.Cluster, now time.Time) report.Reading {
	var keys *trust.Keys
	if c.Reports.PublicKey != "" {
		parsed, err := trust.Parse(map[string][]byte{"reports.publicKey": []byte(c.Reports.PublicKey)})
		if err != nil {
			return report.Rejected(err)
		}
		keys = &parsed
	}
	branch := report.Branch(c.Name)
	data, err := tips.Read(branch, report.File, report.MaxSize, keys)
	switch {
	case errors.Is(err, source.ErrNoBranch):
		return report.Reading{State: report.Missing, Fault: fmt.Sprintf("it has not reported: there is no branch %s\n"+
			"  see whether its agent runs, and whether that logs \"cannot report\"", branch)}
	case errors.Is(err, trust.ErrUntrusted):
		return report.Rejected(errors.New("it is not signed by reports.publicKey\n" +
			"  if the key was replaced, wait for the next report; otherwise find out who pushed to " + branch))
	case err != nil:
		return report.Rejected(err)
	}
	return report.Read(data, c.Name, now)
}

func inParallel(count int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
