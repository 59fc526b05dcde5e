package catalog

import (
	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/imageref"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/model/window"
)

// Product is a folder under releases/.
type Product struct {
	Name      string
	Namespace string
	Stops     []Stop
	// MaxMinors is how many minor versions a hop may go up, by maxMinors or everyMinor. Zero is any number.
	MaxMinors uint64
	// The next four fields are as in product.yaml.
	EveryMinor, EveryMajor, LatestPatchFirst, AnyVersion bool
	// Upstream has been checked. It is nil if product.yaml has no upstream.
	Upstream *api.Upstream
	// Releases are in ascending order.
	Releases []*Release

	channels map[string]string
	source   *node
	// implied has the releases that AnyVersion has made.
	implied *memo.Table[version.Version, *Release]
}

// Stop is an entry of a product's stops.
type Stop struct {
	Range version.Range
	Place Place
}

// Release is a version's folder, with the product's defaults merged in.
type Release struct {
	Product *Product
	Version version.Version
	// Dir is the folder's path in the repository.
	Dir string
	// Spec is checked, and always has at least one component. Its paths are relative to Dir.
	Spec api.Release
	// FromCluster is set only in a release that Entry.Extend returns.
	FromCluster Additions

	source *node
}

// Cluster is a cluster file, with the files that it extends merged in.
type Cluster struct {
	// Name is the file's path under clusters/, less its extension.
	Name string
	// File is the file's path in the repository.
	File              string
	Labels            map[string]string
	Vars              map[string]string
	KubernetesVersion string
	Mirrors           imageref.Mirrors
	Calendar          window.Calendar
	// The next five fields have been checked, and are as written in the file.
	APIVersions []string
	Decryption  *api.Decryption
	Prometheus  *api.Prometheus
	Reports     *api.Reports
	Notify      []api.Notification
	// Files has the cluster file and all the files that it extends.
	Files []string
	// Entries are sorted by name.
	Entries []*Entry
	// Blank is set where the files say nothing of products, not even products: {}.
	Blank bool
}

// Entry is one installation of a cluster file.
type Entry struct {
	Name string
	// Spec is checked. Its Product is always set, and each of its patches is inline.
	// The paths of its components and actions start with /, which stands for the top of the repository.
	Spec api.Entry
	// Err holds the faults that concern this entry alone, so that the other entries can go on.
	Err error

	source *node
	// layers has the entry's values files and its inline values, in the order in which they merge. It is nil if the
	// entry has no values files.
	layers []valuesLayer
	// versionGiven is set if Spec.Version comes from Cluster.WithVersion, and not from the file.
	versionGiven bool
}
