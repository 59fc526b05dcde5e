package importer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/fields"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

const fluxSources = "source.toolkit.fluxcd.io"

// fluxChart returns what a HelmRelease says of its chart. A path in git tells neither name nor version.
func fluxChart(r gitops.Reconciler) (name, chartVersion string) {
	if history := object.Maps(r.Content.Object, "status", "history"); len(history) > 0 {
		return object.Text(history[0], "chartName"), object.Text(history[0], "chartVersion")
	}
	if r.Spec("chart", "spec", "sourceRef", "kind") != "HelmRepository" {
		return "", ""
	}
	return r.Spec("chart", "spec", "chart"), exact(r.Spec("chart", "spec", "version"))
}

// exact returns text if it is an exact version, and "" otherwise, as for a range.
func exact(text string) string {
	if _, err := version.ParseWritten(text); err != nil {
		return ""
	}
	return text
}

func (im *importer) fluxOrigin(ctx context.Context, i *Imported) (*origin, error) {
	o := &origin{}
	namespace := i.Reconciler.Namespace
	spec := mapAt(i.Reconciler.Content.Object, "/spec/chart/spec")
	ref := mapAt(spec, "/sourceRef")
	if ref == nil {
		ref = mapAt(i.Reconciler.Content.Object, "/spec/chartRef")
	}
	source, err := im.fluxSource(ctx, o, ref, namespace)
	if source != nil && source.GetKind() == "HelmChart" {
		spec = mapAt(source.Object, "/spec")
		source, err = im.fluxSource(ctx, o, mapAt(spec, "/sourceRef"), source.GetNamespace())
	}
	for _, name := range textsAt(spec, "/valuesFiles") {
		// In git, values files are named from the repository's top.
		o.valuesFiles = append(o.valuesFiles, strings.TrimPrefix(path.Clean(name), path.Clean(object.Text(spec, "chart"))+"/"))
	}
	o.needsFiles = len(o.valuesFiles) > 0
	if source == nil {
		return o, err
	}
	chartVersion := cmp.Or(i.Version, exact(object.Text(spec, "version")))
	o.request = fluxRequest(source, object.Text(spec, "chart"), chartVersion)
	if o.request.Source == "" {
		o.missing = fmt.Sprintf("Hopwise cannot read a %s", source.GetKind())
	}
	o.request.PlainHTTP = valueAt(source.Object, "/spec/insecure") == true
	return o, nil
}

// fluxSource reads a Flux source. If the source is missing or forbidden, it returns nil and puts the reason in
// o.missing. That is not an error, as Helm's record may be enough.
func (im *importer) fluxSource(
	ctx context.Context, o *origin, ref map[string]any, namespace string,
) (*unstructured.Unstructured, error) {
	id := object.ID{
		Group: fluxSources, Kind: object.Text(ref, "kind"),
		Namespace: cmp.Or(object.Text(ref, "namespace"), namespace), Name: object.Text(ref, "name"),
	}
	if id.Kind == "" || id.Name == "" {
		o.missing = "it names no source"
		return nil, nil
	}
	source, err := im.Client.Read(ctx, id, "")
	if apierrors.IsForbidden(err) {
		o.missing = "you may not read " + id.String()
		return nil, nil
	}
	o.missing = id.String() + " does not exist"
	return source, err
}

func fluxRequest(source *unstructured.Unstructured, chart, chartVersion string) upstream.Request {
	text := func(path ...string) string { return object.Text(source.Object, path...) }
	address := text("spec", "url")
	// A revision is written as in main@sha1:HASH.
	tag, digest, _ := strings.Cut(text("status", "artifact", "revision"), "@")
	switch source.GetKind() {
	case "HelmRepository":
		return inRepository(address, chart, chartVersion)
	case "OCIRepository":
		if pinned := text("spec", "ref", "digest"); pinned != "" {
			return upstream.Request{Source: address + "@" + pinned, Ref: pinned}
		}
		released, _, _ := strings.Cut(chartVersion, "+") // Flux adds the digest.
		return upstream.Request{Source: address, Ref: cmp.Or(tag, text("spec", "ref", "tag")), Version: released}
	case "GitRepository":
		_, commit, _ := strings.Cut(cmp.Or(digest, tag), ":")
		ref := func(key string) string { return text("spec", "ref", key) }
		return inGit(address, cmp.Or(commit, ref("commit"), ref("name"), ref("tag"), ref("branch")), chart)
	}
	return upstream.Request{}
}

func valueAt(content map[string]any, pointer string) any {
	value, _ := fields.At(content, pointer)
	return value
}

func mapAt(content map[string]any, pointer string) map[string]any {
	value, _ := valueAt(content, pointer).(map[string]any)
	return value
}

func textsAt(content map[string]any, pointer string) (texts []string) {
	items, _ := valueAt(content, pointer).([]any)
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}
