package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/internal/engine/adopt"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
)

// warnOfHelm looks, once for each commit, whether Helm still has a record of what was adopted from it.
func (p *pass) warnOfHelm(ctx context.Context) {
	release := p.work.Record.Journal.Helm
	if release == "" {
		return
	}
	if p.memory.helmChecked != p.wanted {
		p.memory.helmChecked = p.wanted
		if remembers, err := adopt.HelmRemembers(ctx, p.engine.client, release); !remembers && err == nil {
			p.work.Record.ForgetHelm()
			return
		}
	}
	namespace, name, _ := strings.Cut(release, "/")
	p.work.Warnings.Add(fmt.Sprintf("Helm still has its own record, so helm uninstall would delete everything; "+
		"to remove the record alone: %s", terminal.Command{"kubectl", "delete", "secret", "-n", namespace, "-l", "owner=helm,name=" + name}))
}

// oldOwnersInterval is how often an agent looks at the objects of Flux or Argo CD that a product was adopted from.
const oldOwnersInterval = 30 * time.Second

// warnOfOldOwners warns of what Flux or Argo CD could still do to the product. It returns when to look again, or zero.
func (p *pass) warnOfOldOwners(ctx context.Context) time.Time {
	old := p.work.Record.Journal.OldOwners
	if len(old.Writers)+len(old.Others) == 0 || p.work.Record.Installed == nil || p.wanted == nil {
		return time.Time{}
	}
	last := &p.memory.oldOwners
	if now := p.work.Timer.Now(); last.commit != p.wanted || !now.Before(last.due) {
		warnings, anyLeft, err := adopt.WatchOldOwners(ctx, p.view.Applier.Observer, old, p.work.Record.Installed, p.inputs())
		switch {
		case cluster.Transient(err):
			warnings = last.warnings
		case err != nil:
			warnings = append(warnings, "it is not known whether the old tool is still stopped: "+err.Error())
		case !anyLeft:
			p.work.Record.ForgetOldOwners()
		}
		*last = oldOwnersCheck{commit: p.wanted, due: now.Add(oldOwnersInterval), warnings: warnings}
	}
	p.work.Warnings.Add(last.warnings...)
	return last.due
}

// oldOwnersCheck is the last look at a product's old owners.
type oldOwnersCheck struct {
	commit   *Wanted
	due      time.Time
	warnings []string
}

// inputs returns the Secrets and ConfigMaps that the entry reads.
func (p *pass) inputs() []object.ID {
	if p.planned.Planner == nil {
		return nil
	}
	return p.planned.Planner.Inputs()
}
