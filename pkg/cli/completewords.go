package cli

import (
	"maps"
	"slices"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
)

func (line commandLine) flag(name string) string {
	value, _ := line.cmd.Flags().GetString(name) // A command may lack the flag.
	return value
}

func (line commandLine) fromRepository(words func(checkout) []string) (found []string) {
	flags := repositoryFlags{source: source.Options{Repo: line.flag("repo")}}
	if line.cmd.Flag("cluster") != nil { // In add, --ref and --path describe the source, and not the repository.
		flags.source.Ref = line.flag("ref")
		flags.source.Path = line.flag("path")
	}
	_ = flags.read(line.ctx, func(c checkout) error {
		found = words(c)
		return nil
	})
	return found
}

func (line commandLine) connection() *connectionFlags {
	return &connectionFlags{
		kubeconfig:  line.flag("kubeconfig"),
		context:     line.flag("context"),
		namespace:   line.flag("state-namespace"),
		concurrency: 1,
	}
}

func (line commandLine) clusters() []string {
	return line.fromRepository(func(c checkout) []string {
		names, _ := c.ClusterNames()
		return names
	})
}

func (line commandLine) contexts() []string {
	config, _ := line.connection().loader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts))
}

// products returns the names of products: from the repository if the command reads a repository, and otherwise from the
// cluster.
func (line commandLine) products() (names []string) {
	fleet, _ := line.cmd.Flags().GetBool("fleet")
	readsRepository := line.cmd.Flag("repo") != nil && (fleet || line.cmd.Name() != "status")
	if readsRepository {
		names = line.fromRepository(line.productsIn)
	} else {
		for _, installation := range line.installations(nil) {
			names = append(names, installation.Name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(line.args, name) })
}

// productsIn returns the product names of a repository. It leaves out the products that the cluster file lacks, if the
// command would refuse them.
func (line commandLine) productsIn(c checkout) []string {
	names, _ := c.ProductNames()
	cluster, err := c.Cluster(line.flag("cluster"))
	if err != nil || line.cmd.Flag("cluster") == nil {
		return names
	}
	if line.flag("cluster") != "" || slices.Contains([]string{"apply", "agent", "diff"}, line.cmd.Name()) {
		names = nil
	}
	for _, entry := range cluster.Entries {
		names = append(names, entry.Name)
	}
	return names
}

func (line commandLine) versions() []string { return line.releases(true) }
func (line commandLine) targets() []string  { return line.releases(false) }

// releases returns the versions of the named product, or of the cluster's only product, in ascending order.
func (line commandLine) releases(withdrawnToo bool) []string {
	return line.fromRepository(func(c checkout) (versions []string) {
		name := append(slices.Clone(line.args), "")[0]
		if cluster, err := c.Cluster(line.flag("cluster")); err == nil {
			if entries, _ := cluster.Select(line.args); len(entries) == 1 {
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

func (line commandLine) approvals() (ids []string) {
	for _, installation := range line.installations(line.args) {
		ids = append(ids, installation.Status.Approvals...)
	}
	return ids
}

func (line commandLine) installations(names []string) []*api.Installation {
	found, _ := line.connection().installations(line.ctx, names)
	return found
}
