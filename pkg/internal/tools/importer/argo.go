package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// chartSourceOf returns the index of an Application's first source that is a chart, or -1.
func chartSourceOf(r gitops.Reconciler) int {
	types := append(textsAt(r.Content.Object, "/status/sourceTypes"), object.Text(r.Content.Object, "status", "sourceType"))
	for at, source := range r.Sources() {
		hasHelmType := at < len(types) && types[at] == "Helm"
		if source["chart"] != nil || source["helm"] != nil || hasHelmType {
			return at
		}
	}
	return -1
}

// argoRevision returns the revision at which a source was last synced. The spec may instead name a branch, a range, or
// a revision that is not synced yet.
func argoRevision(r gitops.Reconciler, at int) string {
	states := object.Maps(r.Content.Object, "status", "history")
	slices.Reverse(states)
	for _, state := range append(states, mapAt(r.Content.Object, "/status/sync")) {
		revisions := append(textsAt(state, "/revisions"), object.Text(state, "revision"))
		if at < len(revisions) && revisions[at] != "" {
			return revisions[at]
		}
	}
	return object.Text(r.Sources()[at], "targetRevision")
}

// argoChart returns what an Application says of its chart. A path in git tells neither name nor version.
func argoChart(r gitops.Reconciler) (name, chartVersion string) {
	at := chartSourceOf(r)
	name = object.Text(r.Sources()[at], "chart")
	if name == "" {
		return "", ""
	}
	return path.Base(name), exact(argoRevision(r, at))
}

func argoOrigin(i *Imported) *origin {
	at := chartSourceOf(*i.Reconciler)
	source := i.Reconciler.Sources()[at]
	address := object.Text(source, "repoURL")
	revision := argoRevision(*i.Reconciler, at)
	o := &origin{missing: "the Application has no repoURL"}
	switch chart := object.Text(source, "chart"); {
	case chart != "" && !strings.Contains(address, "://"): // That is how Argo CD names a registry.
		o.request = inRepository("oci://"+address, chart, i.Version)
	case chart != "":
		o.request = inRepository(address, chart, i.Version)
	case strings.HasPrefix(address, "oci://"):
		o.request = upstream.Request{Source: address, Ref: revision}
	default:
		o.request = inGit(address, revision, cmp.Or(object.Text(source, "path"), "."))
	}
	inChart := func(name string) bool {
		inOtherSource := strings.HasPrefix(name, "$") && !strings.Contains(name, "ARGOCD_")
		return !inOtherSource && !strings.Contains(name, "://")
	}
	o.needsFiles = slices.ContainsFunc(textsAt(source, "/helm/valueFiles"), inChart) ||
		valueAt(source, "/helm/fileParameters") != nil
	return o
}
