// Package api defines the files that users write (product.yaml, release.yaml
// and cluster files) and the Installation that a cluster stores.
//
// +groupName=hopwise.dev
// +versionName=v1
package api

// APIVersion is the apiVersion of every type in this package.
const APIVersion = "hopwise.dev/v1"

// Header names the format of a file. Both fields are optional.
type Header struct {
	// APIVersion is hopwise.dev/v1.
	APIVersion string `json:"apiVersion,omitempty"`
	// Kind is Product, Release or Cluster.
	Kind string `json:"kind,omitempty"`
}

// Values are the settings that templates, charts and CEL see.
type Values map[string]any

// Duration is a length of time such as 90s, 10m or 1h30m. In an action it may be a template.
type Duration string
