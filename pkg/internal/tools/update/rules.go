package update

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hopwise.dev/hopwise/pkg/internal/model/terminal"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/tools/recipe"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// openFeed merges the newer rules of the product's recipe or catalog, and opens its upstream. A recipe may change what
// the upstream is, and a catalog is the upstream, so the order of the two differs.
func (s *survey) openFeed(ctx context.Context) (err error) {
	if u := s.product.Upstream; u != nil && u.Catalog != nil {
		if s.feed, err = upstream.FeedOf(ctx, s.Root, s.held, s.product); err == nil {
			s.rules, err = s.feed.MergeRules()
		}
		return cmp.Or(err, s.takeRules())
	}
	var warning string
	if s.rules, warning, err = recipe.Merge(s.held, s.product.Name, s.Hopwise); err == nil {
		err = s.takeRules()
	}
	if warning != "" {
		s.warnings = append(s.warnings, warning)
	}
	if err == nil {
		s.feed, err = upstream.FeedOf(ctx, s.Root, s.held, s.product)
	}
	return err
}

func (s *survey) takeRules() (err error) {
	if len(s.rules.Edits) == 0 {
		return nil
	}
	s.held.Apply(s.rules.Edits)
	if err := upstream.CheckRules(s.held, s.product.Name); err != nil {
		return err
	}
	s.product, err = catalog.Open(s.held).Product(s.product.Name)
	return err
}

// Withdrawal is a withdrawn release that clusters ask for.
type Withdrawal struct {
	Version  string   `json:"version"`
	Reason   string   `json:"reason"`
	Clusters []string `json:"clusters"`
}

func (w Withdrawal) String() string {
	return fmt.Sprintf("%s is withdrawn, and in use in %s: %s", w.Version, terminal.Some(w.Clusters, 5), terminal.Line(w.Reason))
}

func (s *survey) withdrawals() (all []Withdrawal) {
	clusters := map[version.Version][]string{}
	for _, at := range s.starts {
		if at.isAsked {
			clusters[at.version] = append(clusters[at.version], at.cluster.Name)
		}
	}
	for _, v := range slices.SortedFunc(maps.Keys(clusters), version.Version.Compare) {
		if release := s.product.Release(v); release != nil && release.Spec.Withdrawn != "" {
			all = append(all, Withdrawal{v.String(), strings.TrimSpace(release.Spec.Withdrawn), slices.Compact(clusters[v])})
		}
	}
	return all
}

// hint says how to follow a product that has no upstream, or has a recipe that it does not use. It may be empty.
func (s *survey) hint(isFollowed bool) string {
	source, _ := rulemerge.SourceOf(s.held, s.product.Name) // Listing reports a fault.
	followsCatalog := s.product.Upstream != nil && s.product.Upstream.Catalog != nil
	if name := recipe.For(s.held, s.product); name != "" && source.Recipe == "" && !followsCatalog {
		return "Hopwise has a recipe with its upstream and its rules; to take it, and keep it current: hopwise recipe " + name
	} else if !isFollowed {
		return fmt.Sprintf("it has no upstream to ask; if it is not your own, add upstream to releases/%s/product.yaml", s.product.Name)
	}
	return ""
}
