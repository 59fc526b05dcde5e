package importer

import (
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// setting is a field of a reconciler that an entry does not get.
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
	{"/serviceAccountName", nil, "set the entry's serviceAccount, or it has all of the agent's rights"},
	{"/driftDetection/ignore", nil, useIgnore},
	{"/healthCheckExprs", nil, "write it as a rule with healthy"},
	{"/timeout", nil, "set the component's timeout"},
	{"/test/enable", true, "Hopwise runs no test hooks; use checks or actions"},
	{"/install/disableHooks", true, hooksRun},
	{"/upgrade/disableHooks", true, hooksRun},
	{"/upgrade/crds", "Skip", crdsApplied},
	{"/upgrade/remediation", nil, useOnFailure},
	{"/upgrade/force", true, "write it as a rule with recreate"},
	{"/chart/spec/verify", nil, "the chart's signature was not checked"},
}

var kustomizationSettings = []setting{
	{"/serviceAccountName", nil, "set the entry's serviceAccount, or it has all of the agent's rights"},
	{"/ignore", nil, useIgnore},
	{"/healthCheckExprs", nil, "write it as a rule with healthy"},
	{"/healthChecks", nil, "Hopwise waits for all of the release's objects; use checks for any others"},
	{"/force", true, "write it as a rule with recreate"},
	{"/prune", false, "Hopwise prunes what leaves the folder, except data; write it as a rule with prune: never"},
	{"/decryption/serviceAccountName", nil, "a cloud KMS needs the agent's key service"},
}

var argoSettings = []setting{
	{"/ignoreDifferences", nil, useIgnore},
	{"/syncPolicy/managedNamespaceMetadata", nil, "add the Namespace under the entry's components"},
}

var argoHelmSettings = []setting{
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
