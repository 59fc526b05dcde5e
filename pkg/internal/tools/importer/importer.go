// Package importer writes what Helm, Flux or Argo CD has installed into a repository, for Hopwise to adopt.
// It only reads the cluster.
package importer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// Request says where to write, and how.
type Request struct {
	// Root is the repository's folder, and Cluster the name of a cluster file, which need not exist.
	Root, Cluster string
	// Recipients are age recipients. If there are none, secret values stay out of the repository.
	Recipients []string
	// Clear has keys whose values are written in the clear, whatever they reach.
	Clear []string
	// These replace what the cluster says of a single release.
	Source, Product, Version string
	PlainHTTP                bool

	Client *cluster.Client
	Engine engine.Options
}

// Result is what an import did.
type Result struct {
	// Cluster is the cluster file's name, and File its path.
	Cluster, File string
	// Created is set if that file is new.
	Created bool
	// KeySecret names the Secret that must hold the key, if any values were encrypted.
	KeySecret string
	Releases  []*Imported
}

// Imported is one release, and what became of it.
type Imported struct {
	*Installed
	// Installation is the name of the release's entry. Listed is set if the cluster file already had that entry, so
	// nothing was done.
	Installation string
	Listed       bool
	// Dir is the release's folder. Origin is where its chart came from, or "" if the catalog already had the release.
	Dir, Origin string
	// ValuesFile and EncryptedFile are "" if no such file was written.
	ValuesFile, EncryptedFile string
	// SecretPaths say which values are secret. Secret names the Secret that must hold them, if no file does.
	SecretPaths []string
	Secret      string
	// Notes name what was not carried over, or needs a look.
	Notes []string
	// Differences lists how the release differs from the live objects. Unknown says why there was no comparison.
	Differences []string
	Unknown     error
	// Objects counts the live objects that were compared.
	Objects int

	product string
	version version.Version
	entry   api.Entry
	// draft is nil if the catalog has the release.
	draft *upstream.Draft
	// values has all the values that the entry's files must give. secretValues is the secret part of them.
	values, secretValues api.Values
	// fromSecrets has the values that the old tool read from Secrets.
	fromSecrets api.Values
	// chartText is the text of the chart's own files, without what may have come from this release.
	chartText string
	// referenced has the values that the entry's valuesFrom gives.
	referenced api.Values
}

func (i *Imported) note(format string, args ...any) {
	i.Notes = append(i.Notes, fmt.Sprintf(format, args...))
}

// importer holds the state of one import. Until the import ends, all that it writes stays in memory.
type importer struct {
	Request
	files overlay.FS
	// edits are the files that belong to no release, by their paths.
	edits       map[string][]byte
	clusterFile *edit.File
	// before is the cluster as it was.
	before *catalog.Cluster
	result Result
	// cleared has the keys of Clear that some release has.
	cleared map[string]bool
}

// Import writes all of the releases, or none.
func Import(ctx context.Context, request Request, releases []*Installed) (Result, error) {
	im, err := newImporter(request)
	if err != nil {
		return Result{}, err
	}
	var errs []error
	var added []*Imported
	for _, installed := range releases {
		i := &Imported{Installed: installed}
		if err := im.add(ctx, i); err != nil {
			errs = append(errs, i.explain(err))
		} else if !i.Listed {
			added = append(added, i)
		}
		im.result.Releases = append(im.result.Releases, i)
	}
	if len(errs) == 0 && len(added) > 0 {
		errs = append(errs, im.finish(ctx, added))
	}
	if err := errors.Join(errs...); err != nil {
		return Result{}, fmt.Errorf("%w\nnothing was written", err)
	}
	return im.result, nil
}

func (i *Imported) explain(err error) error {
	return fmt.Errorf("%s: %s", i.Installed, terminal.Indent(strings.ReplaceAll(err.Error(), "\n  ", "\n"), "  "))
}

func newImporter(request Request) (*importer, error) {
	im := &importer{Request: request, files: overlay.New(os.DirFS(request.Root)), edits: map[string][]byte{}, cleared: map[string]bool{}}
	return im, im.openClusterFile()
}

func (im *importer) add(ctx context.Context, i *Imported) error {
	if err := im.name(i); err != nil || i.Listed {
		return err
	}
	if err := im.read(ctx, i); err != nil {
		return err
	}
	t, err := im.newTracer(ctx, i)
	if err != nil {
		return err
	}
	if err := im.dropUnreadFiles(ctx, i, t); err != nil {
		return err
	}
	if err := im.readChart(i, t); err != nil {
		return err
	}
	if err := im.findSecrets(ctx, i, t); err != nil {
		return err
	}
	if err := im.blankDefaults(i); err != nil {
		return err
	}
	im.dropSecretPatches(i)
	return im.addValuesFiles(i)
}

// read finds a release's chart and values.
func (im *importer) read(ctx context.Context, i *Imported) error {
	if i.Fault != nil {
		return i.Fault
	}
	o, err := im.originOf(ctx, i)
	if err != nil {
		return err
	}
	if err := im.findChart(ctx, i, o); err != nil {
		return err
	}
	if err := im.readValues(ctx, i, o); err != nil {
		return err
	}
	im.takeBlankedDefaults(i)
	return nil
}

// finish compares before it writes, so that a release which cannot be rendered leaves nothing behind.
func (im *importer) finish(ctx context.Context, added []*Imported) error {
	if err := im.checkCleared(); err != nil {
		return err
	}
	if err := im.compare(ctx, added); err != nil {
		return err
	}
	var drafts []*upstream.Draft
	for _, i := range added {
		entry := i.entry
		if inherited := im.listed(i); inherited != nil && inherited.Spec.Version == entry.Version {
			entry.Version = "" // So that the cluster goes on following its stream.
		}
		if err := im.clusterFile.AddEntry(i.Installation, entry); err != nil {
			return err
		}
		if i.draft != nil {
			drafts = append(drafts, i.draft)
		}
	}
	if err := im.addDecryption(added); err != nil {
		return err
	}
	im.edits[im.clusterFile.Name] = im.clusterFile.Text
	return upstream.Write(ctx, im.Root, drafts, im.edits)
}
