package chart

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/reads"
	"hopwise.dev/hopwise/pkg/internal/plan/render/template"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
)

// Input is all that a chart's rendering depends on.
type Input struct {
	// Path is the chart's folder or archive, and Files is what Files lists for it.
	Path  string
	Files []string

	Values                 map[string]any
	ReleaseName, Namespace string
	// Revisions holds the revision of each chart that the cluster has, by the chart's Result.ID.
	Revisions map[string]int
	// Adopted, unless zero, is the revision that Helm has installed.
	Adopted           int
	KubernetesVersion string
	APIs              APIs
	Chance            Chance
	// Unchecked leaves out the chart's schemas, and Unknown the faults that the cluster's own values may mend.
	Unchecked bool
	Unknown   reads.Unknown
	// Offline is set if there is no cluster, and Shared if the chart may be rendered for many clusters.
	Offline, Shared bool
	// Content, for a shared chart, is a digest of its files.
	Content string

	Tree tree.Reader `json:"-"`
	// Lookup is nil offline.
	Lookup func(apiVersion, kind, namespace, name string) (map[string]any, error) `json:"-"`
	// At is called with the name of each file when the work reaches that file.
	At func(file string) `json:"-"`
}

// Result is a rendered chart.
type Result struct {
	// ID is RELEASE-NAME/CHART-NAME.
	ID       string
	Revision int
	// Docs lists the objects of crds/, and then the other objects in Helm's order, including hooks.
	Docs     []*manifest.Doc
	Warnings []string
	// Asked lists the APIs that the chart asked about, sorted.
	Asked []string
	// The Guess of Observed is filled in offline, and also comes with an error.
	Observed
	// Draws has the random texts, in the order in which they were drawn.
	Draws []Draw
	// Output, for a shared chart, is a digest of what Docs were parsed from.
	Output string
}

// Render renders a chart, which sees its own CRDs among the APIs. Nothing here bounds its work.
func Render(in Input) (*Result, error) {
	first, defined, err := renderOnce(in)
	if err != nil {
		return first, err
	}
	own := manifest.Definitions(first.Docs)
	seen := in.APIs.With(defined)
	all := in.APIs.With(own)
	if slices.Equal(seen.Answers(first.Asked), all.Answers(first.Asked)) {
		return first, nil
	}
	in.APIs = all
	second, _, err := renderOnce(in)
	if err == nil && len(manifest.Definitions(second.Docs)) < len(own) {
		// The chart brings a CRD only while the cluster lacks it.
		return first, nil
	}
	return second, err
}

// renderOnce renders the chart. It also returns the definitions in crds/, which are the only definitions known before
// the templates run.
func renderOnce(in Input) (*Result, []manifest.Definition, error) {
	c, err := load(in)
	if err != nil {
		return nil, nil, err
	}
	result := &Result{ID: in.ReleaseName + "/" + c.Name()}
	result.Revision = cmp.Or(in.Adopted, in.Revisions[result.ID]+1)
	kubernetes, err := checkFit(c, in)
	if err != nil {
		if in.Offline && c.Metadata.Type != "library" {
			result.Guess = DefaultVersion
		}
		return result, nil, fmt.Errorf("%s: %w", path.Join(in.Path, metadataFile), err)
	}
	top, err := topValues(c, in, kubernetes, result.Revision)
	if err != nil {
		return nil, nil, err
	}
	if err := result.addCRDs(c, in); err != nil {
		return nil, nil, err
	}
	defined := manifest.Definitions(result.Docs)
	asked := map[string]bool{}
	top["Capabilities"].(*capabilities).APIVersions = in.APIs.With(defined).view(texts(c, top["Values"]), asked, func(api string) {
		if in.Offline {
			result.denied(api)
		}
	})
	outputs, err := execute(c, top, in, result)
	if err != nil {
		return &Result{Observed: result.Observed}, nil, err
	}
	result.Asked = slices.Sorted(maps.Keys(asked))
	result.Guess = ""
	if in.Shared {
		result.Output = outputDigest(c, outputs)
	}
	return result, defined, result.addOutputs(outputs, in)
}

// topValues returns the top-level values that the templates see. It also removes from c the subcharts that the values
// turn off.
func topValues(c *helm.Chart, in Input, kubernetes *common.KubeVersion, revision int) (common.Values, error) {
	values := template.Copy(in.Values, asInValuesFile).(map[string]any)
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return nil, explainValues(err, in.Path)
	}
	if err := checkDependencies(c, in.Path); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{
		Name:      in.ReleaseName,
		Namespace: in.Namespace,
		Revision:  revision,
		IsInstall: revision == 1,
		IsUpgrade: revision > 1,
	}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c, values, options, nil, true)
	if err != nil {
		return nil, explainValues(err, in.Path)
	}
	top["Capabilities"] = &capabilities{KubeVersion: *kubernetes, HelmVersion: common.DefaultCapabilities.HelmVersion}
	if in.Unchecked {
		return top, nil
	}
	return top, checkSchemas(in, c, in.Path, top["Values"].(common.Values))
}

func checkFit(c *helm.Chart, in Input) (*common.KubeVersion, error) {
	kubernetes, err := common.ParseKubeVersion(in.KubernetesVersion)
	switch wanted := c.Metadata.KubeVersion; {
	case err != nil:
		return nil, fmt.Errorf("the Kubernetes version cannot be read: %w; set kubernetesVersion to one such as 1.34.3", err)
	case c.Metadata.Type == "library":
		return nil, fmt.Errorf("%s is a library chart, which has no objects; name a chart that uses it", c.Name())
	case wanted != "" && !chartutil.IsCompatibleRange(wanted, kubernetes.String()):
		return nil, fmt.Errorf("the chart's kubeVersion is %s, and Kubernetes is at %s; "+
			"use a release that fits, or set the cluster file's kubernetesVersion when there is no cluster", wanted, kubernetes)
	}
	return kubernetes, nil
}

// texts returns all that the engine, or tpl, could run.
func texts(c *helm.Chart, values any) []string {
	all := []string{fmt.Sprint(values)}
	for _, member := range family(c) {
		for _, f := range member.Templates {
			all = append(all, string(f.Data))
		}
		for _, f := range member.Files {
			if mayRun(f.Name) {
				all = append(all, string(f.Data))
			}
		}
	}
	return all
}

// mayRun reports whether a chart could give one of its files to tpl.
func mayRun(file string) bool { return path.Dir(file) != "crds" && path.Ext(file) != ".md" }
