package upstream

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const indexFile = "index.yaml"

// chartIndex is what we read of a chart repository's index. Helm's own type
// for it would bring its plugin runtime into the program.
type chartIndex struct {
	Entries map[string][]chartVersion
}

type chartVersion struct {
	Version, Digest, Created string
	AppVersion               string `yaml:"appVersion"`
	URLs                     []string
}

func fromChartRepository(ctx context.Context, r Request, address *url.URL) (*Draft, error) {
	index := r.index
	err := error(nil)
	address = indexAddress(address)
	if index == nil {
		if index, err = readIndex(ctx, address); err != nil {
			return nil, err
		}
	}
	name := cmp.Or(r.Chart, r.Product)
	found, err := index.find(name, r.refs())
	if err != nil {
		return nil, err
	}
	d, err := found.download(ctx, r, address)
	if err != nil {
		return nil, fmt.Errorf("the chart %s %s: %w", name, found.Version, err)
	}
	d.Origin.Chart = name
	d.Origin.Ref = found.Version
	return d, nil
}

func (i chartIndex) find(name string, wanted []string) (chartVersion, error) {
	versions, ok := i.Entries[name]
	if !ok {
		return chartVersion{}, fmt.Errorf("there is no chart %q, only %s\n"+
			"  name one with --chart", name, some(slices.Sorted(maps.Keys(i.Entries))))
	}
	var known []string
	for _, v := range versions {
		if slices.Contains(wanted, v.Version) && len(v.URLs) > 0 {
			return v, nil
		}
		known = append(known, v.Version)
	}
	return chartVersion{}, fmt.Errorf("the chart %s has no version %s, only %s\n"+
		"  name one with --ref", name, wanted[0], some(known))
}

func some(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%q and %d more", names[:shown], len(names)-shown)
	}
	return fmt.Sprintf("%q", names)
}

func (v chartVersion) download(ctx context.Context, r Request, index *url.URL) (*Draft, error) {
	address, err := index.Parse(v.URLs[0])
	if err != nil {
		return nil, withoutURL(err)
	}
	if address.Scheme == "oci" {
		r.Ref = v.Version
		return fromRegistry(ctx, r, address)
	}
	// The repository's credentials go to its own server only.
	if address.Scheme == index.Scheme && strings.EqualFold(address.Host, index.Host) {
		address.User = index.User
		address.RawQuery = cmp.Or(address.RawQuery, index.RawQuery)
	}
	content, err := get(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", public(address), err)
	}
	if got := digestOf(content); v.Digest != "" && !sameDigest(v.Digest, got) {
		return nil, fmt.Errorf("its digest is %s, but the index says %q\n"+
			"  try again later, or tell the repository's makers", got, v.Digest)
	}
	return fromFile(ctx, path.Base(address.Path), content, r.part())
}

func indexAddress(repository *url.URL) *url.URL {
	if path.Base(repository.Path) == indexFile {
		return repository
	}
	return repository.JoinPath(indexFile)
}

func readIndex(ctx context.Context, address *url.URL) (*chartIndex, error) {
	content, err := get(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w\n  give the URL that helm repo add takes", indexFile, err)
	}
	var index chartIndex
	if err := yaml.Unmarshal(content, &index); err != nil || index.Entries == nil {
		return nil, fmt.Errorf("%s is not a chart repository's index\n  give the URL that helm repo add takes", indexFile)
	}
	return &index, nil
}
