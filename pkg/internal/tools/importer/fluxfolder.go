package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// kustomizationSpec is what Hopwise takes of a Flux Kustomization.
type kustomizationSpec struct {
	TargetNamespace, NamePrefix, NameSuffix string
	Components, BuildMetadata               []string
	Images                                  []api.Image
	Patches                                 []api.KustomizePatch
	Decryption                              struct{ SecretRef struct{ Name string } }
	PostBuild                               postBuild
}

type postBuild struct {
	Substitute         map[string]string
	SubstituteStrategy string
	SubstituteFrom     []struct {
		Kind, Name string
		Optional   bool
	}
}

func (im *importer) fluxFolder(ctx context.Context, i *Imported) (*folder, error) {
	r := i.Reconciler
	var spec kustomizationSpec
	if err := convert(r.Content.Object["spec"], &spec); err != nil {
		return nil, fmt.Errorf("the spec of %s: %w", r.ID, err)
	}
	f := &folder{path: i.Folder, takes: isYAML, nests: true, overlay: kustomization{
		Namespace: spec.TargetNamespace, NamePrefix: spec.NamePrefix, NameSuffix: spec.NameSuffix,
		Components: spec.Components, BuildMetadata: spec.BuildMetadata, Images: spec.Images,
	}}
	// A patch for the old tool's own objects has nothing left to patch.
	i.entry.Patches = slices.DeleteFunc(spec.Patches, func(p api.KustomizePatch) bool {
		return p.Target != nil && (strings.HasSuffix(p.Target.Group, "fluxcd.io") || p.Target.Kind == gitops.HelmRelease.Kind)
	})
	if err := i.addCommonMetadata(); err != nil {
		return nil, err
	}
	i.noteSettings(mapAt(r.Content.Object, "/spec"), "spec", kustomizationSettings)
	if err := im.readKeys(ctx, i, spec.Decryption.SecretRef.Name); err != nil {
		return nil, err
	}
	if err := im.readVars(ctx, i, spec.PostBuild); err != nil {
		return nil, err
	}

	o := &origin{}
	source, err := im.fluxSource(ctx, o, mapAt(r.Content.Object, "/spec/sourceRef"), r.Namespace)
	switch {
	case source == nil:
		f.missing = o.missing
	case source.GetKind() != "GitRepository":
		f.missing = "Hopwise reads manifests only from git, and not from " + object.IDOf(source).String()
	default:
		f.address = object.Text(source.Object, "spec", "url")
		f.revision = fluxRequest(source, "", "").Ref
	}
	// A revision is written as in main@sha1:HASH.
	if _, commit, found := strings.Cut(object.Text(r.Content.Object, "status", "lastAppliedRevision"), "sha1:"); found {
		f.revision = commit
		f.isApplied = true
	}
	return f, err
}

// readKeys reads the keys with which a Kustomization decrypts.
func (im *importer) readKeys(ctx context.Context, i *Imported, secretName string) error {
	if secretName == "" {
		return nil
	}
	id := object.ID{Kind: object.Secret.Kind, Namespace: i.Reconciler.Namespace, Name: secretName}
	holder, err := im.Client.Read(ctx, id, "v1")
	if holder == nil {
		i.note("not carried over: the keys of %s, which does not exist", id)
		return err
	}
	i.keys = map[string][]byte{}
	for _, key := range slices.Sorted(maps.Keys(mapAt(holder.Object, "/data"))) {
		if strings.HasSuffix(key, sops.AgeSuffix) || strings.HasSuffix(key, sops.PGPSuffix) {
			i.keys[id.Namespace+"."+id.Name+"."+key], _ = object.Data(holder, key)
		} else {
			i.note("not carried over: the key %s of %s; a cloud KMS or Vault needs the agent's key service", key, id)
		}
	}
	return nil
}

// readVars gives the entry a Kustomization's variables. As in Flux, nothing is substituted if there are none.
func (im *importer) readVars(ctx context.Context, i *Imported, from postBuild) error {
	for _, item := range from.SubstituteFrom {
		id := object.ID{Kind: item.Kind, Namespace: i.Reconciler.Namespace, Name: item.Name}
		holder, err := im.Client.Read(ctx, id, "v1")
		if err != nil {
			return err
		}
		if holder == nil && item.Optional {
			i.note("not carried over: the optional variables of %s, which does not exist", id)
			continue
		}
		named := reference{ID: id}.forEntry(i.Namespace)
		i.entry.VarsFrom = append(i.entry.VarsFrom, api.VarsFrom{Secret: named.Secret, ConfigMap: named.ConfigMap})
	}
	i.entry.Substitute = len(from.Substitute)+len(i.entry.VarsFrom) > 0 || from.SubstituteStrategy == "Always"
	i.entry.Vars = map[string]string{}
	for name, value := range from.Substitute {
		// Flux needs a variable that is a quote to keep a number text. Here that quote would become part of the text.
		if value == `"` || value == `'` {
			value = ""
		}
		i.entry.Vars[name] = strings.ReplaceAll(value, "\n", "")
	}
	return nil
}

// findSecretVars takes out of the entry each variable for which there is no reason to write it in the clear. A parent
// Kustomization may have filled it in from a Secret.
func (im *importer) findSecretVars(ctx context.Context, i *Imported) error {
	var names, inSecrets strings.Builder
	for _, id := range i.Reconciler.Inventory() {
		names.WriteString(id.String() + "\n")
		if id.GroupKind() != object.Secret || len(i.entry.Vars) == 0 {
			continue
		}
		live, err := im.Client.Read(ctx, id, "v1")
		if err != nil {
			return err
		}
		if live != nil {
			inSecrets.WriteString(strings.Join(secret.Texts(secret.DataOf(live.Object)), "\n") + "\n")
		}
	}
	i.secretVars = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(i.entry.Vars)) {
		value := i.entry.Vars[name]
		isKnown := isAmount(value) || secret.Mentions(i.chartText, value) || secret.Mentions(names.String(), value)
		isPublic := value == "" || (isKnown && !secret.Mentions(inSecrets.String(), value))
		if strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{") {
			i.note("the variable %s stays text here; where it stands for a list or a map, write that in the manifest, or as a patch", name)
		}
		if !im.isCleared("vars."+name) && !isPublic {
			i.secretVars[name] = value
			i.SecretPaths = append(i.SecretPaths, "vars."+name)
			delete(i.entry.Vars, name)
		}
	}
	if len(i.secretVars) > 0 {
		i.Secret = varsSecretName(i.Installation)
		i.entry.VarsFrom = append(i.entry.VarsFrom, api.VarsFrom{Secret: i.Secret})
	}
	return nil
}

func varsSecretName(installation string) string { return installation + "-secret-vars" }
