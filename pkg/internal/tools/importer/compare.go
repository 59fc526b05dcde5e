package importer

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// compare asks the engine what an adoption would find. It fails only for an entry that cannot be rendered.
func (im *importer) compare(ctx context.Context, added []*Imported) error {
	identity, recipient, err := sops.NewKey()
	if err != nil {
		return err
	}
	wanted, err := im.trialRepository(added, recipient)
	if err != nil {
		return err
	}
	options := im.Engine
	options.AddKeys = func(keys *sops.Keys) error {
		if im.Engine.AddKeys != nil {
			_ = im.Engine.AddKeys(keys) // A file that needs one of these keys reports its own error.
		}
		for _, i := range added {
			for name, key := range i.keys {
				_ = keys.Add(name, key) // Likewise.
			}
		}
		return keys.Add(sops.AgeSuffix, []byte(identity))
	}
	e, err := engine.New(ctx, im.Client, options)
	if err != nil {
		return err
	}
	inspections, failure := e.Inspect(ctx, wanted)
	var errs []error
	for _, i := range added {
		found := inspections[i.Installation]
		switch {
		case failure != nil:
			i.Unknown = failure
		case found.Err != nil && found.Release == nil:
			i.refused = i.explain(found.Err)
			errs = append(errs, i.refused)
		case found.Err != nil:
			i.Unknown = found.Err
		default:
			i.Unknown = im.listDifferences(ctx, i, found)
		}
	}
	return errors.Join(append(errs, ctx.Err())...)
}

// trialRepository returns the repository as it will be, but with the secret values encrypted for a temporary key. The
// user's own key may be on another machine, and the Secret for those values does not exist yet.
func (im *importer) trialRepository(added []*Imported, recipient string) (wanted engine.Wanted, err error) {
	files := overlay.FS{Base: im.files.Base, Top: maps.Clone(im.files.Top)}
	clusterFile := &edit.File{Name: im.clusterFile.Name, Text: im.clusterFile.Text}
	for _, i := range added {
		entry := i.entry
		if len(i.secretVars) > 0 {
			entry.Vars = maps.Clone(entry.Vars)
			maps.Copy(entry.Vars, i.secretVars)
			entry.VarsFrom = entry.VarsFrom[:len(entry.VarsFrom)-1] // Their Secret is the last.
		}
		if len(i.secretValues) > 0 {
			name := path.Join("values", im.before.Name, i.Installation+".sops.yaml")
			content, err := sops.Encrypt(i.secretValues, []string{recipient}, im.Engine.Now())
			if err != nil {
				return wanted, i.explain(err)
			}
			files.Put(name, content)
			if i.Secret != "" {
				entry.ValuesFiles = append(slices.Clip(entry.ValuesFiles), im.fromClusterFile(name))
				entry.ValuesFrom = entry.ValuesFrom[:len(entry.ValuesFrom)-1] // That Secret is the last.
			}
		}
		if err := clusterFile.SetAlone(edit.EntryPath(i.Installation), entry); err != nil {
			return wanted, err
		}
		wanted.Only = append(wanted.Only, i.Installation)
	}
	files.Put(clusterFile.Name, clusterFile.Text)
	wanted.Repository = catalog.Open(files)
	wanted.Cluster, err = wanted.Repository.Cluster(im.before.Name)
	return wanted, err
}

func (im *importer) listDifferences(ctx context.Context, i *Imported, found engine.Inspection) error {
	objects := found.Release.Objects()
	live, err := im.Client.ReadAll(ctx, objects)
	if err != nil {
		return err
	}
	i.Objects = len(live)
	for _, o := range objects {
		i.rendered = append(i.rendered, o.ID)
	}
	if found.Strangers != "" {
		i.note("adoption will ask for an approval, as an old owner is not in this cluster: %s", found.Strangers)
	}
	if found.Differences != "" {
		i.Differences = strings.Split(found.Differences, "\n")
	}
	for _, o := range objects {
		if live[o.ID] == nil && !o.ID.Runs() {
			i.Differences = append(i.Differences, o.ID.String()+" is only in the release, and would be created")
		}
	}
	if len(found.Entries) == 0 {
		i.note("none of its objects exist, so apply would install it anew")
	}
	return im.listOnlyLive(ctx, i, found.Release)
}
