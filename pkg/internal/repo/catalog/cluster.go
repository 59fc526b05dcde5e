package catalog

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/model/window"
)

// Cluster returns a cluster by its name, which may leave out its subfolder. For an empty name it returns the only
// cluster. A fault in one entry goes to that entry's Err.
func (r *Repository) Cluster(name string) (*Cluster, error) {
	name, err := r.pickCluster(name)
	if err != nil {
		return nil, err
	}
	return r.clusters.Get(name, func() (*Cluster, error) { return r.loadCluster(name) })
}

// ClusterToApply is Cluster, and refuses a file that says nothing of products. Such a file may have been cut short, and
// acting on it would end the repair of every product.
func (r *Repository) ClusterToApply(name string) (*Cluster, error) {
	c, err := r.Cluster(name)
	if err == nil && c.Blank {
		return nil, Error{Place{File: c.File}, "the file lists no products", "restore them, or write products: {} if it is to list none"}
	}
	return c, err
}

// DefaultCluster stands in for a cluster file: it runs the product's latest release, with no settings.
func DefaultCluster(product string) (*Cluster, *Entry) {
	entry := &Entry{Name: product, Spec: api.Entry{Product: product, Version: latest}}
	return &Cluster{Name: "default", Entries: []*Entry{entry}}, entry
}

func (r *Repository) loadCluster(name string) (*Cluster, error) {
	files, err := r.clusterFiles()
	if err != nil {
		return nil, err
	}
	var faults report
	c := &Cluster{Name: name, File: files[name][0]}
	for _, other := range files[name][1:] {
		faults.add(Place{File: c.File}, other+" is the same cluster", "keep one of the two")
	}
	layers := lineage{repository: r, faults: &faults, seen: map[string]bool{}}
	layers.add(c.File, nil)
	complete := len(faults.faults) == 0

	merged := layers.merged()
	c.Files = layers.files()
	products := faults.root(merged).key("products")
	c.Blank = products.node.isBlank()
	delete(merged.fields, "products")
	c.readSettings(faults.root(merged))
	// With a file missing, the entries would show faults that they do not have.
	if complete && !products.node.isNull() && products.hasShape(yaml.MappingNode, "a map; write each as NAME: {version: VERSION}") {
		c.Entries = r.loadEntries(products.node, c.Files)
	}
	if len(faults.faults) == 0 {
		return c, nil
	}
	for _, entry := range c.Entries {
		if entry.Err != nil {
			faults.addRead(c.File, entry.Err)
		}
	}
	return nil, faults.err()
}

func (c *Cluster) readSettings(f field) {
	spec := decode[api.Cluster](f)
	c.Labels = spec.Labels
	c.Vars = spec.Vars
	f.key("vars").checkVars(spec.Vars)
	c.Mirrors = spec.Mirrors
	f.key("mirrors").checkMirrors(spec.Mirrors)
	c.KubernetesVersion = spec.KubernetesVersion
	for key, value := range spec.Labels {
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) > 0 {
			f.key("labels").key(key).fail("%s is not a Kubernetes label; "+
				"use up to 63 letters, digits, and inner -, _ or . on each side", quote(key+": "+value))
		}
	}
	if spec.KubernetesVersion != "" {
		_, err := version.ParseKubernetes(spec.KubernetesVersion)
		f.key("kubernetesVersion").check(err)
	}
	c.APIVersions = spec.APIVersions
	c.Decryption = spec.Decryption
	c.Prometheus = spec.Prometheus
	c.Reports = spec.Reports
	c.Notify = spec.Notify
	f.checkServices(spec)
	var err error
	if c.Calendar, err = window.New(spec.Windows, spec.Freezes); err == nil {
		return
	}
	// Checking each window and freeze alone finds the places of the faults.
	for i := range spec.Windows {
		_, err := window.New(spec.Windows[i:i+1], nil)
		f.key("windows").item(i).check(err)
	}
	for i := range spec.Freezes {
		_, err := window.New(nil, spec.Freezes[i:i+1])
		f.key("freezes").item(i).check(err)
	}
}

// Lacks returns the error for a name that is neither an installation nor a product of the cluster.
func (c *Cluster) Lacks(name string) error {
	var names []string
	for _, entry := range c.Entries {
		names = append(names, entry.Name)
	}
	remedy := "list it under products"
	if len(names) > 0 {
		remedy = Suggest(name, names)
	}
	return Error{Place{File: c.File}, "there is no product " + name, remedy}
}

// Select returns the entries whose own name, or whose product's name, is among names. With no names, it returns all entries.
func (c *Cluster) Select(names []string) ([]*Entry, error) {
	for _, name := range names {
		if !slices.ContainsFunc(c.Entries, func(e *Entry) bool { return e.Name == name || e.Spec.Product == name }) {
			return nil, c.Lacks(name)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e *Entry) bool {
		return len(names) > 0 && !slices.Contains(names, e.Name) && !slices.Contains(names, e.Spec.Product)
	}), nil
}

// WithVersion returns a copy of the cluster in which the given entries ask for another version. It also returns the
// copies of those entries.
func (c *Cluster) WithVersion(entries []*Entry, version string) (*Cluster, []*Entry) {
	changed := *c
	changed.Entries = slices.Clone(c.Entries)
	var copies []*Entry
	for i, entry := range c.Entries {
		if slices.Contains(entries, entry) {
			other := *entry
			other.Spec.Version = version
			other.Spec.Absent = false
			other.versionGiven = true
			changed.Entries[i] = &other
			copies = append(copies, &other)
		}
	}
	return &changed, copies
}
