package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hopwise.dev/hopwise/pkg/internal/engine/report"
	"hopwise.dev/hopwise/pkg/internal/engine/status"
	"hopwise.dev/hopwise/pkg/internal/kube/store"
	"hopwise.dev/hopwise/pkg/internal/model/problem"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet"
	"hopwise.dev/hopwise/pkg/internal/tools/fleet/page"
)

// page prints the status page, or serves it until Ctrl-C.
func (c *statusCommand) page(cmd *cobra.Command, names []string) error {
	if c.watch {
		return usagef("--watch cannot show a page; to keep one current, give --serve 127.0.0.1:8080")
	}
	load := func(ctx context.Context) (page.Content, error) { return c.content(ctx, names) }
	if c.serve == "" {
		content, err := load(cmd.Context())
		if err != nil {
			return err
		}
		return page.Write(cmd.OutOrStdout(), content)
	}
	address, err := page.Loopback(c.serve)
	if err != nil {
		return usagef("--serve: %w", err)
	}
	return page.Serve(cmd.Context(), address, load, func(url string) {
		fmt.Fprintf(cmd.OutOrStdout(), "the page is at %s until Ctrl-C\n", url)
	})
}

func (c *statusCommand) content(ctx context.Context, names []string) (content page.Content, err error) {
	content = page.Content{Live: !c.fleet.wanted, Narrowing: c.fleet.narrowing(names)}
	var contexts []fleet.Context
	switch {
	case c.fleet.wanted:
		err = c.fleet.repository.read(ctx, func(repository checkout) error { return c.readFleet(ctx, repository, names, &content) })
	case c.allContexts:
		contexts, err = c.askContexts(ctx, names)
	default:
		contexts, err = c.askOneContext(ctx, names)
	}
	content.Time = time.Now()
	for _, row := range contexts {
		content.Clusters = append(content.Clusters, c.asCluster(row, content.Time))
	}
	return content, err
}

// readFleet fills in the clusters and the streams, from one reading of the reports.
func (c *statusCommand) readFleet(ctx context.Context, repository checkout, names []string, content *page.Content) (err error) {
	request, release := promotionRequest(ctx, repository, repository.Promotions())
	defer release()
	promotions := fleet.NewPromotions(request)
	if content.Fleet, err = fleetReader().Status(ctx, repository.Repository, c.fleet.selection(names), promotions); err != nil {
		return err
	}
	decisions, _, err := promotions.Decide(ctx, time.Now())
	if err != nil {
		content.StreamsFault = err.Error()
	}
	content.Streams = fleet.Streams(repository.Repository, decisions)
	return ctx.Err()
}

func (c *statusCommand) askOneContext(ctx context.Context, names []string) ([]fleet.Context, error) {
	installations, err := c.connection.installations(ctx, names)
	if err != nil {
		return nil, err
	}
	config, _ := c.connection.loader().RawConfig() // In a pod there is no kubeconfig, and so no context.
	name := cmp.Or(c.connection.context, config.CurrentContext)
	look := c.connection.lastLook(ctx)
	return []fleet.Context{{Context: name, Products: reportsOf(installations, look), Warning: look.Warning()}}, nil
}

func (c *statusCommand) asCluster(row fleet.Context, now time.Time) fleet.Cluster {
	if row.Error != "" {
		return fleet.Cluster{Name: row.Context, Stale: true, State: report.Unreachable, Error: row.Error, Products: []status.Report{}}
	}
	cluster := fleet.Cluster{Name: row.Context, State: report.Fresh, ReportedAt: now}
	address := problem.Address{Context: row.Context, Kubeconfig: c.connection.kubeconfig, Namespace: store.Unusual(c.connection.namespace)}
	var gitFault string
	for _, r := range row.Products {
		address.Cluster = r.Cluster
		cluster.Products = append(cluster.Products, r.At(address))
		gitFault = cmp.Or(gitFault, status.AboutGit.Among(r.Warnings))
	}
	if row.Warning != "" {
		cluster.Problems = append(cluster.Problems, row.Warning)
	}
	if gitFault != "" {
		cluster.Problems = append(cluster.Problems, fleet.CannotPull(gitFault))
	}
	return cluster
}
