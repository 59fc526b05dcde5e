package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/object"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/edit"
)

const keySecret = "sops-keys"

var (
	newClusterName = regexp.MustCompile(`^([a-zA-Z0-9][\w.-]*/)*[a-zA-Z0-9][\w.-]*$`)
	notInName      = regexp.MustCompile(`[^a-z0-9]+`)
)

// openClusterFile reads the cluster file. It starts a new file if there is none of that name.
func (im *importer) openClusterFile() error {
	known, err := catalog.Open(im.files).ClusterNames()
	if err != nil {
		return err
	}
	named := func(full string) bool { return im.Cluster == "" || full == im.Cluster || path.Base(full) == im.Cluster }
	if !slices.ContainsFunc(known, named) {
		if err := im.startClusterFile(); err != nil {
			return err
		}
	}
	im.catalogBefore = catalog.Open(im.files)
	if im.before, err = im.catalogBefore.Cluster(im.Cluster); err != nil {
		return err
	}
	im.result.Cluster = im.before.Name
	im.result.File = im.before.File
	im.clusterFile, err = edit.Read(im.files, im.before.File)
	return err
}

func (im *importer) startClusterFile() error {
	switch ext := path.Ext(im.Cluster); {
	case im.Cluster == "":
		return errors.New("there is no cluster file\n  give this cluster a name with --cluster, and import writes one")
	case !newClusterName.MatchString(im.Cluster), ext == ".yaml", ext == ".yml":
		return fmt.Errorf("%q cannot be a cluster's name\n  give the file's name alone, as in prod or eu/prod", im.Cluster)
	}
	file := "clusters/" + im.Cluster + ".yaml"
	if _, err := fs.Lstat(im.files, file); err == nil {
		return fmt.Errorf("%s exists, and is no cluster file\n  give --cluster another name", file)
	}
	im.result.Created = true
	im.files.Put(file, []byte("products: {}\n"))
	return nil
}

// asName makes a name fit for a product or an installation.
func asName(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 63)], "-")
}

// name chooses the installation's name, or finds that the cluster file already has an entry for the release.
func (im *importer) name(i *Imported) error {
	if i.Namespace == "" {
		return fmt.Errorf("%s names no namespace\n"+
			"  set its spec.destination.namespace to the one that its objects are in", i.Reconciler.ID)
	}
	for _, entry := range im.before.Entries {
		if im.isEntryOf(entry, i) {
			// An entry that comes from a stream still needs this cluster's adopt and values.
			i.Installation = entry.Name
			i.Listed = im.clusterFile.HasEntry(entry.Name) || entry.Spec.Adopt != ""
			return nil
		}
	}
	short := i.possibleNames()[0]
	for _, entry := range im.before.Entries {
		// If the release got another name, this entry would install a second copy beside it.
		sameProduct := entry.Spec.Product == cmp.Or(im.Product, asName(i.Chart)) && i.Folder == ""
		if entry.Name == short && sameProduct && entry.Spec.Namespace == "" && !entry.Spec.Absent {
			return fmt.Errorf("%s: %s is of the same product, and names no namespace, so it may mean this release\n"+
				"  if it does, give it namespace: %s and releaseName: %s; "+
				"if not, give it its own namespace", entry.Place("version"), entry.Name, i.Namespace, i.Name)
		}
	}
	for _, name := range i.possibleNames() {
		if !slices.ContainsFunc(im.before.Entries, func(e *catalog.Entry) bool { return e.Name == name }) &&
			!slices.ContainsFunc(im.result.Releases, func(other *Imported) bool { return other.Installation == name }) {
			i.Installation = name
			return nil
		}
	}
	return fmt.Errorf("%s has other installations named %s\n  rename one of them", im.before.File, strings.Join(i.possibleNames(), " and "))
}

// possibleNames returns the names that a release's entry may get, the best first.
func (i *Installed) possibleNames() []string {
	short := i.Name
	if i.Reconciler != nil {
		short = i.Reconciler.Name
	}
	if i.Folder != "" { // A Kustomization often has the name of the HelmRelease in it.
		return []string{asName(short), asName(short + "-manifests"), asName(i.Namespace + "-" + short + "-manifests")}
	}
	return []string{asName(short), asName(i.Namespace + "-" + short)}
}

func (im *importer) isEntryOf(entry *catalog.Entry, i *Imported) bool {
	namespace := entry.Spec.Namespace
	names := []string{cmp.Or(entry.Spec.ReleaseName, entry.Name)}
	isChart := false
	var header string
	if product, err := im.catalogBefore.Product(entry.Spec.Product); err == nil {
		namespace = entry.Namespace(product)
		if release, _, err := product.Resolve(entry.Spec.Version); err == nil {
			for _, component := range release.Spec.Components {
				names = append(names, component.ReleaseName)
			}
			if i.Folder != "" && slices.Contains(i.possibleNames(), entry.Name) {
				isChart = im.chartOf(release).chartDir != ""
			}
			header = im.headerOf(release)
		}
	}
	if header != "" {
		return i.Folder != "" && header == i.header()
	}
	if i.Folder != "" {
		return !isChart && namespace == i.Namespace && slices.Contains(i.possibleNames(), entry.Name)
	}
	return namespace == i.Namespace && slices.Contains(names, i.Name)
}

// headerOf returns the header of a release that was imported from a folder, and otherwise "".
func (im *importer) headerOf(release *catalog.Release) string {
	for _, name := range []string{kustomizationFile, releaseFile} {
		data, _ := fs.ReadFile(im.files, path.Join(release.Dir, name)) // A release need have neither.
		if line, _, _ := strings.Cut(string(withUnixLines(data)), "\n"); strings.HasPrefix(line, folderHeader) {
			return line
		}
	}
	return ""
}

// listed returns the entry that the cluster had for a release, or nil.
func (im *importer) listed(i *Imported) *catalog.Entry {
	if at := slices.IndexFunc(im.before.Entries, func(e *catalog.Entry) bool { return e.Name == i.Installation }); at >= 0 {
		return im.before.Entries[at]
	}
	return nil
}

// startEntry sets the fields of the entry that do not come from the release's values.
func (im *importer) startEntry(i *Imported) {
	i.entry.Version = i.version.String()
	i.entry.Adopt = i.version.String()
	i.entry.Namespace = i.Namespace
	i.entry.Product = ""
	if i.product != i.Installation {
		i.entry.Product = i.product
	}
	if i.Name != i.Installation && i.Folder == "" {
		i.entry.ReleaseName = i.Name
	}
	if inherited := im.listed(i); inherited != nil && inherited.Spec.Version != i.entry.Version {
		i.note("%s sets its version to %s; to follow that, remove version from the new entry",
			inherited.Place("version").File, inherited.Spec.Version)
	}
}

func (im *importer) addDecryption(added []*Imported) error {
	if !slices.ContainsFunc(added, func(i *Imported) bool { return i.EncryptedFile != "" || len(i.keys) > 0 }) {
		return nil
	}
	if im.before.Decryption != nil {
		if im.before.Decryption.Secret == "" {
			return fmt.Errorf("%s has no decryption.secret, so an agent would have no age key\n"+
				"  add secret: %s under its decryption, or leave out --age", im.before.File, keySecret)
		}
		return nil
	}
	return im.clusterFile.SetAlone(edit.Path{"decryption"}, api.Decryption{Secret: keySecret})
}

// keySecretID returns the Secret in which the agent finds its keys.
func (im *importer) keySecretID() object.ID {
	id := object.ID{Kind: object.Secret.Kind, Namespace: im.Engine.Namespace, Name: keySecret}
	if im.before.Decryption != nil {
		id.Name = cmp.Or(im.before.Decryption.Secret, keySecret)
	}
	return id
}
