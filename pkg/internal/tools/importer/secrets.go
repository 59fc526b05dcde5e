package importer

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// findSecrets picks the values that came from a Secret, look like a password, or reach a Secret. It also picks the
// values that repeat such a password.
func (im *importer) findSecrets(ctx context.Context, i *Imported) error {
	t, err := im.newTracer(ctx, i)
	if err != nil {
		return err
	}
	i.secretValues = api.Values{}
	take := func(l leaf) { mergeInto(i.secretValues, l.unit().only(i.values)) }
	var rest []leaf
	for _, l := range leavesOf(i.values) {
		if l.looksSecret() || l.in(i.fromSecrets) != nil {
			take(l)
		} else {
			rest = append(rest, l)
		}
	}
	for _, l := range t.reachingSecrets(rest) {
		take(l)
	}
	passwords := append(passwordsOf(i.secretValues), passwordsOf(i.fromSecrets)...)
	for _, l := range leavesOf(i.values) {
		if containsAny(l.text(), passwords) {
			take(l)
		}
	}
	for _, l := range leavesOf(i.secretValues) {
		i.SecretPaths = append(i.SecretPaths, l.unit().String())
	}
	i.SecretPaths = slices.Compact(i.SecretPaths)
	return ctx.Err() // A rendering that was cut short has told nothing.
}

func secretName(installation string) string { return installation + "-secret-values" }

// Secrets returns, as manifests, the Secrets with the values that an import without recipients leaves out. It writes nothing.
func Secrets(ctx context.Context, request Request, releases []*Installed) (manifests []byte, err error) {
	im, err := newImporter(request)
	if err != nil {
		return nil, err
	}
	for _, installed := range releases {
		i := &Imported{Installed: installed}
		if err = im.name(i); err == nil && !i.Listed {
			err = fmt.Errorf("%s has no entry for it\n  import it first, without --print-secrets", im.before.File)
		}
		if err == nil {
			err = im.read(ctx, i)
		}
		if err != nil {
			return nil, i.explain(err)
		}
		if len(i.secretValues) > 0 {
			manifest, err := i.secretManifest()
			if err != nil {
				return nil, err
			}
			manifests = append(append(manifests, manifest...), '\n')
		}
	}
	return manifests, nil
}

func (i *Imported) secretManifest() ([]byte, error) {
	values, err := edit.YAML(i.secretValues)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{
		"apiVersion": "v1", "kind": "Secret",
		"metadata": map[string]string{"name": secretName(i.Installation), "namespace": i.Namespace},
		"data":     map[string]string{"values.yaml": base64.StdEncoding.EncodeToString(values)},
	})
}
