// Package importer writes what Helm, Flux or Argo CD has installed into a repository, for Hopwise to adopt.
// It only reads the cluster.
package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing/fstest"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/kube/cluster"
	"hopwise.dev/hopwise/pkg/internal/model/object"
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
	// Partial lets an import leave out the releases that it cannot take.
	Partial bool

	Client *cluster.Client
	Engine engine.Options
}

// Result is what an import did.
type Result struct {
	// Cluster is the cluster file's name, and File its path.
	Cluster, File string
	// Created is set if that file is new.
	Created  bool
	Releases []*Imported
	// Left says of each release that was left out why it was.
	Left     []error
	Handover Handover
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

	// refused says why the finished entry cannot be rendered.
	refused error

	product string
	version version.Version
	entry   api.Entry
	// rendered has the objects of the release, once it has been compared.
	rendered []object.ID
	// draft is nil if the catalog has the release.
	draft *upstream.Draft
	// values has all the values that the entry's files must give. secretValues is the secret part of them.
	values, secretValues api.Values
	// fromSecrets has the values that the old tool read from Secrets.
	fromSecrets api.Values
	// secretVars has the variables that stay out of the repository, and keys the old tool's keys for SOPS files.
	secretVars map[string]string
	keys       map[string][]byte
	// chartText is the text that is public anyway: the chart's own files, without what may have come from this release,
	// or a folder's repository.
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
	before                      *catalog.Cluster
	catalogBefore, catalogAfter *catalog.Repository
	*checkouts
	// repositoryText is what committedText has found.
	repositoryText *string
	result         Result
	// cleared has the keys of Clear that some release has.
	cleared map[string]bool
}

// Import writes the releases in one step. Unless the request is partial, it writes all of them or none.
func Import(ctx context.Context, request Request, releases []*Installed) (Result, error) {
	sources := &checkouts{byRevision: map[[2]string]checkout{}}
	defer sources.close()
	var left []error
	for {
		im, err := newImporter(request, sources)
		if err != nil {
			return Result{}, err
		}
		added, err := im.addAll(ctx, releases)
		left = append(left, im.result.Left...)
		if err == nil && len(added) > 0 {
			err = im.finish(ctx, added)
		}
		// What the comparison refuses has left its traces in the files, so the others start again.
		releases = nil
		for _, i := range im.result.Releases {
			if i.refused != nil && request.Partial {
				left = append(left, i.refused)
			} else {
				releases = append(releases, i.Installed)
			}
		}
		if len(releases) < len(im.result.Releases) && ctx.Err() == nil {
			continue
		}
		if len(releases) == 0 {
			err = errors.Join(append(left, err)...)
		}
		if err != nil {
			return Result{}, fmt.Errorf("%w\nnothing was written", err)
		}
		im.result.Left = left
		im.result.Handover, err = im.handover(ctx)
		return im.result, err
	}
}

// addAll returns the releases that are new to the cluster file.
func (im *importer) addAll(ctx context.Context, releases []*Installed) (added []*Imported, err error) {
	var errs []error
	for _, installed := range releases {
		i := &Imported{Installed: installed}
		files := maps.Clone(im.files.Top)
		edits := maps.Clone(im.edits)
		if err := im.add(ctx, i); err != nil {
			errs = append(errs, i.explain(err))
			maps.DeleteFunc(im.files.Top, func(name string, _ *fstest.MapFile) bool { return files[name] == nil })
			im.edits = edits
			continue
		}
		if !i.Listed {
			added = append(added, i)
		}
		im.result.Releases = append(im.result.Releases, i)
	}
	if im.Partial {
		im.result.Left = errs
		return added, ctx.Err()
	}
	return added, errors.Join(errs...)
}

func (i *Imported) explain(err error) error {
	return fmt.Errorf("%s: %s", i.Installed, terminal.Indent(strings.ReplaceAll(err.Error(), "\n  ", "\n"), "  "))
}

func newImporter(request Request, sources *checkouts) (*importer, error) {
	root := os.DirFS(request.Root)
	im := &importer{
		Request: request, files: overlay.New(root), edits: map[string][]byte{}, cleared: map[string]bool{}, checkouts: sources,
	}
	return im, im.openClusterFile()
}

func (im *importer) add(ctx context.Context, i *Imported) error {
	if err := im.name(i); err != nil || i.Listed {
		return err
	}
	if i.Folder != "" {
		return im.addFolder(ctx, i)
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
	if err := i.leaveOutOthersObjects(t.output); err != nil {
		return err
	}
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
	if err := im.addRequires(added); err != nil {
		return err
	}
	var drafts []*upstream.Draft
	for _, i := range added {
		entry := i.entry
		if inherited := im.listed(i); inherited != nil && inherited.Spec.Version == entry.Version {
			entry.Version = "" // So that the cluster goes on following its stream.
		}
		if err := im.clusterFile.SetAlone(edit.EntryPath(i.Installation), entry); err != nil {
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
