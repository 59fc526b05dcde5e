package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"

	"hopwise.dev/hopwise/pkg/api"
	"hopwise.dev/hopwise/pkg/internal/model/parallel"
	"hopwise.dev/hopwise/pkg/internal/model/version"
	"hopwise.dev/hopwise/pkg/internal/repo/catalog"
	"hopwise.dev/hopwise/pkg/internal/repo/source"
	"hopwise.dev/hopwise/pkg/internal/repo/yamlfile"
)

// Offer is a version that an upstream has.
type Offer struct {
	Version version.Version
	// written is the version as the upstream writes it, and ref is the tag or chart version to ask the upstream for.
	written, ref string
	// identity is the offer's commit or digest, and published is its date, if the listing has them.
	identity  string
	published time.Time
	index     *chartIndex
}

// listable reports whether a source can say which versions it has. A plain URL or file cannot.
func listable(s api.UpstreamSource) bool {
	if catalog.VersionMark.MatchString(s.URL) {
		return false
	}
	if !looksRemote.MatchString(s.URL) {
		return s.Ref != ""
	}
	return s.Chart != "" || s.Ref != "" || !strings.HasPrefix(s.URL, "http") ||
		gitPath.MatchString(s.URL) || path.Base(s.URL) == indexFile
}

// ErrUnlisted is the error of an upstream that cannot say which versions it has.
var ErrUnlisted = errors.New("cannot be listed")

// list returns a source's versions in order. It passes over a tag that is no version.
func list(ctx context.Context, product string, s api.UpstreamSource) (offers []Offer, err error) {
	_, name, err := chooseReader(Request{Source: catalog.VersionMark.ReplaceAllString(s.URL, "VERSION"), Chart: s.Chart})
	if err != nil {
		return nil, err
	}
	address, parseErr := url.Parse(s.URL) // USER@HOST:PATH is no URL, and git needs none.
	isCharts := s.Chart != "" || path.Base(s.URL) == indexFile
	isRegistry := strings.HasPrefix(s.URL, "oci://")
	switch {
	case !listable(s):
		return nil, fmt.Errorf("the versions of %s %w\n"+
			"  under upstream in releases/%s/product.yaml, put a git repository, a chart repository or a registry first; "+
			"git's URL must end in .git, or have a ref", name, ErrUnlisted, product)
	case parseErr != nil && (isCharts || isRegistry):
		return nil, fmt.Errorf("%s is no URL of a chart repository or a registry\n"+
			"  under upstream in releases/%s/product.yaml, correct url, or for git take chart out", name, product)
	case isRegistry:
		offers, err = listRegistry(ctx, address, s)
	case isCharts:
		offers, err = listCharts(ctx, address, cmp.Or(s.Chart, product), s)
	default:
		offers, err = listTags(ctx, s)
	}
	if err == nil && len(offers) == 0 {
		err = fmt.Errorf("its versions %w, as none fits %s\n  correct ref, under upstream in releases/%s/product.yaml",
			ErrUnlisted, cmp.Or(s.Ref, "the form 1.2.3 or v1.2.3"), product)
	}
	if err != nil && !strings.HasPrefix(err.Error(), name) {
		err = fmt.Errorf("%s: %w", name, err)
	}
	// Of several charts with the same appVersion, the chart with the highest version is taken.
	slices.SortStableFunc(offers, func(a, b Offer) int {
		first, _ := version.ParseWritten(a.ref)
		second, _ := version.ParseWritten(b.ref)
		return cmp.Or(a.Version.Compare(b.Version), second.Compare(first), cmp.Compare(b.ref, a.ref))
	})
	return slices.CompactFunc(offers, func(a, b Offer) bool { return a.Version == b.Version }), err
}

// offerParser returns a function that finds the version in a name that fits a source's ref.
func offerParser(ref string) func(name string) (Offer, bool) {
	pattern := `v?(` + version.Written + `)`
	if parts := catalog.VersionMark.Split(ref, 2); len(parts) == 2 {
		pattern = regexp.QuoteMeta(parts[0]) + `(` + version.Written + `)` + regexp.QuoteMeta(parts[1])
	}
	fits := regexp.MustCompile("^" + pattern + "$")
	return func(name string) (Offer, bool) {
		match := fits.FindStringSubmatch(name)
		if match == nil {
			return Offer{}, false
		}
		v, err := version.ParseWritten(match[1])
		return Offer{Version: v, written: match[1], ref: name}, err == nil
	}
}

func listTags(ctx context.Context, s api.UpstreamSource) (offers []Offer, err error) {
	address, _, _ := strings.Cut(strings.TrimPrefix(s.URL, "git+"), "?")
	start := len(urlScheme.FindString(address))
	if end := strings.Index(address[start:], "//"); end > 0 {
		address = address[:start+end]
	}
	repository, err := source.Open(source.Options{Repo: address, Commits: true, Wrap: withRetries})
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	tags, err := repository.Tags(ctx)
	read := offerParser(s.Ref)
	for tag, commit := range tags {
		if offer, isVersion := read(tag); isVersion {
			offer.identity = commit
			offers = append(offers, offer)
		}
	}
	return offers, err
}

// shortVersion matches a chart's version as Helm takes it, which may lack its second and third numbers.
var shortVersion = regexp.MustCompile(`^(v?\d+)((?:\.\d+){0,2})([-+].*)?$`)

func withThreeNumbers(chartVersion string) string {
	match := shortVersion.FindStringSubmatch(chartVersion)
	if match == nil {
		return chartVersion
	}
	return match[1] + match[2] + strings.Repeat(".0", 2-strings.Count(match[2], ".")) + match[3]
}

func listCharts(ctx context.Context, address *url.URL, chart string, s api.UpstreamSource) (offers []Offer, err error) {
	index, err := readIndex(ctx, indexAddress(address))
	if err != nil {
		return nil, err
	}
	if index.Entries[chart] == nil {
		return nil, fmt.Errorf("there is no chart %q, only %s\n"+
			"  correct chart, under upstream in product.yaml", chart, some(slices.Sorted(maps.Keys(index.Entries))))
	}
	read := offerParser(s.Ref)
	readApp := offerParser("")
	for _, entry := range index.Entries[chart] {
		offer, isVersion := read(withThreeNumbers(entry.Version))
		if s.AppVersion && isVersion && !offer.Version.IsPrerelease() {
			offer, isVersion = readApp(entry.AppVersion)
		} else if s.AppVersion {
			continue
		}
		if isVersion {
			offer.ref = entry.Version
			offer.identity = entry.Digest
			offer.index = index
			offer.published, _ = time.Parse(time.RFC3339, entry.Created) // With no date, it is old enough.
			offers = append(offers, offer)
		}
	}
	return offers, nil
}

func listRegistry(ctx context.Context, address *url.URL, s api.UpstreamSource) (offers []Offer, err error) {
	repository, err := openRegistry(address, s.PlainHTTP)
	if err != nil {
		return nil, err
	}
	read := offerParser(s.Ref)
	err = repository.Tags(ctx, "", func(page []string) error {
		for _, tag := range page {
			offer, isVersion := read(strings.ReplaceAll(tag, "_", "+"))
			skipped := s.AppVersion && offer.Version.IsPrerelease()
			if isVersion && !skipped {
				offers = append(offers, offer)
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%w\n  check the address; "+
			"a private registry needs helm registry login, and one without TLS plainHTTP: true", withoutURL(err))
	}
	if !s.AppVersion {
		return offers, nil
	}
	const atOnce = 8
	offers, err = parallel.Map(ctx, atOnce, offers,
		func(ctx context.Context, o Offer) (Offer, error) { return byAppVersion(ctx, repository, o) })
	return slices.DeleteFunc(offers, func(o Offer) bool { return o.Version.IsZero() }), err
}

// byAppVersion returns a chart's offer under its appVersion, which it reads from the chart's config, that is, its
// Chart.yaml. The offer has no version if appVersion is not a version.
func byAppVersion(ctx context.Context, repository *remote.Repository, chart Offer) (Offer, error) {
	found, err := findManifest(ctx, repository, []string{chart.ref})
	if err != nil || found.Config.Size > yamlfile.MaxSize {
		return Offer{}, err
	}
	config, err := content.FetchAll(ctx, repository, found.Config)
	if err != nil {
		return Offer{}, withoutURL(err)
	}
	var metadata struct{ AppVersion string }
	_ = json.Unmarshal(config, &metadata) // An artifact that is not a chart has no appVersion.
	offer, _ := offerParser("")(metadata.AppVersion)
	offer.ref = chart.ref
	offer.identity = found.digest
	return offer, nil
}
