package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/plan/render/chart"
	"hopwise.dev/hopwise/pkg/internal/plan/render/kustomize"
	"hopwise.dev/hopwise/pkg/internal/plan/render/manifest"
	"hopwise.dev/hopwise/pkg/internal/plan/render/tree"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

const giveRepository = "give --source a checkout of that repository; no login is taken from the cluster"

// filesOf returns the repository that has a folder. That is the repository at hand if it has the folder, unless its history
// shows that it is another one.
func (im *importer) filesOf(ctx context.Context, f *folder) (files fs.FS, inPlace bool, err error) {
	if !fs.ValidPath(f.path) {
		return nil, false, fmt.Errorf("its path %s leads out of its repository\n  correct it", f.path)
	}
	if im.Source != "" {
		files, err = im.checkout(ctx, im.Source, "")
		return files, false, err
	}
	// kustomize takes a folder that has the release inside it for a cycle.
	if _, err := fs.Stat(im.files.Base, f.path); err == nil && f.path != "." && im.mayBeOwnHistory(ctx, f) {
		return im.files.Base, true, nil
	}
	if !remoteAddress.MatchString(f.address) {
		return nil, false, fmt.Errorf("its files cannot be fetched: %s\n  %s", cmp.Or(f.missing, "its source is no URL"), giveRepository)
	}
	if files, err = im.checkout(ctx, f.address, f.revision); err != nil {
		return nil, false, fmt.Errorf("fetching its files: %s\n  %s", terminal.Cause(err), giveRepository)
	}
	return files, false, nil
}

// mayBeOwnHistory is false if the repository at hand has commits, and lacks the one that the old tool applied.
func (im *importer) mayBeOwnHistory(ctx context.Context, f *folder) bool {
	if _, err := im.checkout(ctx, im.Root, "HEAD"); err != nil || !f.isApplied {
		return true
	}
	_, err := im.checkout(ctx, im.Root, f.revision)
	return err == nil
}

// checkouts has the repositories that an import has read, since many releases come from the same few.
type checkouts struct {
	byRevision map[[2]string]checkout
	sources    []*source.Source
}

type checkout struct {
	files fs.FS
	err   error
}

func (c *checkouts) checkout(ctx context.Context, address, revision string) (fs.FS, error) {
	key := [2]string{address, revision}
	found, known := c.byRevision[key]
	if !known {
		found.files, found.err = c.pull(ctx, source.Options{Repo: address, Ref: revision})
		c.byRevision[key] = found
	}
	return found.files, found.err
}

func (c *checkouts) pull(ctx context.Context, options source.Options) (fs.FS, error) {
	repository, err := source.Open(options)
	if err != nil {
		return nil, err
	}
	c.sources = append(c.sources, repository)
	snapshot, err := repository.Pull(ctx)
	if err != nil {
		return nil, errors.New(terminal.Cause(err)) // Not wrapped, so it is not mistaken for a missing file.
	}
	return snapshot.Files, nil
}

func (c *checkouts) close() {
	for _, repository := range c.sources {
		_ = repository.Close() // It was only read.
	}
}

// resources returns what a kustomization must list to have the folder: the folder itself, or else its files. It leaves out a
// file with only the old tool's objects, as that is going to be removed.
func (f *folder) resources(files fs.FS) (resources []string, err error) {
	repository := tree.New(files)
	if kustomize.File(repository, f.path) != "" {
		return []string{f.path}, nil
	}
	if chart.Is(repository, f.path) {
		return nil, errors.New("it is a chart, and its status does not say so yet\n  import it once it has been synced")
	}
	err = fs.WalkDir(files, f.path, func(name string, entry fs.DirEntry, err error) error {
		inFolder := strings.TrimPrefix(name, f.path+"/")
		switch {
		case err != nil, name == f.path:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() && f.nests && kustomize.File(repository, name) != "":
			resources = append(resources, name)
			return fs.SkipDir
		case entry.IsDir(), !f.takes(inFolder):
		case path.Ext(name) == ".jsonnet":
			return fmt.Errorf("%s is Jsonnet, which Hopwise does not run\n  commit its output, and add that with hopwise add", name)
		case hasOwnObjects(repository, name):
			resources = append(resources, name)
		}
		return nil
	})
	if err == nil && len(resources) == 0 {
		err = fmt.Errorf("%s has no manifests but the old tool's own\n  import what those install", f.path)
	}
	return resources, err
}

// arePlain reports whether some resources are all files with none of the old tool's objects.
func arePlain(files fs.FS, resources []string) bool {
	repository := tree.New(files)
	return !slices.ContainsFunc(resources, func(name string) bool {
		data, err := repository.Read(name)
		docs, _ := manifest.Parse(name, data) // Rendering reports a fault.
		return err != nil || slices.ContainsFunc(docs, isToolDoc)
	})
}

func isToolDoc(doc *manifest.Doc) bool { return gitops.IsToolObject(object.IDOf(&doc.Unstructured)) }

// manifestsIn returns the files that a component would take from a folder.
func manifestsIn(files fs.FS, dir string) (names []string) {
	_ = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (isYAML(name) || path.Ext(name) == ".json" || path.Ext(name) == ".tmpl") {
			names = append(names, name)
		}
		return err
	})
	return names
}

// hasOwnObjects reports whether a file has any object that is not the old tool's. A file that cannot be parsed may have.
func hasOwnObjects(repository *tree.Tree, name string) bool {
	data, err := repository.Read(name)
	if err != nil {
		return true
	}
	docs, err := manifest.Parse(name, data)
	if err != nil {
		return bytes.Contains(data, []byte("apiVersion")) // Values and settings lie beside manifests too.
	}
	return slices.ContainsFunc(docs, func(doc *manifest.Doc) bool { return !isToolDoc(doc) })
}

// committedText returns the text of the manifests that the repository has already. A file that git does not have may well
// be a decrypted one.
func (im *importer) committedText(ctx context.Context) string {
	if im.repositoryText == nil {
		im.repositoryText = new(string)
		if files, err := im.checkout(ctx, im.Root, "HEAD"); err == nil {
			*im.repositoryText = manifestText(files, ".")
		}
	}
	return *im.repositoryText
}

// manifestText returns the text of the YAML files under a folder. It leaves out hidden folders, and the catalog.
func manifestText(files fs.FS, dir string) string {
	var text strings.Builder
	_ = fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What cannot be read mentions nothing.
		}
		if entry.IsDir() && name != dir && (strings.HasPrefix(entry.Name(), ".") || name == "releases") {
			return fs.SkipDir
		}
		if isYAML(name) {
			data, _ := yamlfile.Read(files, name)
			text.Write(data)
			text.WriteByte('\n')
		}
		return nil
	})
	return text.String()
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }
