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
	// Channels give names to versions or ranges, for clusters to follow.
	Channels map[string]string `json:"channels,omitempty"`
	// Defaults holds any field of release.yaml, for every release.
	Defaults Release `json:"defaults,omitzero"`
}
