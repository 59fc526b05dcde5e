package importer

import (
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// setting is a field of a HelmRelease or an Application that an entry does not get.
type setting struct {
	pointer string
	// only, if set, is the one value that matters.
	only    any
	instead string
}

const (
	hooksRun     = "Hopwise runs a chart's hooks"
	crdsApplied  = "Hopwise applies and upgrades the CRDs in crds/"
	useIgnore    = "write it as a rule with ignore"
	useOnFailure = "see onFailure"
	fromServer   = "charts see the cluster's own"
)

var fluxSettings = []setting{
	{"/dependsOn", nil, "use requires.products in product.yaml"},
	{"/serviceAccountName", nil, "set the entry's serviceAccount, or it has all of the agent's rights"},
	{"/driftDetection/ignore", nil, useIgnore},
	{"/healthCheckExprs", nil, "write it as a rule with healthy"},
	{"/timeout", nil, "set the component's timeout"},
	{"/test/enable", true, "Hopwise runs no test hooks; use checks or actions"},
	{"/install/disableHooks", true, hooksRun},
	{"/upgrade/disableHooks", true, hooksRun},
	{"/install/crds", "Skip", crdsApplied},
	{"/install/skipCRDs", true, crdsApplied},
	{"/upgrade/crds", "Skip", crdsApplied},
	{"/upgrade/remediation", nil, useOnFailure},
	{"/upgrade/force", true, "write it as a rule with recreate"},
	{"/chart/spec/verify", nil, "the chart's signature was not checked"},
}

var argoSettings = []setting{
	{"/ignoreDifferences", nil, useIgnore},
	{"/syncPolicy/managedNamespaceMetadata", nil, "add the Namespace under the entry's components"},
}

var argoHelmSettings = []setting{
	{"/skipCrds", true, crdsApplied},
	{"/skipSchemaValidation", true, "Hopwise checks values against the chart's schema"},
	{"/kubeVersion", nil, fromServer},
	{"/apiVersions", nil, fromServer},
	{"/namespace", nil, "the chart sees the entry's namespace"},
}

// noteLeftBehind adds a note for each setting of the old tool that is not carried over to Hopwise.
func (i *Imported) noteLeftBehind() {
	r := i.Reconciler
	if i.Tool == Flux {
		i.noteSettings(mapAt(r.Content.Object, "/spec"), "spec", fluxSettings)
		i.noteRange(r.Spec("chart", "spec", "version"))
		return
	}
	i.noteSettings(mapAt(r.Content.Object, "/spec"), "spec", argoSettings)
	for at, source := range r.Sources() {
		if at == chartSourceOf(*r) {
			i.noteSettings(mapAt(source, "/helm"), "helm", argoHelmSettings)
			if source["chart"] != nil {
				i.noteRange(object.Text(source, "targetRevision"))
			}
		} else if source["chart"] != nil || source["path"] != nil {
			i.note("not carried over: source %d of the Application; add it with hopwise add, or under the entry's components", at+1)
		}
	}
	for _, owner := range r.Content.GetOwnerReferences() {
		if owner.Kind == "ApplicationSet" {
			i.note("the ApplicationSet %s would undo a change to the Application, and deletes its objects with it; "+
				"set preserveResourcesOnDeletion there, and stop the Application in its template", owner.Name)
		}
	}
}

func (i *Imported) noteSettings(content map[string]any, within string, settings []setting) {
	for _, s := range settings {
		if value := valueAt(content, s.pointer); value != nil && (s.only == nil || value == s.only) {
			i.note("not carried over: %s%s; %s", within, strings.ReplaceAll(s.pointer, "/", "."), s.instead)
		}
	}
}

func (i *Imported) noteRange(written string) {
	if written != "" && exact(written) == "" {
		i.note("not carried over: the range %q; hopwise update adds newer releases", written)
	}
}
