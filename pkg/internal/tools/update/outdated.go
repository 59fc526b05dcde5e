package update

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/route"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// Lag is how far a product is behind its upstream.
type Lag struct {
	Name string `json:"name"`
	// Clusters has, for each version, range or channel, the clusters that ask for it.
	Clusters map[string][]string `json:"clusters"`
	// Catalog and Upstream are the newest release in each place. Upstream is empty if there is no upstream to ask.
	Catalog  string `json:"catalog"`
	Upstream string `json:"upstream"`
	// Hops lead from the oldest version that a cluster asks for to where update would go, by the declared rules.
	// CRDs may add more.
	Hops []string `json:"hops"`
	// Warnings say what is newer than the rules, where the upstream has changed a release, or why there is no path.
	Warnings []string `json:"warnings,omitempty"`
	// Withdrawn has the withdrawn releases that clusters ask for, by the makers' newest rules.
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
	// Hint says how to follow the product, where it has no upstream or an unused recipe.
	Hint string `json:"hint,omitempty"`
	// Error says why the upstream could not be asked.
	Error string `json:"error,omitempty"`
}

// Outdated asks each upstream for its versions. It changes nothing.
func Outdated(ctx context.Context, request Request) ([]Lag, error) {
	surveys, err := request.surveys()
	if err != nil {
		return nil, err
	}
	return parallel.Map(ctx, atOnce, surveys, func(ctx context.Context, s *survey) (Lag, error) {
		lag := Lag{Name: s.product.Name, Clusters: s.asked, Catalog: s.catalogsNewest().String(), Hops: []string{}}
		err := s.compare(ctx, &lag)
		s.feed.Close()
		if err != nil && !s.notFollowed(err) {
			lag.Error = err.Error()
		} else if errors.Is(err, upstream.ErrUnlisted) && len(request.Products) > 0 {
			lag.Warnings = []string{err.Error()}
		}
		lag.Withdrawn = s.withdrawals()
		lag.Hint = s.hint(!s.notFollowed(err))
		return lag, nil
	})
}

func (s *survey) compare(ctx context.Context, lag *Lag) error {
	if err := s.list(ctx); err != nil {
		return err
	}
	overall, err := s.newest(ctx, version.Range{}.Contains)
	if err != nil {
		return err
	}
	lag.Upstream = overall.String()
	beyond, err := s.beyondRules(ctx)
	if err != nil {
		return err
	}
	lag.Warnings = slices.Concat(s.warnings, beyond, s.changedUpstream(ctx, false))
	if len(s.rules.Taken)+len(s.rules.Conflicts) > 0 {
		lag.Warnings = append(lag.Warnings, "its makers have changed its rules, and update would take that")
	}
	newest, err := s.newest(ctx, s.inReach)
	if err != nil {
		return err
	}
	if len(s.starts) == 0 || s.starts[0].version.Compare(newest) >= 0 {
		return nil
	}
	_, product, err := s.open()
	if err != nil {
		return err
	}
	hops, err := route.Find(route.Request{Product: product, From: s.starts[0].version, To: product.Release(newest)})
	if err != nil {
		lag.Warnings = append(lag.Warnings, err.Error())
	}
	for _, hop := range hops {
		lag.Hops = append(lag.Hops, hop.Release.Version.String())
	}
	return nil
}

// changedUpstream warns of the releases whose files have changed upstream. With thorough, it fetches the releases that
// are in use if a listing cannot tell.
func (s *survey) changedUpstream(ctx context.Context, thorough bool) (warnings []string) {
	for _, release := range s.product.Releases {
		inUse := release.Version == s.catalogsNewest() ||
			slices.ContainsFunc(s.starts, func(at start) bool { return at.version == release.Version })
		if changed, err := s.feed.Changed(ctx, release, thorough && inUse); changed {
			warnings = append(warnings, fmt.Sprintf("the upstream has changed %s since it was added; "+
				"%s is kept as it is", release.Version, release.Dir))
		} else if err != nil {
			warnings = append(
				warnings,
				fmt.Sprintf("%s could not be compared with the upstream, which may have changed it, and is kept: %v", release.Version, err),
			)
		}
	}
	return warnings
}
