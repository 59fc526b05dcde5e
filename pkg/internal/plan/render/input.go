package render

import (
	"io/fs"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
)

// Input is all that a rendering depends on.
type Input struct {
	// Files is the repository.
	Files   fs.FS
	Release *catalog.Release
	Cluster *catalog.Cluster
	Entry   *catalog.Entry
	// ValuesFrom holds the values of the entry's valuesFrom, in order. Offline it is empty.
	ValuesFrom []Layer
	// VarsFrom holds the variables of the entry's varsFrom, likewise.
	VarsFrom []VarSource
	// Live is nil offline.
	Live *Live
	// Installed is the release that the cluster has, or that the hop before
	// brings. A chart that it holds is rendered as an upgrade.
	Installed *Release
	// Earlier lists renderings that may be used again. A component whose inputs are unchanged is taken from the first
	// rendering that has it, so that random values do not change.
	Earlier []*Release
	// Cache is optional. It is tried after Earlier, and is given the components that are
	// rendered now. It is for use without a cluster.
	Cache *Cache
	// Compared is set if a rendering without a cluster is to be compared with another. It then works out, as it always does
	// with a cluster, what its templates can read and which values are random.
	Compared bool
	// Steady gives charts fixed stand-ins for all that is random or from the clock. The result is only fit to be compared.
	Steady bool
	// Values, unless nil, takes the place of the merged values. None of them is then known to be secret.
	Values api.Values
	// Revisions holds, by release name, the revision of each chart that Helm has installed and that is being adopted.
	Revisions map[string]int
	// Unchecked is set if some values are made up, so that they are not checked against any schema.
	Unchecked bool
}

// Layer is the values of one item of valuesFrom.
type Layer struct {
	// Name names the object and its key.
	Name   string
	Values api.Values
	Secret bool
	// Blank is set if the key has no document, not even {}.
	Blank bool
}

// VarSource is the variables of one item of varsFrom.
type VarSource struct {
	// Name names the object.
	Name   string
	Vars   map[string]string
	Secret bool
}

// Live is what a cluster tells the renderer.
type Live struct {
	// Version is the API server's, as it reports it.
	Version string
	// Kinds says, for each kind that the server has, whether it is namespaced.
	Kinds map[schema.GroupVersionKind]bool
	// Down has the versions of groups that are registered, and do not answer.
	Down []schema.GroupVersion
	// Refreshes, if set, caches the work of Refresh, so that it is not done again.
	Refreshes *sync.Map
	// Keys returns the keys for SOPS files. It is called only when such a file is read.
	Keys func() (sops.Keys, error)
	// Lookup serves a chart's lookup: an object, a list when name is empty, or
	// an empty map when there is no such object or kind.
	Lookup func(apiVersion, kind, namespace, name string) (map[string]any, error)
}
