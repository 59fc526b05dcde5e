package render

import (
	"slices"

	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// A releaseKey is the same for the renderings of an entry that several clusters inherit, if those clusters differ only
// in their names and labels, and in what no rendering reads.
type releaseKey struct {
	release *catalog.Release
	entry   *catalog.Entry
	// cluster is a digest of the cluster's settings.
	cluster string
	// installed and earlier are originals, or nil.
	installed, earlier  *Release
	compared, unchecked bool
}

// releaseKeyOf returns false for a rendering that is unlikely to be asked for again, or that the key does not describe.
func releaseKeyOf(in Input) (key releaseKey, canShare bool) {
	isFromGitAlone := in.Live == nil && in.Values == nil && len(in.ValuesFrom)+len(in.VarsFrom)+len(in.Revisions) == 0
	// The variables of a cluster are mostly its own.
	isAlike := in.Cluster.Inherits(in.Entry) && !in.Entry.Spec.Substitute
	if in.Cache == nil || in.Steady || !isFromGitAlone || !isAlike || len(in.Earlier) > 1 {
		return key, false
	}
	var earlier *Release
	if len(in.Earlier) == 1 {
		earlier = in.Earlier[0]
	}
	key = releaseKey{
		release: in.Release, entry: in.Entry, compared: in.Compared, unchecked: in.Unchecked,
		cluster: digest(in.Cluster.KubernetesVersion, in.Cluster.APIVersions, in.Cluster.Mirrors, in.Cluster.Decryption),
	}
	if in.Installed != nil {
		key.installed = in.Installed.original
	}
	if earlier != nil {
		key.earlier = earlier.original
	}
	followsShared := (in.Installed == nil || key.installed != nil) && (earlier == nil || key.earlier != nil)
	return key, followsShared
}

// sharedRelease returns a copy of the release that another cluster has rendered under a key, or nil.
func (c *Cache) sharedRelease(key releaseKey, cluster *catalog.Cluster) *Release {
	original, found := c.releases.Load(key)
	if !found {
		return nil
	}
	own := *original.(*Release)
	own.original = original.(*Release)
	own.Scope.Cluster = ClusterScope{Name: cluster.Name, Labels: cluster.Labels}
	return &own
}

// seesCluster reports whether any template of the release can read the cluster's name or labels.
func (r *renderer) seesCluster() bool {
	return r.actionsSee["Cluster"] ||
		slices.ContainsFunc(r.sources, func(s *source) bool { return slices.Contains(s.valuesSee, "Cluster") }) ||
		slices.ContainsFunc(r.out.Components, func(c Component) bool { return slices.Contains(c.Memo.Sees, "Cluster") })
}
