package cli

import (
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

func (t typed) flag(name string) string {
	value, _ := t.cmd.Flags().GetString(name) // A command may lack the flag.
	return value
}

func (t typed) fromRepository(words func(checkout) []string) (found []string) {
	flags := repositoryFlags{source: source.Options{Repo: t.flag("repo")}}
	if t.cmd.Flag("cluster") != nil { // In add, --ref and --path describe the source, and not the repository.
		flags.source.Ref = t.flag("ref")
		flags.source.Path = t.flag("path")
	}
	_ = flags.read(t.ctx, func(c checkout) error {
		found = words(c)
		return nil
	})
	return found
}

func (t typed) connection() *connectionFlags {
	return &connectionFlags{
		kubeconfig:  t.flag("kubeconfig"),
		context:     t.flag("context"),
		namespace:   t.flag("state-namespace"),
		concurrency: 1,
	}
}

func (t typed) clusters() []string {
	return t.fromRepository(func(c checkout) []string {
		names, _ := c.ClusterNames()
		return names
	})
}

func (t typed) contexts() []string {
	config, _ := t.connection().loader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts))
}

// products returns the names of products: from the repository if the command reads a repository, and otherwise from the
// cluster.
func (t typed) products() (names []string) {
	if fleet, _ := t.cmd.Flags().GetBool("fleet"); t.cmd.Flag("repo") != nil && (fleet || t.cmd.Name() != "status") {
		names = t.fromRepository(t.productsIn)
	} else {
		for _, installation := range t.installations(nil) {
			names = append(names, installation.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(t.args, name) })
}

// productsIn returns the product names of a repository. It leaves out the products that the cluster file lacks, if the
// command would refuse them.
func (t typed) productsIn(c checkout) []string {
	names, _ := c.ProductNames()
	cluster, err := c.Cluster(t.flag("cluster"))
	if err != nil || t.cmd.Flag("cluster") == nil {
		return names
	}
	if t.flag("cluster") != "" || slices.Contains([]string{"apply", "agent", "diff"}, t.cmd.Name()) {
		names = nil
	}
	for _, entry := range cluster.Entries {
		names = append(names, entry.Name)
	}
	return names
}

func (t typed) versions() []string { return t.releases(true) }
func (t typed) targets() []string  { return t.releases(false) }

// releases returns the versions of the named product, or of the cluster's only product, in ascending order.
func (t typed) releases(withdrawnToo bool) []string {
	return t.fromRepository(func(c checkout) (versions []string) {
		name := append(slices.Clone(t.args), "")[0]
		if cluster, err := c.Cluster(t.flag("cluster")); err == nil {
			if entries, _ := cluster.Select(t.args); len(entries) == 1 {
				name = entries[0].Spec.Product
			}
		}
		product, err := c.Product(name)
		if err != nil {
			return nil
		}
		for _, release := range product.Releases {
			if withdrawnToo || release.Spec.Withdrawn == "" {
				versions = append(versions, release.Version.String())
			}
		}
		return versions
	})
}

func (t typed) approvals() (ids []string) {
	for _, installation := range t.installations(t.args) {
		ids = append(ids, installation.Status.Approvals...)
	}
	return ids
}

func (t typed) installations(names []string) []*api.Installation {
	found, _ := t.connection().installations(t.ctx, names)
	return found
}
