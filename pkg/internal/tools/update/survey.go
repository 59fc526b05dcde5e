// Package update compares a catalog with its upstreams, and adds the releases that its clusters' paths need.
package update

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"testing/fstest"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/overlay"
	"hopwise.dev/hopwise/pkg/internal/tools/rulemerge"
	"hopwise.dev/hopwise/pkg/internal/tools/upstream"
)

// Request says what to look at.
type Request struct {
	// Root is the repository's folder.
	Root string
	// Products narrows the work. Default: every product that has an upstream.
	Products []string
	Now      time.Time
	// Hopwise is this program's version, which its recipes have too.
	Hopwise version.Version
	// Progress is called for each listing and fetch, from several goroutines at once.
	Progress func(string)
}

// atOnce is how many products, and how many releases of each, are fetched side by side.
const atOnce = 4

// start is a version that a cluster upgrades from.
type start struct {
	version version.Version
	cluster *catalog.Cluster
	entry   *catalog.Entry
	// isAsked is set if it is the version that the entry asks for.
	isAsked bool
}

// survey is one product, with what its upstream offers.
type survey struct {
	Request
	// product is as in held.
	product *catalog.Product
	// held is the repository with the makers' newer rules, which are in rules.
	held  overlay.FS
	rules rulemerge.Result
	// warnings are about the rules.
	warnings []string
	// asked has the clusters that ask for each version or range.
	asked  map[string][]string
	starts []start
	feed   *upstream.Feed
	offers []upstream.Offer
	// files is the repository with a folder for each offer that may be of use. The folder is empty until the offer is
	// fetched.
	files overlay.FS
	// offered is the product as files had it before anything was fetched.
	offered *catalog.Product
	drafts  map[version.Version]*upstream.Draft
}

// surveys returns a survey for each product, with no upstream asked yet.
func (r Request) surveys() ([]*survey, error) {
	repository := catalog.Open(os.DirFS(r.Root))
	names, err := repository.ProductNames()
	clusters, clustersErr := repository.ClusterNames()
	if err := errors.Join(err, clustersErr); err != nil {
		return nil, err
	}
	if len(r.Products) > 0 {
		names = slices.Compact(slices.Sorted(slices.Values(r.Products)))
	}
	var all []*survey
	for _, name := range names {
		product, err := repository.Product(name)
		if err != nil {
			return nil, err
		}
		s := &survey{Request: r, product: product, asked: map[string][]string{}, drafts: map[version.Version]*upstream.Draft{}}
		s.held = overlay.New(os.DirFS(r.Root))
		if err := s.findStarts(repository, clusters); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// findStarts assumes that each cluster runs the version that its file names. If no cluster gives a start, the catalog's
// newest release is the start.
func (s *survey) findStarts(repository *catalog.Repository, clusters []string) error {
	for _, name := range clusters {
		cluster, err := repository.Cluster(name)
		if err != nil {
			return err
		}
		for _, entry := range cluster.Entries {
			if entry.Spec.Product != s.product.Name || entry.Spec.Absent {
				continue
			}
			if entry.Err != nil {
				return entry.Err
			}
			s.asked[entry.Spec.Version] = append(s.asked[entry.Spec.Version], name)
			at, _ := version.Parse(entry.Spec.Version)
			if release, _, err := s.product.Resolve(entry.Spec.Version); err == nil {
				at = release.Version
			}
			adopted, _ := version.Parse(entry.Spec.Adopt)
			s.addStart(start{at, cluster, entry, true})
			s.addStart(start{adopted, cluster, entry, false})
		}
	}
	if cluster, entry := catalog.DefaultCluster(s.product.Name); len(s.starts) == 0 {
		s.addStart(start{s.catalogsNewest(), cluster, entry, false})
	}
	slices.SortStableFunc(s.starts, func(a, b start) int { return a.version.Compare(b.version) })
	return nil
}

func (s *survey) addStart(next start) {
	if !next.version.IsZero() {
		s.starts = append(s.starts, next)
	}
}

func (s *survey) catalogsNewest() version.Version {
	if release, _, err := s.product.Resolve("latest"); err == nil {
		return release.Version
	}
	return version.Version{}
}

// inReach reports whether update goes to a version unasked: the rules were written for it, or someone has already chosen
// to go as far as its minor version.
func (s *survey) inReach(v version.Version) bool {
	return s.product.Knows(v) || slices.ContainsFunc(s.starts, func(at start) bool { return v.UpToMinor(at.version) })
}

func (s *survey) catalogsNewestInReach() version.Version {
	for _, release := range slices.Backward(s.product.Releases) {
		if v := release.Version; s.inReach(v) && !v.IsPrerelease() && release.Spec.Withdrawn == "" {
			return v
		}
	}
	return version.Version{}
}

// list brings the rules up to date, and asks the upstream. It gives each of the upstream's versions an empty folder, so
// that product.yaml's rules for it can be read. The caller must close the feed.
func (s *survey) list(ctx context.Context) (err error) {
	if err := s.openFeed(ctx); err != nil {
		return err
	}
	s.Progress(s.product.Name + ": listing its versions")
	if s.offers, err = s.feed.Offers(ctx, s.Now); err != nil {
		return err
	}
	s.files = overlay.New(s.held)
	for _, offer := range s.offers {
		if s.has(offer.Version) {
			continue
		}
		s.files.Top[s.dir(offer.Version)] = &fstest.MapFile{Mode: fs.ModeDir}
		rules, err := s.feed.OfferedRules(offer.Version)
		if err != nil {
			return err
		}
		s.files.Apply(rules)
	}
	_, s.offered, err = s.open()
	return err
}

// notFollowed reports whether an error only means that a product, which nobody has named, has no upstream to ask.
func (s *survey) notFollowed(err error) bool {
	return errors.Is(err, upstream.ErrNoUpstream) || (errors.Is(err, upstream.ErrUnlisted) && s.product.Upstream == nil)
}

func (s *survey) dir(v version.Version) string {
	return path.Join("releases", s.product.Name, v.String())
}

// has reports whether the catalog has a folder for a version.
func (s *survey) has(v version.Version) bool {
	return slices.ContainsFunc(s.product.Releases, func(r *catalog.Release) bool { return r.Version == v })
}

// open reads the catalog with what has been offered and fetched.
func (s *survey) open() (*catalog.Repository, *catalog.Product, error) {
	repository := catalog.Open(s.files)
	product, err := repository.Product(s.product.Name)
	return repository, product, err
}

// newest returns the highest offer that is wanted, and is neither withdrawn nor too young, or zero.
func (s *survey) newest(ctx context.Context, wanted func(version.Version) bool) (version.Version, error) {
	for i, offer := range slices.Backward(s.offers) {
		if !wanted(offer.Version) || s.offered.Release(offer.Version).Spec.Withdrawn != "" {
			continue
		}
		if s.has(offer.Version) {
			return offer.Version, nil
		}
		if young, err := s.feed.TooYoung(ctx, offer, s.Now); !young || err != nil {
			return offer.Version, err
		}
		delete(s.files.Top, s.dir(offer.Version))
		s.offers = slices.Delete(s.offers, i, i+1)
	}
	return version.Version{}, nil
}

// beyondRules warns if the upstream has a release that is out of reach.
func (s *survey) beyondRules(ctx context.Context) ([]string, error) {
	newest, err := s.newest(ctx, func(v version.Version) bool { return !s.inReach(v) })
	if err != nil || newest.IsZero() {
		return nil, err
	}
	return []string{"only update --to goes further: " + s.product.BeyondRules(newest)}, nil
}

// dropUnneededOffers keeps only the offers that a path could need: the highest of each minor version, and of each range
// that a rule names. A path that must avoid some releases for their CRDs is then found with about one fetch for each
// minor version.
func (s *survey) dropUnneededOffers(ctx context.Context, target version.Version) error {
	_, product, err := s.open()
	if err != nil {
		return err
	}
	ranges := map[string]version.Range{"": {}}
	for _, stop := range product.Stops {
		ranges[stop.Range.String()] = stop.Range
	}
	for _, release := range product.Releases {
		ranges[release.Spec.UpgradeFrom] = catalog.Range(release.Spec.UpgradeFrom)
		for _, a := range release.Spec.Actions {
			ranges[a.From] = catalog.Range(a.From)
		}
	}
	var above *catalog.Release
	for _, release := range slices.Backward(product.Releases) {
		v := release.Version
		switch {
		case v.Compare(target) > 0:
		case release.Spec.Withdrawn != "" && !slices.ContainsFunc(release.Spec.Actions, catalog.Migrates):
			continue // No path takes it, but a refusal names it.
		case above == nil || !above.Version.SameMinor(v) || !alike(release, above, ranges):
			young, err := s.youngStop(ctx, v, target)
			if err != nil {
				return err
			} else if !young {
				above = release
				continue
			}
		}
		delete(s.files.Top, s.dir(v))
	}
	return nil
}

// youngStop reports whether minimumAge rules out an offer on the way to the target.
func (s *survey) youngStop(ctx context.Context, v, target version.Version) (bool, error) {
	at := slices.IndexFunc(s.offers, func(o upstream.Offer) bool { return o.Version == v })
	onTheWay := v != target && len(s.starts) > 0 && v.Compare(s.starts[0].version) > 0
	if at < 0 || s.has(v) || !onTheWay {
		return false, nil
	}
	return s.feed.TooYoung(ctx, s.offers[at], s.Now)
}

// alike reports whether no rule tells two releases apart.
func alike(a, b *catalog.Release, ranges map[string]version.Range) bool {
	for _, r := range ranges {
		if r.Contains(a.Version) != r.Contains(b.Version) {
			return false
		}
	}
	return a.Spec.UpgradeFrom == b.Spec.UpgradeFrom && a.Spec.Withdrawn == b.Spec.Withdrawn &&
		a.Version.IsPrerelease() == b.Version.IsPrerelease() &&
		slices.EqualFunc(a.Spec.Actions, b.Spec.Actions, sameAction)
}

func sameAction(a, b api.Action) bool { return a.Name == b.Name && a.From == b.From }
