package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/images"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

type imagesCommand struct {
	repository     repositoryFlags
	format         outputFlag
	from           string
	fleet, mirrors bool
}

type imagesView struct {
	Images []images.Image `json:"images"`
}

func newImages() *cobra.Command {
	var c imagesCommand
	cmd := &cobra.Command{
		Use:   "images [PRODUCT...]",
		Short: "List the images of every hop on the clusters' paths",
		Long: `List the images of every hop on the clusters' paths, with those of hooks and actions, one a line. It reaches no cluster.
Unless --fleet or --from says what is installed, it lists the paths from every older release of the catalog.
It exits with 1 if the images of some hop are missing.`,
		Example: `  hopwise images --cluster prod
  hopwise images --fleet --mirrors | xargs -L1 crane copy`,
		RunE: func(cmd *cobra.Command, names []string) error {
			return c.repository.read(cmd.Context(), func(repository checkout) error {
				return c.run(cmd, offline.Open(repository.snapshot.Files), names)
			})
		},
	}
	c.repository.register(cmd)
	cmd.Flags().Lookup("cluster").Usage = "the cluster file's name (default: all of them)"
	cmd.Flags().StringVar(&c.from, "from", "", "take this as the installed version")
	cmd.Flags().BoolVar(&c.fleet, "fleet", false, "start from the versions that the clusters report")
	cmd.Flags().BoolVar(&c.mirrors, "mirrors", false, "print each image with its place in the clusters' mirrors")
	c.format.register(cmd)
	exclude(cmd, "from", "fleet")
	return cmd
}

func (c *imagesCommand) run(cmd *cobra.Command, repository *catalog.Repository, names []string) (err error) {
	request := images.Request{Repository: repository, Products: names}
	if request.Clusters, err = c.repository.clusters(repository); err != nil {
		return err
	}
	if request.Installed, err = c.installed(cmd, request); err != nil {
		return err
	}
	list, err := images.Of(cmd.Context(), request)
	if err != nil {
		return err
	}
	for _, warning := range list.Warnings {
		cmd.PrintErrln("warning: " + terminal.Line(warning))
	}
	err = c.format.print(cmd.OutOrStdout(), imagesView{list.Images}, func(w io.Writer) {
		for _, image := range list.Images {
			c.print(cmd, w, image)
		}
	})
	if list.Err != nil && request.Installed == nil {
		list.Err = fmt.Errorf("%w\nif no cluster has that hop ahead of it, say what is installed with --fleet or --from", list.Err)
	}
	return cmp.Or(err, list.Err)
}

func (c *imagesCommand) print(cmd *cobra.Command, w io.Writer, image images.Image) {
	switch {
	case !c.mirrors:
		fmt.Fprintln(w, image.Image)
	case len(image.Mirrors) == 0:
		cmd.PrintErrln("warning: no mirror stands in for " + image.Image)
	default:
		for _, mirror := range image.Mirrors {
			fmt.Fprintln(w, image.Image, mirror)
		}
	}
}

// installed returns what the flags say of the installed versions, or nil.
func (c *imagesCommand) installed(cmd *cobra.Command, request images.Request) (images.Versions, error) {
	if c.fleet {
		reported, err := fleetReader().Installations(cmd.Context(), request.Clusters)
		return func(cluster, installation string) (v version.Version) {
			if at := slices.IndexFunc(reported[cluster], func(r status.Report) bool { return r.Name == installation }); at >= 0 {
				v, _ = version.Parse(reported[cluster][at].Version) // It is empty if nothing is installed.
			}
			return v
		}, err
	}
	if c.from == "" {
		return nil, nil
	}
	hasSeveral := slices.ContainsFunc(request.Clusters, func(c *catalog.Cluster) bool { return len(c.Entries) > 1 })
	if len(request.Products) > 1 || (len(request.Products) == 0 && hasSeveral) {
		return nil, usagef("name the one product that the version %s is of", c.from)
	}
	from, err := parseFrom(c.from)
	return func(string, string) version.Version { return from }, err
}
