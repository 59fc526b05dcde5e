package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

// repositoryFlags say what to read.
type repositoryFlags struct {
	source  source.Options
	cluster string
}

func (f *repositoryFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.source.Repo, "repo", "", "the repository's folder or URL (default: the one around the current folder)")
	flags.StringVar(&f.source.Ref, "ref", "", "read this branch, tag or commit, and not the files on disk")
	flags.StringVar(&f.source.Path, "path", "", "the subfolder that has releases/ and clusters/")
	flags.StringVar(&f.cluster, "cluster", "", "the cluster file's name (optional if there is only one)")
	allowEmpty(cmd, "path")
}

// checkout is an open repository.
type checkout struct {
	*catalog.Repository
	source   *source.Source
	snapshot *source.Snapshot
}

// read calls use with the repository, which can be read until use returns.
func (f *repositoryFlags) read(ctx context.Context, use func(checkout) error) error {
	s, err := source.Open(f.source)
	if err != nil {
		return err
	}
	snapshot, err := s.Pull(ctx)
	if err == nil {
		err = use(checkout{catalog.Open(snapshot.Files), s, snapshot})
	}
	return errors.Join(err, s.Close())
}

// wanted calls use with what the repository wants of the cluster, for the named products.
func (f *repositoryFlags) wanted(ctx context.Context, names []string, use func(engine.Wanted) error) error {
	return f.read(ctx, func(c checkout) error {
		cluster, err := c.ClusterToApply(f.cluster)
		if err != nil {
			return err
		}
		return use(engine.Wanted{
			Repository: c.Repository, Cluster: cluster, Only: names,
			Commit: c.snapshot.Commit, Author: c.snapshot.Author, Edited: c.snapshot.Edited, Oldest: c.snapshot.Oldest,
		})
	})
}

// clusters returns the cluster that --cluster names, or else all of them.
func (f *repositoryFlags) clusters(repository *catalog.Repository) ([]*catalog.Cluster, error) {
	if f.cluster == "" {
		return repository.Clusters()
	}
	cluster, err := repository.Cluster(f.cluster)
	return []*catalog.Cluster{cluster}, err
}

// at returns the cluster, and its entries with these names. If a version is given, the entries are set to that version.
// A single product for which no cluster file can be chosen gets a default cluster.
func (f *repositoryFlags) at(c checkout, names []string, version string) (*catalog.Cluster, []*catalog.Entry, error) {
	known, _ := c.ClusterNames()
	cluster, err := c.Cluster(f.cluster)
	var entries []*catalog.Entry
	if err == nil {
		entries, err = cluster.Select(names)
	}
	noClusterFiles := len(known) == 0
	// Either there are several cluster files to choose from, or the only cluster file lacks the product.
	noFileFits := len(known) > 1 || cluster != nil
	useDefault := noClusterFiles || (version != "" && noFileFits)
	if err != nil && f.cluster == "" && len(names) == 1 && useDefault {
		cluster, _ = catalog.DefaultCluster(names[0])
		entries = cluster.Entries
		err = nil
	}
	if err != nil || version == "" {
		return cluster, entries, err
	}
	if len(names) == 0 && len(entries) != 1 {
		return nil, nil, usagef("name the product that the version %s is of", version)
	}
	cluster, entries = cluster.WithVersion(entries, version)
	return cluster, entries, nil
}
