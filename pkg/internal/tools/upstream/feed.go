package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	root string
	// files is the repository, perhaps with changes that are not yet written.
	files   fs.FS
	product *catalog.Product
	// vendor is nil unless the upstream is another catalog.
	vendor *vendor
	// listings has each source's offers, by the source's index.
	listings memo.Table[int, []Offer]
	drafts   memo.Table[version.Version, *Draft]
	// inspected says, by a request's content, whether it brings a release.yaml.
	inspected memo.Table[string, bool]
}

// FeedOf returns the upstream that product.yaml names, or else the upstream that the newest release came from. The files
// are the repository at root. The caller must close the feed.
func FeedOf(ctx context.Context, root string, files fs.FS, product *catalog.Product) (f *Feed, err error) {
	f = &Feed{root: root, files: files, product: product}
	if product.Upstream != nil {
		f.Upstream = *product.Upstream
		if f.Catalog != nil {
			f.vendor, err = openVendor(ctx, f.locate(f.Catalog.URL), *f.Catalog, product)
		}
		return f, err
	}
	for _, release := range slices.Backward(product.Releases) {
		if origin := readOrigin(files, release.Dir); origin.Source != "" {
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

// Close frees what the feed has fetched of another catalog. The feed may be nil.
func (f *Feed) Close() {
	if f != nil && f.vendor != nil {
		_ = f.vendor.source.Close() // It only removes temporary files.
	}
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
	if f.MinimumAge == "" || !offer.published.IsZero() || f.vendor != nil || f.Sources[0].Chart != "" {
		return false, nil
	}
	d, err := f.download(ctx, offer.Version)
	return err == nil && f.young(d.published, now), err
}

func (f *Feed) listing(ctx context.Context, i int) ([]Offer, error) {
	if f.vendor != nil {
		return f.vendor.offers(), nil
	}
	return f.listings.Get(i, func() ([]Offer, error) { return list(ctx, f.product.Name, f.located(i)) })
}

// located returns a source, with a path on disk made relative to the repository.
func (f *Feed) located(i int) api.UpstreamSource {
	s := f.Sources[i]
	s.URL = f.locate(s.URL)
	return s
}

func (f *Feed) locate(address string) string {
	if !looksRemote.MatchString(address) && !filepath.IsAbs(address) {
		return filepath.Join(f.root, address)
	}
	return address
}

// Fetch returns a release as add would write it.
func (f *Feed) Fetch(ctx context.Context, v version.Version) (*Draft, error) {
	previous, err := previousRelease(f.files, f.product.Name, v)
	if err != nil {
		return nil, err
	}
	d, err := f.download(ctx, v)
	if err != nil {
		return nil, err
	}
	return d, d.complete(f.files, f.product.Name, previous, v)
}

var namesFlag = regexp.MustCompile(` --(path|ref|chart)\b`)

// download fetches each version once.
func (f *Feed) download(ctx context.Context, v version.Version) (*Draft, error) {
	return f.drafts.Get(v, func() (*Draft, error) {
		if f.vendor != nil {
			return f.fromVendor(ctx, v)
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		var parts []placed
		for i, s := range f.Sources {
			request, err := f.request(ctx, i, v)
			if err != nil {
				return nil, err
			} else if !s.ListOnly {
				parts = append(parts, placed{request, s.Into})
			}
		}
		d, err := downloadAll(ctx, parts)
		if err != nil && f.product.Upstream != nil && namesFlag.MatchString(err.Error()) {
			err = fmt.Errorf("%w\n  in place of those flags, the upstream at %s has paths, ref and chart",
				err, f.product.Place("upstream"))
		}
		return d, err
	})
}

// request returns the request for a source. It writes the version as the first source does.
func (f *Feed) request(ctx context.Context, i int, v version.Version) (Request, error) {
	first, err := f.listedAs(ctx, 0, v)
	if err != nil {
		return Request{}, err
	}
	offer, err := f.listedAs(ctx, i, v)
	written := cmp.Or(first.written, v.String())
	fill := func(text string) string { return catalog.VersionMark.ReplaceAllLiteralString(text, written) }
	s := f.located(i)
	r := Request{
		Product:   f.product.Name,
		Version:   written,
		Source:    fill(s.URL),
		Ref:       cmp.Or(offer.ref, fill(s.Ref)),
		Chart:     s.Chart,
		PlainHTTP: s.PlainHTTP,
		index:     offer.index,
	}
	for _, name := range s.Paths {
		r.Paths = append(r.Paths, fill(name))
	}
	r.content = fmt.Sprint(r.Source, r.Chart, r.Paths, cmp.Or(offer.identity, r.Ref+written))
	return r, err
}

// listedAs returns a source's offer of a version. It is zero if the source has no listing, or a fixed ref.
func (f *Feed) listedAs(ctx context.Context, i int, v version.Version) (Offer, error) {
	s := f.located(i)
	if isFixed := s.Ref != "" && !catalog.VersionMark.MatchString(s.Ref); isFixed || !listable(s) {
		return Offer{}, nil
	}
	return f.offer(ctx, i, v)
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
	origins := readOrigin(f.files, release.Dir).all()
	first := 0 // The first source that gives files.
	if f.vendor == nil && f.Sources[0].ListOnly {
		first = 1
	}
	offer, err := f.offer(ctx, 0, release.Version)
	if err == nil && first > 0 {
		offer, err = f.listedAs(ctx, first, release.Version)
	}
	isOtherRef := offer.ref != "" && origins[0].Ref != offer.ref
	if err != nil || origins[0].Digest == "" || len(origins) != max(len(f.Sources)-first, 1) || isOtherRef {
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
