package importer

import (
	"context"
	"os"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// estate has the reconcilers in a cluster, and those of them that write to that cluster.
type estate struct{ all, here gitops.Estate }

func readEstate(ctx context.Context, client *cluster.Client) (e estate, err error) {
	if e.all, err = gitops.All(ctx, client); err != nil {
		return e, err
	}
	e.here, err = e.all.Here(ctx, client)
	return e, err
}

func toolOf(r gitops.Reconciler) string {
	if r.Group == gitops.Application.Group {
		return ArgoCD
	}
	return Flux
}

// countOthers counts the releases that a tool runs, in any cluster, and that are not leaving it.
func (e estate) countOthers(tool string, leaving map[object.ID]bool) (count int) {
	isHere := sets.New(e.here.IDs()...)
	for _, r := range e.all {
		isRelease := isChart(r) || isFolder(r) || !isHere.Has(r.ID)
		if toolOf(r) == tool && isRelease && !leaving[r.ID] {
			count++
		}
	}
	return count
}

// Finished returns the steps that are left once releases have no old tool any more. With no names, it is about any entry
// that was adopted. It reports false unless the cluster file has those entries, and the cluster runs them.
func Finished(ctx context.Context, request Request, names []string) (_ Result, isFinished bool, err error) {
	file, err := catalog.Open(os.DirFS(request.Root)).Cluster(request.Cluster)
	if err != nil {
		return Result{}, false, nil //nolint:nilerr // Then nothing was imported into it.
	}
	var running []string
	for _, entry := range file.Entries {
		if entry.Spec.Adopt == "" {
			continue
		}
		if runs, err := request.isAdopted(ctx, entry.Name); err != nil {
			return Result{}, false, err
		} else if runs {
			running = append(running, entry.Name)
		}
	}
	isUnknown := func(name string) bool { return !slices.Contains(running, path.Base(name)) }
	if len(running) == 0 || slices.ContainsFunc(names, isUnknown) {
		return Result{}, false, nil
	}
	e, err := readEstate(ctx, request.Client)
	h := Handover{StillRun: map[string]int{}}
	for _, r := range e.here {
		if _, counted := h.StillRun[toolOf(r)]; !counted {
			h.StillRun[toolOf(r)] = e.countOthers(toolOf(r), nil)
		}
		if resume := r.Resume(); resume != nil && !isChart(r) && !isFolder(r) && !e.hasStoppedChild(r) {
			h.Resume = append(h.Resume, resume)
		}
	}
	return Result{Cluster: file.Name, File: file.File, Handover: h}, true, err
}

// hasStoppedChild reports whether a parent still has a release that is on its way to Hopwise.
func (e estate) hasStoppedChild(parent gitops.Reconciler) bool {
	return slices.ContainsFunc(e.here, func(r gitops.Reconciler) bool {
		return r.Resume() != nil && (isChart(r) || isFolder(r)) && slices.Contains(e.here.Ancestors(r).IDs(), parent.ID)
	})
}

// isAdopted reports whether the cluster has an installation of that name at some version.
func (r Request) isAdopted(ctx context.Context, name string) (bool, error) {
	id := object.ID{Group: path.Dir(api.APIVersion), Kind: "Installation", Namespace: r.Engine.Namespace, Name: name}
	installation, err := r.Client.Read(ctx, id, "")
	return installation != nil && object.Text(installation.Object, "status", "version") != "", err
}
