package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine/decide"
	"hopwise.dev/hopwise/pkg/internal/engine/record"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan"
	"hopwise.dev/hopwise/pkg/internal/plan/approval"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// historyRetryDelay is how long to wait before the history of git is asked for again.
const historyRetryDelay = 30 * time.Second

// grantFromGit notes which change a new line of the cluster file is for. While the history of git cannot be read, it notes
// nothing, and warns.
func (p *pass) grantFromGit(ctx context.Context, line approval.Line) {
	grant := approval.Grant{Line: line, InGit: true}
	history := &p.memory.history
	if p.mayNeed(grant) {
		if !p.engine.Now().Before(history.retryAt) {
			grant.Change, history.err = p.changeBehind(ctx, line)
			history.retryAt = time.Time{}
			if history.err != nil {
				history.retryAt = p.engine.Now().Add(historyRetryDelay)
			}
		}
		if history.err != nil {
			p.work.Warnings.Add(fmt.Sprintf("%s does not count until the commit that added it can be read: %v", line, history.err))
			p.historyDue = history.retryAt
			return
		}
		p.lastTry = nil
	}
	p.work.Record.Grant(grant)
}

// changeBehind returns what the commit that added a line to git asks of this cluster. It returns nil if that commit asks
// for nothing that the line could approve. Where git has no such commit, the files that are read now stand for it.
func (p *pass) changeBehind(ctx context.Context, line approval.Line) (*approval.Change, error) {
	read := func(files fs.FS) *Wanted {
		earlier := &Wanted{Repository: catalog.Open(files)}
		earlier.Cluster, earlier.Err = earlier.Repository.Cluster(p.wanted.Cluster.Name)
		return earlier
	}
	courses := sets.New(courseOf(p.work.Entry, line))
	hasLine := func(files fs.FS) (has, known bool) {
		earlier := read(files)
		entry := earlier.Entry(p.work.Name)
		if entry == nil {
			names, _ := earlier.Repository.ClusterNames()
			return false, earlier.Err == nil || !slices.Contains(names, p.wanted.Cluster.Name)
		}
		has = slices.Contains(entry.Spec.Approved, string(line))
		if has && entry.Err == nil {
			courses.Insert(courseOf(entry.Spec, line))
		}
		return has, entry.Err == nil
	}
	desired := p.planned.Desired
	var files fs.FS
	if p.wanted.Oldest != nil {
		var release func()
		var err error
		if files, release, err = p.wanted.Oldest(ctx, hasLine); errors.Is(err, fs.ErrNotExist) {
			return nil, nil // The line is too old to count.
		} else if err != nil {
			return nil, err
		}
		defer release()
	}
	if courses.Len() > 1 { // The change was reverted meanwhile.
		return nil, nil
	}
	var change *approval.Change
	var err error
	if files != nil {
		earlier := read(files)
		var planner plan.Planner
		planner, err = p.engine.Planner(ctx, earlier, earlier.Entry(p.work.Name))
		planner.Earlier = desired.Planner.Earlier // An unchanged chart stays as it was rendered.
		desired = decide.Desired{Planner: &planner}
	}
	if err == nil {
		change, err = p.changeAskedBy(desired.From(p.work.Record.Installed), line)
	}
	if cluster.Transient(err) {
		return nil, err
	}
	return change, nil // A commit that cannot be rendered asks for nothing.
}

// course is what an entry asks for, as far as an approval's line can be held against it with no rendering.
type course struct{ uninstall, passesBy bool }

func courseOf(entry api.Entry, line approval.Line) course {
	asked, err := version.Parse(entry.Version)
	if entry.Absent || err != nil {
		return course{uninstall: entry.Absent}
	}
	order := asked.Compare(line.Version())
	return course{passesBy: order < 0 || (order > 0 && line.Name() == approval.Downgrade)}
}

// changeAskedBy returns what a commit asks for at a line's version, or nil if it does not ask for that version.
func (p *pass) changeAskedBy(planner *plan.Planner, line approval.Line) (*approval.Change, error) {
	r := p.work.Record
	at := line.Version()
	if planner.Entry.Spec.Absent && line.Name() != approval.Adopt {
		return &approval.Change{Uninstall: true}, nil
	}
	target, err := planner.Target(r.Version())
	order := target.Version.Compare(at)
	if !planner.Entry.Spec.Absent && (err != nil || order < 0 || (order > 0 && line.Name() == approval.Downgrade)) {
		return nil, err
	}
	release := r.Release()
	if product, _ := planner.Product(); product != nil && product.Release(at) != nil {
		release, err = planner.Render(product.Release(at))
	}
	if release == nil || !release.Scope.Version.Equal(at) {
		return nil, err
	}
	earlier := record.Objects(r.Inventory.Sorted())
	for _, hop := range p.hopsAhead() {
		if hop.To.Compare(at) < 0 {
			earlier = append(earlier, hop.Release.Objects()...)
		}
	}
	return approval.ChangeOf(line.Name(), release, earlier), nil
}
