package importer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/kube/gitops"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

// folder is what a Kustomization or an Application builds.
type folder struct {
	// address is "" if the source is no git repository, or is not known. missing then says why.
	address, missing string
	// revision is what was last applied. isApplied is set if that is known, and is not just what the spec asks for.
	revision  string
	isApplied bool
	path      string
	// takes picks the files of a folder that has no kustomization, by their paths in it.
	takes func(name string) bool
	// nests is set if a subfolder's kustomization stands for that subfolder.
	nests bool
	// overlay is what the old tool lays over the folder. Its components are relative to the folder.
	overlay kustomization
}

// isFolder reports whether a reconciler installs manifests of its own.
func isFolder(r gitops.Reconciler) bool {
	return r.GroupKind() != gitops.ApplicationSet && !hasChart(r) && mayHaveOwnObjects(r)
}

// mayHaveOwnObjects is false if a reconciler lists nothing but Namespaces, the old tool and that tool's objects.
func mayHaveOwnObjects(r gitops.Reconciler) bool {
	isTheTool := installsTheTool(r)
	inventory := r.Inventory()
	return inventory == nil || slices.ContainsFunc(inventory, func(id object.ID) bool {
		isPartOfTool := isTheTool && (id.Namespace == "" || id.Namespace == r.Namespace)
		return !gitops.IsToolObject(id) && !id.Shared() && !isPartOfTool
	})
}

// installsTheTool reports whether a reconciler installs Flux or Argo CD itself.
func installsTheTool(r gitops.Reconciler) bool {
	return slices.ContainsFunc(r.Inventory(), func(id object.ID) bool {
		return id.GroupKind() == object.CRD && (strings.HasSuffix(id.Name, ".toolkit.fluxcd.io") || id.Name == "applications.argoproj.io")
	})
}

func installedFolder(r gitops.Reconciler) *Installed {
	i := &Installed{Name: r.Name, Reconciler: &r, Tool: Flux, Namespace: r.Spec("targetNamespace"), Folder: r.Spec("path")}
	if r.GroupKind() == gitops.Application {
		i.Tool = ArgoCD
		i.Namespace = r.Spec("destination", "namespace")
		i.Folder = object.Text(r.Sources()[0], "path")
	}
	i.Folder = path.Clean(strings.TrimLeft(i.Folder, "/"))
	for _, id := range r.Inventory() {
		if !gitops.IsToolObject(id) {
			i.Namespace = cmp.Or(i.Namespace, id.Namespace)
		}
	}
	// Hopwise creates an entry's namespace, so objects with none get a namespace that is there anyway.
	i.Namespace = cmp.Or(i.Namespace, "default")
	if installsTheTool(r) {
		i.Fault = fmt.Errorf("it installs %s itself, beside other objects\n  add those with hopwise add, and adopt them by hand", i.Tool)
	}
	return i
}

// folderVersion is the version of a folder's release, as a folder has none of its own.
const folderVersion = "1.0.0"

// folderHeader starts a header.
const folderHeader = "# Imported from "

func (im *importer) readFolder(ctx context.Context, i *Imported) (*folder, error) {
	if i.Fault != nil {
		return nil, i.Fault
	}
	if i.Tool == Flux {
		return im.fluxFolder(ctx, i)
	}
	return argoFolder(i)
}

// addFolder gives a folder a release, which does what the old tool did.
func (im *importer) addFolder(ctx context.Context, i *Imported) error {
	f, err := im.readFolder(ctx, i)
	if err != nil {
		return err
	}
	files, inPlace, err := im.filesOf(ctx, f)
	if err != nil {
		return err
	}
	if _, err := fs.Stat(files, f.path); err != nil {
		return fmt.Errorf("its repository has no %s\n  %s", f.path, giveRepository)
	}
	i.chartText = im.committedText(ctx)
	if !inPlace && im.Source == "" {
		i.chartText += manifestText(files, ".")
	}
	im.dropSecretPatches(i)
	if err := im.findSecretVars(ctx, i); err != nil {
		return err
	}
	if i.version, err = version.ParseWritten(cmp.Or(im.Version, folderVersion)); err != nil {
		return err
	}

	content, err := i.releaseFiles(ctx, files, f, inPlace)
	if err == nil && !inPlace {
		err = im.refuseClearSecrets(content)
	}
	if err != nil {
		return err
	}
	i.entry.Patches = nil // They are in the kustomization now, where one may match nothing, as under the old tool.
	i.Origin = f.path + " of " + withoutLogin(cmp.Or(im.Source, f.address))
	if inPlace {
		i.Origin = f.path + ", which is used where it is"
	}
	return im.placeFolder(i, content)
}

// releaseFiles returns the files of a folder's release. Plain manifests stay plain where they can, as kustomize takes no hook
// that has only a generateName.
func (i *Imported) releaseFiles(ctx context.Context, files fs.FS, f *folder, inPlace bool) (map[string][]byte, error) {
	const toTop = "../../.."
	resources, err := f.resources(files)
	if err != nil {
		return nil, err
	}
	isPlain := len(i.entry.Patches) == 0 && reflect.DeepEqual(f.overlay, kustomization{}) && arePlain(files, resources)
	switch {
	case isPlain && inPlace && slices.Equal(resources, manifestsIn(files, f.path)):
		return i.plainRelease(path.Join(toTop, f.path))
	case inPlace:
		return i.kustomizationFor(resources, f, toTop)
	case !isPlain:
		return i.copyOf(ctx, files, resources, f)
	}
	content, err := i.plainRelease(copyDir)
	if err != nil {
		return nil, err
	}
	return content, copyFiles(content, files, resources)
}

// plainRelease returns a release.yaml whose one component is a folder.
func (i *Imported) plainRelease(dir string) (map[string][]byte, error) {
	text, err := edit.YAML(map[string]any{"components": []api.Component{{Name: "manifests", Path: dir}}})
	return map[string][]byte{releaseFile: append([]byte(i.header()+"\n"), text...)}, err
}

const releaseFile = "release.yaml"

// header is the first line of the file that import writes for a folder. It says whose release that is.
func (i *Installed) header() string { return folderHeader + i.Reconciler.String() + "." }

// placeFolder chooses the product, and writes its release unless the catalog has the same one. A cluster that builds the
// folder in another way gets a product of its own.
func (im *importer) placeFolder(i *Imported, content map[string][]byte) (err error) {
	products := []string{i.Installation, asName(i.Installation + "-" + im.before.Name)}
	if im.Product != "" {
		products = []string{im.Product}
	}
	for _, i.product = range products {
		i.Dir = path.Join("releases", i.product, i.version.String())
		im.startEntry(i)
		if im.hasFiles(i.Dir, content) {
			i.Origin = ""
			return nil
		}
		_, productErr := fs.Stat(im.files, path.Dir(i.Dir))
		_, releaseErr := fs.Stat(im.files, i.Dir)
		if productErr == nil && (im.Product == "" || releaseErr == nil) {
			continue
		}
		for name, data := range content {
			im.put(path.Join(i.Dir, name), data)
		}
		return nil
	}
	return fmt.Errorf("%s exists, and is something else\n  give --product a name of its own, or --version another version", i.Dir)
}

func (im *importer) hasFiles(dir string, content map[string][]byte) bool {
	for name, want := range content {
		if has, err := fs.ReadFile(im.files, path.Join(dir, name)); err != nil || !bytes.Equal(withUnixLines(has), withUnixLines(want)) {
			return false
		}
	}
	return true
}

// convert fills one type from another that has the same JSON.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
