package api

// Product is releases/PRODUCT/product.yaml: the rules for all of a product's releases.
type Product struct {
	Header `json:",inline"`
	// Namespace is for objects that name none, and is created if missing. Default: the product's name.
	Namespace string `json:"namespace,omitempty"`
	// Stops are version ranges. An upgrade that passes one must land in it.
	Stops []string `json:"stops,omitempty"`
	// EveryMinor forbids skipping a minor version.
	EveryMinor bool `json:"everyMinor,omitempty"`
	// MaxMinors is how many minor versions a hop may go up. 1 is the same as everyMinor.
	MaxMinors *int `json:"maxMinors,omitempty"`
	// EveryMajor forbids skipping a major version.
	EveryMajor bool `json:"everyMajor,omitempty"`
	// LatestPatchFirst lets a hop leave a minor version only from its highest release that is not withdrawn.
	LatestPatchFirst bool `json:"latestPatchFirst,omitempty"`
	// AnyVersion takes an exact version that has no folder for a release that is made of the defaults.
	AnyVersion bool `json:"anyVersion,omitempty"`
	// Upstream says where new releases come from. Default: where the newest release came from.
	Upstream *Upstream `json:"upstream,omitempty"`
	// Channels give names to versions or ranges, for clusters to follow.
	Channels map[string]string `json:"channels,omitempty"`
	// Defaults holds any field of release.yaml, for every release.
	Defaults Release `json:"defaults,omitzero"`
	// DefaultsFor holds fields of release.yaml for some versions. They merge in order, over defaults and under a release's own.
	DefaultsFor []DefaultsFor `json:"defaultsFor,omitempty"`
}

// DefaultsFor is any field of release.yaml, for a range of versions.
type DefaultsFor struct {
	// Versions is the range.
	Versions string `json:"versions"`
	Release  `json:",inline"`
}

// Upstream is where a product is published.
type Upstream struct {
	// Versions is the range to follow. Default: all but prereleases.
	Versions string `json:"versions,omitempty"`
	// KnownUpTo is the newest minor version that the rules were written for, such as "1.12". Without --to, update goes no further.
	KnownUpTo string `json:"knownUpTo,omitempty"`
	// MinimumAge passes over a release that is younger, where the source gives a date.
	MinimumAge Duration `json:"minimumAge,omitempty"`
	// Sources are fetched into one release. The first one lists the versions.
	Sources []UpstreamSource `json:"sources"`
	// Catalog, in place of sources, follows a product of another Hopwise repository, with its rules.
	Catalog *UpstreamCatalog `json:"catalog,omitempty"`
}

// UpstreamCatalog is a product in another Hopwise repository, such as its vendor's.
type UpstreamCatalog struct {
	// URL is that of the git repository.
	URL string `json:"url"`
	// Ref is the branch or tag to follow. Default: the default branch.
	Ref string `json:"ref,omitempty"`
	// Path is the product's folder. Default: releases/ and this product's name.
	Path string `json:"path,omitempty"`
}

// UpstreamSource is what hopwise add takes. In url, ref and paths, {{ .Version }} stands for the version as the upstream writes it.
type UpstreamSource struct {
	// URL is that of a git repository, a chart repository, an oci:// chart, a manifest or an archive.
	URL string `json:"url"`
	// Ref is the git tag, or the chart's version. Default: the version, with or without a v.
	Ref string `json:"ref,omitempty"`
	// Paths are the files and folders to take. Default: all.
	Paths []string `json:"paths,omitempty"`
	// Chart names the chart to take from a chart repository.
	Chart string `json:"chart,omitempty"`
	// AppVersion makes the chart's appVersion the product's version.
	AppVersion bool `json:"appVersion,omitempty"`
	// Into is the subfolder of the release that gets the files. Default: the release's folder.
	Into string `json:"into,omitempty"`
	// ListOnly makes the first source list the versions, and give no files.
	ListOnly bool `json:"listOnly,omitempty"`
	// PlainHTTP reaches an OCI registry without TLS.
	PlainHTTP bool `json:"plainHTTP,omitempty"`
}
