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
	// Login gives the credentials for a status repository, with the keys of a git Secret, or nil. If there are some that
	// must not go to that server, withheld says so.
	Login func(url string) (login map[string][]byte, withheld string)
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
	login, withheld := r.Login(url)
	branches, err := source.OpenBranches(url, login)
	if err != nil {
		return nil, err
	}
	defer branches.Close()
	var names []string
	for _, c := range clusters {
		names = append(names, report.Branch(c.Name), report.NewKeyBranch(c.Name))
	}
	tips, err := branches.Tips(ctx, names)
	if err != nil && withheld != "" {
		err = fmt.Errorf("%w\n  %s", err, withheld)
	}
	return tips, err
}

// readOne returns the cluster's report. If its file has a key, that is the newest report which that key has signed.
func readOne(tips *source.Tips, c *catalog.Cluster, now time.Time) report.Reading {
	reading := readBranch(tips, report.Branch(c.Name), c, now)
	trusted := trust.ParseKey(c.Reports.PublicKey)
	if trusted.Line == "" {
		return reading
	}
	offered := readBranch(tips, report.NewKeyBranch(c.Name), c, now)
	// Of two reports from the same second, an offered one is the later: a rebuilt cluster follows its former self.
	newest := offered
	other := reading
	if reading.Key.SignedAt.After(offered.Key.SignedAt) {
		newest = reading
		other = offered
	}
	switch {
	case newest.Key.Line == trusted.Line:
		reading = newest
		reading.Trusted = true
	case other.Key.Line == trusted.Line:
		reading = other
		reading.Trusted = true
	case reading.Report != nil:
		reading = report.Rejected(errors.New("it is not signed by reports.publicKey\n  find out who pushed to " + report.Branch(c.Name)))
	}
	if newest.Key.Line != "" && newest.Key.Line != trusted.Line {
		reading.NewKey = newest.Key
		fault := report.NewKeyFault(c.Name, newest.Key.Fingerprint)
		switch reading.State {
		case report.Fresh:
		case report.Stale:
			reading.Fault = fault
		default:
			reading.State = report.Invalid
			reading.Fault = "its report is ignored: " + fault
		}
	}
	return reading
}

func readBranch(tips *source.Tips, branch string, c *catalog.Cluster, now time.Time) report.Reading {
	data, key, err := tips.Read(branch, report.File, report.MaxSize)
	switch {
	case errors.Is(err, source.ErrNoBranch):
		return report.Reading{State: report.Missing, Fault: fmt.Sprintf("it has not reported: there is no branch %s\n"+
			"  see whether its agent runs, and whether that logs \"cannot report\"", branch)}
	case err != nil:
		return report.Rejected(err)
	}
	reading := report.Read(data, c.Name, report.FreshFor(c.Reports), now)
	if reading.Report != nil && key.Line != "" {
		reading.Key = report.Key{Line: key.Line, Fingerprint: key.Fingerprint, SignedAt: reading.Report.ReportedAt}
	}
	return reading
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
