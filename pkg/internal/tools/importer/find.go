package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// The tools that install charts.
const (
	Helm   = "Helm"
	Flux   = "Flux"
	ArgoCD = "Argo CD"
)

// Installed is a chart, or a folder of manifests, that some tool has installed.
type Installed struct {
	// Namespace and Name identify the Helm release. A folder has its reconciler's name.
	Namespace, Name string
	Tool            string
	// Chart and Version are "" where only the chart's source can tell.
	Chart, Version string
	// Folder is the path of a folder in its repository. It is "" for a chart.
	Folder string
	// Status is the release's status in Helm, or "" if Helm has no record of it.
	Status string
	// Fault says why the release cannot be imported.
	Fault error
	// Reconciler is its HelmRelease, Kustomization or Application, or nil.
	Reconciler *gitops.Reconciler
	estate     estate

	// record is nil if Helm has no record. Under Argo CD, a record is only a leftover from an earlier time.
	record *record
}

// String returns a name by which Pick finds the release, and no other.
func (i *Installed) String() string {
	if i.Folder != "" {
		return strings.ToLower(i.Reconciler.Kind) + "/" + i.Reconciler.Namespace + "/" + i.Name
	}
	return i.Namespace + "/" + i.Name
}

// Find returns what is installed in a cluster: the charts in order, and then the folders. A namespace narrows them to those
// that run there, or whose reconciler is there.
func Find(ctx context.Context, client *cluster.Client, namespace string) ([]*Installed, error) {
	records, err := readRecords(ctx, client, namespace)
	if err != nil {
		return nil, err
	}
	reconcilers, err := readEstate(ctx, client)
	if err != nil {
		return nil, err
	}
	var all []*Installed
	for _, r := range records {
		all = append(all, r.installed())
	}
	for _, r := range reconcilers.here {
		if isChart(r) {
			all = withReconciler(all, r)
		} else if isFolder(r) {
			all = append(all, installedFolder(r))
		}
	}
	for _, i := range all {
		i.estate = reconcilers
	}
	slices.SortStableFunc(all, func(a, b *Installed) int {
		foldersLast := cmp.Compare(min(len(a.Folder), 1), min(len(b.Folder), 1))
		return cmp.Or(foldersLast, cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(all, func(i *Installed) bool {
		describedThere := i.Reconciler != nil && i.Reconciler.Namespace == namespace
		return namespace != "" && i.Namespace != namespace && !describedThere
	}), nil
}

// isChart is false for an app of apps that is a chart.
func isChart(r gitops.Reconciler) bool {
	return hasChart(r) && mayHaveOwnObjects(r)
}

func hasChart(r gitops.Reconciler) bool {
	return r.GroupKind() == gitops.HelmRelease || (r.GroupKind() == gitops.Application && chartSourceOf(r) >= 0)
}

func withReconciler(all []*Installed, r gitops.Reconciler) []*Installed {
	namespace, name := r.Release()
	at := slices.IndexFunc(all, func(i *Installed) bool {
		return i.Reconciler == nil && i.Namespace == namespace && i.Name == name
	})
	if at < 0 {
		at = len(all)
		all = append(all, &Installed{Namespace: namespace, Name: name})
	}
	i := all[at]
	i.Reconciler = &r
	i.Tool = Flux
	if r.GroupKind() == gitops.Application {
		i.Tool = ArgoCD
		i.Status = ""
		i.Fault = nil
		i.Chart, i.Version = argoChart(r)
	} else if i.record == nil {
		i.Chart, i.Version = fluxChart(r)
	}
	return all
}

// running returns Helm's record of what runs, or nil.
func (i *Installed) running() *record {
	if i.Tool == ArgoCD {
		return nil
	}
	return i.record
}

// names returns the names by which a person may know the release.
func (i *Installed) names() []string {
	names := []string{i.Name, i.Namespace + "/" + i.Name, i.String()}
	if r := i.Reconciler; r != nil {
		names = append(names, r.Name, r.Namespace+"/"+r.Name, strings.ToLower(r.Kind)+"/"+r.Name)
	}
	return names
}

// ErrNoRelease means that nothing which is installed has a name.
var ErrNoRelease = errors.New("there is no release")

// Pick returns the releases that have these names. Each name is NAME, NAMESPACE/NAME or KIND/NAME. Where a
// Kustomization is named as its HelmRelease, the name means the chart.
func Pick(all []*Installed, names []string) (picked []*Installed, err error) {
	for _, name := range names {
		var matches []*Installed
		var known, full []string
		for _, i := range all {
			known = append(known, i.Name)
			hidden := i.Folder != "" && len(matches) > 0 && matches[0].Folder == ""
			if slices.Contains(i.names(), name) && !hidden {
				matches = append(matches, i)
				full = append(full, i.String())
			}
		}
		switch {
		case len(all) == 0:
			return nil, fmt.Errorf("%w %q, nor any other\n  check --namespace and --context", ErrNoRelease, name)
		case len(matches) == 0:
			return nil, fmt.Errorf("%w %q\n  %s", ErrNoRelease, name, catalog.Suggest(name, known))
		case len(matches) > 1:
			return nil, fmt.Errorf("several releases are named %s: %s\n  write one of those, or give --namespace",
				name, strings.Join(full, ", "))
		case !slices.Contains(picked, matches[0]):
			picked = append(picked, matches[0])
		}
	}
	return picked, nil
}
