// Package review works out what a change to a repository will do to every cluster, without reaching any cluster. It
// assumes that each cluster is as the base describes it, or as the cluster reports.
package review

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/secret"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/plan/content"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/sops"
	"hopwise.dev/hopwise/pkg/internal/tools/review/offline"
)

// Request says what to compare.
type Request struct {
	// Base and Head are rooted at the folder that holds releases/ and clusters/.
	Base, Head fs.FS
	// Cluster and Products, where set, narrow the review.
	Cluster  string
	Products []string
	// Clusters, unless nil, has the full names of the only clusters to compare.
	Clusters []string
	// Hopwise, unless zero, is the version that is checked against requires.hopwise.
	Hopwise version.Version
	// Reported, where set, gives the version that a cluster says it runs. A known zero version means not installed.
	Reported func(cluster, installation string) (at version.Version, known bool)
	// Now says which freezes are over. Zero stands for the present.
	Now time.Time
}

type reviewer struct {
	Request
	base, head *catalog.Repository
	cache      offline.Cache
	// promotions returns those of the base. baseContent and headContent tell what each side is made of.
	promotions               func() []*catalog.Promotion
	baseContent, headContent *content.Index
	// listed has the names of each side's clusters.
	listed map[*catalog.Repository][]string
	// mu is held to call Reported, and to add to the secrets.
	mu sync.Mutex
	// secrets has the values of every Secret of either side. learned has the hashes of the objects that were searched
	// for such values.
	secrets secret.Set
	learned map[string]bool
	// These tables cache the results that depend on content alone, by the content's hashes.
	changes   memo.Table[[2]string, change]
	orders    memo.Table[string, struct{}]
	images    memo.Table[string, []string]
	sopsFiles memo.Table[sopsKey, *sops.File]
}

// Compare reviews the change from Base to Head. A fault in either side is reported as a hazard, not as an error.
func Compare(ctx context.Context, request Request) (*Review, error) {
	r := &reviewer{Request: request, base: offline.Open(request.Base), head: offline.Open(request.Head), learned: map[string]bool{}}
	r.promotions = sync.OnceValue(r.base.Promotions)
	r.baseContent = content.NewIndex(r.base)
	r.headContent = content.NewIndex(r.head)
	if r.Now.IsZero() {
		r.Now = time.Now()
	}
	names, err := r.clusterNames()
	if err != nil {
		return nil, err
	}
	// Every cluster is planned before any is described, so that every secret is known by then.
	sites := make([]*site, len(names))
	outcomes := make([][]Group, len(names))
	if err := each(ctx, len(names), func(i int) { sites[i] = r.planSite(ctx, names[i]) }); err != nil {
		return nil, err
	}
	if err := r.checkProducts(sites); err != nil {
		return nil, err
	}
	review := &Review{Assumption: r.assumption(sites), Clusters: len(names), Groups: []*Group{}}
	describe := func(i int) {
		outcomes[i] = r.describeSite(ctx, sites[i])
		sites[i] = nil // Its plans take more memory than their description.
	}
	if err := each(ctx, len(names), describe); err != nil {
		return nil, err
	}
	for _, same := range gather(names, func(i int) []Group { return outcomes[i] }, Group.path) {
		group := merge(same.clusters, same.all)
		review.Groups = append(review.Groups, group)
		review.Refused = review.Refused || group.Refused()
	}
	slices.SortStableFunc(review.Groups, func(a, b *Group) int { return a.gravity() - b.gravity() })
	return review, nil
}

// each calls do for every cluster. It does the first cluster alone, so that the other clusters find the work that they
// share with it already done.
func each(ctx context.Context, clusters int, do func(i int)) error {
	if clusters > 0 {
		do(0)
	}
	_ = parallel.Compute(max(clusters-1, 0), func(i int) error {
		if ctx.Err() == nil {
			do(i + 1)
		}
		return nil
	})
	return ctx.Err()
}

func (r *reviewer) assumption(sites []*site) string {
	text := "No cluster was asked: each is taken to run the version that the base gives it."
	if r.Reported != nil {
		text = "Each cluster is taken to run the versions that it last reported, with the values that the base gives it."
	}
	if slices.ContainsFunc(sites, func(s *site) bool { return s.partial }) {
		text += " Other products were not rendered, so objects that they share with these are not seen."
	}
	return text
}
