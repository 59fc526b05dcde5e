package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/memo"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
)

// ErrNoUpstream is the error for a product that does not say where it comes from.
var ErrNoUpstream = errors.New("has no upstream")

// Feed is a product's upstream. It is safe for concurrent use, and asks each source for its versions once.
type Feed struct {
	api.Upstream
	root    string
	product *catalog.Product
	// listings has each source's offers, by the source's index.
	listings memo.Table[int, []Offer]
	drafts   memo.Table[version.Version, *Draft]
}

// FeedOf returns the upstream that product.yaml names, or else the upstream that the newest release came from.
func FeedOf(root string, product *catalog.Product) (*Feed, error) {
	f := &Feed{root: root, product: product}
	if product.Upstream != nil {
		f.Upstream = *product.Upstream
		return f, nil
	}
	for _, release := range slices.Backward(product.Releases) {
		if origin := readOrigin(os.DirFS(root), release.Dir); origin.Source != "" {
			f.Sources = sourcesLike(origin, release.Version)
			break
		}
	}
	if len(f.Sources) == 0 {
		return nil, fmt.Errorf("%s %w\n"+
			"  add upstream to releases/%[1]s/product.yaml, or name a SOURCE", product.Name, ErrNoUpstream)
	}
	return f, nil
}

var writtenVersion = regexp.MustCompile(`\d+\.\d+\.\d+`)

// sourcesLike returns the sources of an origin, with a placeholder where they name the version. It returns none if the
// first source names no version.
func sourcesLike(origin Origin, v version.Version) (sources []api.UpstreamSource) {
	core, _, _ := strings.Cut(strings.ReplaceAll(v.String(), "+", "-"), "-")
	marked := func(text string) string {
		return writtenVersion.ReplaceAllStringFunc(strings.ReplaceAll(text, v.String(), core), func(found string) string {
			if written, _ := version.ParseWritten(found); written.String() == core {
				return "{{ .Version }}"
			}
			return found
		})
	}
	for _, o := range origin.all() {
		address, _, _ := strings.Cut(o.Source, "@sha256:")
		if at := strings.LastIndex(address, ":"); strings.HasPrefix(address, "oci://") && at > strings.LastIndex(address, "/") {
			address = address[:at]
		}
		s := api.UpstreamSource{URL: marked(address), Ref: marked(o.Ref), Chart: o.Chart, Into: o.Into, PlainHTTP: o.PlainHTTP}
		for _, name := range append(slices.Clone(o.Paths), o.Path) {
			if name != "" {
				s.Paths = append(s.Paths, marked(name))
			}
		}
		isChart := o.Chart != "" || strings.HasPrefix(address, "oci://")
		if s.Ref == o.Ref && isChart { // The chart has a version of its own.
			s.Ref = ""
			s.AppVersion = true
		}
		if len(sources) == 0 && !s.AppVersion && !catalog.VersionMark.MatchString(s.URL+s.Ref) {
			return nil
		}
		sources = append(sources, s)
	}
	return sources
}

// Offers returns the versions to follow, in order, without the versions that the listing shows to be too young.
func (f *Feed) Offers(ctx context.Context, now time.Time) ([]Offer, error) {
	all, err := f.listing(ctx, 0)
	wanted := catalog.Range(f.Versions)
	return slices.DeleteFunc(slices.Clone(all),
		func(o Offer) bool { return !wanted.AsksFor(o.Version) || f.young(o.published, now) }), err
}

func (f *Feed) young(published, now time.Time) bool {
	age, _ := time.ParseDuration(string(f.MinimumAge)) // It was checked, or is empty.
	return age > 0 && now.Sub(published) < age
}

// TooYoung checks minimumAge for an offer whose date is only in its commit or manifest. It fetches nothing unless
// minimumAge is set.
func (f *Feed) TooYoung(ctx context.Context, offer Offer, now time.Time) (bool, error) {
	if f.MinimumAge == "" || !offer.published.IsZero() || f.Sources[0].Chart != "" {
		return false, nil
	}
	d, err := f.download(ctx, offer.Version)
	return err == nil && f.young(d.published, now), err
}

func (f *Feed) listing(ctx context.Context, i int) ([]Offer, error) {
	return f.listings.Get(i, func() ([]Offer, error) { return list(ctx, f.product.Name, f.located(i)) })
}

// located returns a source, with a path on disk made relative to the repository.
func (f *Feed) located(i int) api.UpstreamSource {
	s := f.Sources[i]
	if !looksRemote.MatchString(s.URL) && !filepath.IsAbs(s.URL) {
		s.URL = filepath.Join(f.root, s.URL)
	}
	return s
}

// Fetch returns a release as add would write it.
func (f *Feed) Fetch(ctx context.Context, v version.Version) (*Draft, error) {
	repository := os.DirFS(f.root)
	previous, err := previousRelease(repository, f.product.Name, v)
	if err != nil {
		return nil, err
	}
	d, err := f.download(ctx, v)
	if err != nil {
		return nil, err
	}
	return d, d.complete(repository, f.product.Name, previous, v)
}

var namesFlag = regexp.MustCompile(` --(path|ref|chart)\b`)

// download fetches each version once.
func (f *Feed) download(ctx context.Context, v version.Version) (*Draft, error) {
	return f.drafts.Get(v, func() (*Draft, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		parts, err := f.requests(ctx, v)
		if err != nil {
			return nil, err
		}
		d, err := downloadAll(ctx, parts)
		if err != nil && f.product.Upstream != nil && namesFlag.MatchString(err.Error()) {
			err = fmt.Errorf("%w\n  in place of those flags, the upstream at %s has paths, ref and chart",
				err, f.product.Place("upstream"))
		}
		return d, err
	})
}

// requests returns a request for each source. It writes the version as the first source does, and asks each source that
// has a listing by the ref in that listing.
func (f *Feed) requests(ctx context.Context, v version.Version) (parts []placed, err error) {
	written := v.String()
	for i := range f.Sources {
		s := f.located(i)
		offer := Offer{}
		if fixed := s.Ref != "" && !catalog.VersionMark.MatchString(s.Ref); listable(s) && !fixed {
			if offer, err = f.offer(ctx, i, v); err != nil {
				return nil, err
			}
		}
		if i == 0 {
			written = cmp.Or(offer.written, written)
		}
		fill := func(text string) string { return catalog.VersionMark.ReplaceAllLiteralString(text, written) }
		r := Request{
			Product:   f.product.Name,
			Version:   written,
			Source:    fill(s.URL),
			Ref:       cmp.Or(offer.ref, fill(s.Ref)),
			Chart:     s.Chart,
			PlainHTTP: s.PlainHTTP,
		}
		r.index = offer.index
		for _, name := range s.Paths {
			r.Paths = append(r.Paths, fill(name))
		}
		parts = append(parts, placed{r, s.Into})
	}
	return parts, nil
}

func (f *Feed) offer(ctx context.Context, i int, v version.Version) (Offer, error) {
	offers, err := f.listing(ctx, i)
	if err != nil {
		return Offer{}, err
	}
	if at := slices.IndexFunc(offers, func(o Offer) bool { return o.Version == v }); at >= 0 {
		return offers[at], nil
	}
	var newest []string
	for _, o := range slices.Backward(offers) {
		newest = append(newest, o.Version.String())
	}
	return Offer{}, fmt.Errorf("the upstream of %s has no version %s, only %s\n"+
		"  choose one of those, or correct upstream in product.yaml", f.product.Name, v, some(newest))
}

// Changed reports whether the upstream now has other files for a release than were added. It fetches
// the release only if a listing says that it has moved or, with always, if a source has no listing.
func (f *Feed) Changed(ctx context.Context, release *catalog.Release, always bool) (bool, error) {
	origins := readOrigin(os.DirFS(f.root), release.Dir).all()
	offer, err := f.offer(ctx, 0, release.Version)
	if err != nil || origins[0].Digest == "" || len(origins) != len(f.Sources) || origins[0].Ref != offer.ref {
		return false, nil //nolint:nilerr // It did not come from this upstream, or is no longer there.
	}
	moved := offer.identity != "" && !sameDigest(offer.identity, cmp.Or(origins[0].Commit, origins[0].Digest))
	listingCoversAll := offer.identity != "" && len(origins) == 1
	if !moved && (!always || listingCoversAll) {
		return false, nil
	}
	d, err := f.download(ctx, release.Version)
	if err != nil {
		return false, err
	}
	return !slices.EqualFunc(origins, d.Origin.all(), func(was, is Origin) bool {
		return was.Path != is.Path || !slices.Equal(was.Paths, is.Paths) || sameDigest(was.Digest, is.Digest)
	}), nil
}
