package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/intstr"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
)

// argoSource is what Hopwise takes of an Application's source that is no chart.
type argoSource struct {
	RepoURL   string
	Plugin    map[string]any
	Directory struct {
		Recurse          bool
		Include, Exclude string
	}
	Kustomize struct {
		Namespace, NamePrefix, NameSuffix           string
		Images, Components                          []string
		CommonLabels, CommonAnnotations             map[string]string
		LabelWithoutSelector, LabelIncludeTemplates bool
		Patches                                     []api.KustomizePatch
		Replicas                                    []struct {
			Name  string
			Count intstr.IntOrString
		}
	}
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{40}$`)

func argoFolder(i *Imported) (*folder, error) {
	r := *i.Reconciler
	if len(r.Sources()) > 1 {
		return nil, errors.New("it has several sources, and none is a chart\n  add them with hopwise add, and adopt it by hand")
	}
	var source argoSource
	if err := convert(r.Sources()[0], &source); err != nil {
		return nil, fmt.Errorf("the source of %s: %w", r.ID, err)
	}
	if source.Plugin != nil || object.Text(r.Content.Object, "status", "sourceType") == "Plugin" {
		return nil, errors.New("a plugin builds it, which Hopwise does not run\n  commit its output, and add that with hopwise add")
	}
	f := &folder{address: source.RepoURL, missing: "the Application names no git repository", path: i.Folder, revision: argoRevision(r, 0)}
	f.isApplied = commitHash.MatchString(f.revision)
	if strings.HasPrefix(f.address, "oci://") {
		f.address = ""
	}
	include, includeErr := glob.Compile(cmp.Or(source.Directory.Include, "*"))
	exclude, excludeErr := glob.Compile(source.Directory.Exclude)
	if err := errors.Join(includeErr, excludeErr); err != nil {
		return nil, fmt.Errorf("the include or exclude of %s: %w", r.ID, err)
	}
	f.takes = func(name string) bool {
		isManifest := isYAML(name) || path.Ext(name) == ".json" || path.Ext(name) == ".jsonnet"
		inReach := source.Directory.Recurse || !strings.Contains(name, "/")
		isExcluded := source.Directory.Exclude != "" && exclude.Match(name)
		return isManifest && inReach && include.Match(name) && !isExcluded
	}

	k := source.Kustomize
	f.overlay = kustomization{
		Namespace: k.Namespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix,
		Components: k.Components, CommonAnnotations: k.CommonAnnotations,
	}
	if len(k.CommonLabels) > 0 {
		f.overlay.Labels = []labelSet{{Pairs: k.CommonLabels, IncludeSelectors: !k.LabelWithoutSelector, IncludeTemplates: k.LabelIncludeTemplates}}
	}
	for _, written := range k.Images {
		f.overlay.Images = append(f.overlay.Images, parseImage(written))
	}
	for _, replicas := range k.Replicas {
		f.overlay.Replicas = append(f.overlay.Replicas, replicaCount{Name: replicas.Name, Count: int64(replicas.Count.IntValue())})
	}
	i.entry.Patches = k.Patches
	i.noteSettings(mapAt(r.Content.Object, "/spec"), "spec", argoSettings)
	return f, nil
}

// parseImage reads an image as kustomize edit set image does: [NAME=]NEW[:TAG][@DIGEST].
func parseImage(written string) (image api.Image) {
	name, reference, isRenamed := strings.Cut(written, "=")
	if !isRenamed {
		reference = written
	}
	reference, image.Digest, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(reference, ":"); colon > strings.LastIndex(reference, "/") {
		image.NewTag = reference[colon+1:]
		reference = reference[:colon]
	}
	image.Name = reference
	if isRenamed {
		image.Name = name
		image.NewName = reference
	}
	return image
}
